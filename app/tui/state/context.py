"""What the panes of one game share."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from playtroupe.model.game import Game
from playtroupe.model.observation import Observation
from playtroupe.model.results.findings import Result
from playtroupe.project.choices import Choice
from playtroupe.project.options import Options
from playtroupe.project.plans import with_current_plan
from playtroupe.tui.background import Background
from playtroupe.tui.state.job_state import JobState
from playtroupe.tui.state.team import Team

if TYPE_CHECKING:
    from playtroupe.jobs.personas.pricing import Pricer


@dataclass
class TypedKey:
    key: str | None = field(default=None, repr=False)
    """Typed here. It serves until the app ends, in place of any other."""


@dataclass
class GameContext:
    game: Game
    background: Background
    typed_key: TypedKey
    options: Options
    """What the next job will be given."""
    first_screen: Observation | None = None
    choice: Choice | None = None
    """Where the game was read from."""
    reopened: Result | None = None
    """A past job that the user is looking at."""
    team: Team = field(default_factory=Team)
    left: bool = False
    job_state: JobState = field(init=False)
    _pricer: "Pricer | None" = None

    def __post_init__(self) -> None:
        self.job_state = JobState(self.options)

    def should_stop(self) -> bool:
        return self.left or self.background.closing

    def game_on_disk(self) -> Game:
        """With its config and its plan read again."""
        return self.choice.game(self.game.trusted) if self.choice else with_current_plan(self.game)

    def pricer(self) -> "Pricer":
        """Kept while the game stays the same, since its first estimate plays for a moment."""
        from playtroupe.jobs.personas.pricing import Pricer

        if self._pricer is None or self._pricer.game != self.game:
            self._pricer = Pricer(self.game, self.should_stop)
        return self._pricer
