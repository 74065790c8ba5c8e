"""The facts about one step, and about the episode up to it. They never change, so a checkpoint just holds one."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from playtroupe.model.actions import Action, Text
from playtroupe.model.code.signals import Signals
from playtroupe.model.expressions import Value
from playtroupe.model.observation import Observation
from playtroupe.perception.grid import Point
from playtroupe.perception.hints import Offer
from playtroupe.perception.lines import Line
from playtroupe.perception.score import Score
from playtroupe.perception.view import View
from playtroupe.search.code_view import NO_PATH, Path
from playtroupe.search.player import Move
from playtroupe.search.steps.whereabouts import Whereabouts
from playtroupe.search.steps.wording import Wording

_NO_SIGNALS, _NO_VIEW = Signals(), View(Observation(""))


class History(NamedTuple):
    """Of the episode's steps that had an effect."""

    heard: int = 0
    """A bit for each thing that has been told. They stand in for progress that nothing counts."""
    words: tuple[str, ...] = ()
    """Those of the latest replies, the newest first."""
    numbers: tuple[str, ...] = ()
    moves: tuple[tuple[str, Move], ...] = ()
    """The latest that are cheap to make again, each with the site at which it was made."""


class Step(NamedTuple):
    action: Action | None = None
    view: View = _NO_VIEW
    before: View = _NO_VIEW
    question: str = ""
    prompt: str = ""
    """Names what the game is asking: by the code that waits where that is known, else by the screen."""
    site: str = ""
    """Narrower: wherever the same moves are on offer."""
    topic: str = ""
    """The latest reply that was particular to where it was given, such as a room's description."""
    place: str = ""
    """The site and the topic."""
    state: int = 0
    """Narrowest: the place with all that is shown."""
    said: Sequence[Line] = ()
    """The prose that the action brought up."""
    told: Sequence[str] = ()
    """Its templates, without status lines, and without typed words that they quote."""
    had_effect: bool = True
    idle: int = 0
    """How many steps in a row have had none."""
    is_nonsense: bool = False
    """The answer got the reply that a made-up word gets."""
    has_idle_tail: bool = False
    """It got the reply that it gets without its last words."""
    wants_line: bool = False
    was_echoed: bool = False
    """The action was a key that the game only showed, as it collects a line."""
    is_printing: bool = False
    options: tuple[Offer, ...] = ()
    shown: Mapping[str, int] = {}
    """The latest value of each counter on a status line, or in the game's own state."""
    counted: Mapping[str, int] = {}
    """Those that the step changed."""
    changed: Mapping[str, Value] = {}
    """The variables and words of memory that it changed, less those that change whatever is done."""
    path: Path = NO_PATH
    new_probes: Sequence[int] = ()
    new_counts: Sequence[int] = ()
    score: Score | None = None
    scored: int = 0
    player: Point | None = None
    """On a map of characters. The topic is then the tile under it."""
    board: int = 0
    where: Whereabouts = Whereabouts()
    wording: Wording = Wording()
    history: History = History()
    gaps: Mapping[int, int] = {}
    """For each comparison: the nearest that its two numbers have come in this episode."""
    is_nearer: bool = False
    """The step has narrowed one of those."""
    first_variables: Mapping[str, Value] = {}
    is_prompted: bool = True
    """False if all that happened would have happened in a wait too, as when an idle game's numbers rise."""

    @property
    def seen(self) -> Observation:
        return self.view.seen

    @property
    def signals(self) -> Signals:
        return self.view.seen.signals or _NO_SIGNALS

    @property
    def typed(self) -> str:
        return self.action.text if isinstance(self.action, Text) else ""

    @property
    def location(self) -> str:
        """As a report's map shows it. Where a question says what is asked, the replies around it are no places."""
        view = self.view
        return self.place if view.transcript and not (self.options or view.question.prose) else self.site

    @property
    def has_started_over(self) -> bool:
        """In a window: several variables have changed, and each is as it was at the start."""
        changed, now = self.signals.changed, self.signals.variables
        if not self.seen.surface or len(changed) < 2 or not self.action:
            return False
        return all(now[name] == self.first_variables.get(name) for name in changed)

    @property
    def went_on(self) -> bool:
        """It took this episode further, though others may have been here before."""
        if not (self.had_effect and self.is_prompted) or self.has_started_over:
            return False
        return self.is_nearer or bool(self.seen.surface and not self.wording.idle)

    @property
    def died(self) -> bool:
        return any(line.ending == "death" for line in self.said)
