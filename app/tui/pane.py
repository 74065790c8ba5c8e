"""What the panes of one game share, and what each of them can do."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import ClassVar, TypeVar

from textual.binding import Binding
from textual.message import Message
from textual.widget import Widget

from playtroupe.jobs.choices import Choice
from playtroupe.jobs.options import Options
from playtroupe.model.errors import PlaytroupeError, TrustRequired
from playtroupe.model.events import Event
from playtroupe.model.findings import Result
from playtroupe.model.game import Game
from playtroupe.model.observation import Observation
from playtroupe.model.runs import PastJob
from playtroupe.tui.dialogs import trust_question
from playtroupe.tui.errands import Errands
from playtroupe.tui.group import Group
from playtroupe.tui.notice import Notice, Retry
from playtroupe.tui.purse import Till, Wallet
from playtroupe.tui.show import Show
from playtroupe.tui.team import Team

T = TypeVar("T")


@dataclass
class Desk:
    game: Game
    errands: Errands
    wallet: Wallet
    options: Options
    """What the next job will be given."""
    first_screen: Observation | None = None
    choice: Choice | None = None
    """Where the game was read from."""
    reopened: Result | None = None
    """A past job that the user is looking at."""
    till: Till = field(default_factory=Till)
    team: Team = field(default_factory=Team)
    left: bool = False
    show: Show = field(init=False)

    def __post_init__(self) -> None:
        self.show = Show(self.options)

    def should_stop(self) -> bool:
        return self.left or self.errands.closing


@dataclass
class Start(Message):
    """Asks for a job."""

    options: Options
    fork: tuple[str, int] | None = None
    """The run and the step that it goes on from."""
    resumes: PastJob | None = None


@dataclass
class Visit(Message):
    """Asks for another pane, open at something of its own."""

    pane: str
    at: object = None


class Pane(Group):
    HEADING: ClassVar[str]
    ABOUT: ClassVar[str]
    BINDINGS = [Binding("ctrl+r", "retry", "Retry", tooltip="Try again after an error")]

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk, self.notice = desk, Notice()

    def visit(self, at: object) -> None:
        """The pane has come to the front. It takes the focus, and catches up."""
        raise NotImplementedError

    def take_focus(self, widget: Widget) -> None:
        """At once: `Widget.focus` waits its turn, and the next key may come first."""
        self.screen.set_focus(widget, scroll_visible=False)

    def tick(self) -> None:
        """Several times a second, while it is in front and a job runs."""

    def hear(self, event: Event | None) -> None:
        """An event of the job's, or None when one has begun or ended."""

    def settle(self) -> None:
        """It is about to go out of sight, perhaps for good."""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.notice.retry is not None if action == "retry" else self.can(action)

    def can(self, action: str) -> bool:
        return True

    def action_retry(self) -> None:
        self.notice.try_again()

    def errand(self, work: Callable[[], T], then: Callable[[T], object], slow: bool = False) -> None:
        def again() -> None:
            self.errand(work, then, slow)

        self.desk.errands.run(self, work, then, lambda error: self.fail(error, again), slow)

    def fail(self, error: PlaytroupeError, retry: Retry | None = None) -> None:
        def answered(answer: str | None) -> None:
            if answer and retry:
                self.desk.game = replace(self.desk.game, trusted=True)
                self.notice.clear()
                retry()

        if isinstance(error, TrustRequired) and retry and not self.desk.should_stop():
            self.notice.fail(
                PlaytroupeError("It was not run: there is no sandbox, and it is not trusted."), retry
            )
            self.app.push_screen(trust_question(error), answered)
        else:
            self.notice.fail(error, retry)
