"""What every pane can do."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar, TypeVar

from textual.binding import Binding
from textual.message import Message
from textual.widget import Widget

from playtroupe.model.errors import PlaytroupeError, TrustRequired
from playtroupe.model.results.events import Event
from playtroupe.project.options import Options
from playtroupe.tui.state.context import GameContext
from playtroupe.tui.widgets.dialogs import trust_question
from playtroupe.tui.widgets.group import Group
from playtroupe.tui.widgets.notice import Notice, Retry

T = TypeVar("T")
_ROOM_FOR_A_LIST_BESIDE_A_SCREEN = 160


@dataclass
class Start(Message):
    """Asks for a job."""

    options: Options
    fork: tuple[str, int] | None = None
    """The run and the step that it goes on from."""


@dataclass
class Visit(Message):
    """Asks for another pane, open at something of its own."""

    pane: str
    at: object = None


class Pane(Group):
    HEADING: ClassVar[str]
    ABOUT: ClassVar[str]
    BINDINGS = [Binding("ctrl+r", "retry", "Retry", tooltip="Try again after an error")]

    def __init__(self, context: GameContext) -> None:
        super().__init__()
        self.context, self.notice = context, Notice()

    @property
    def job(self) -> str:
        """The id of the job that it shows, if the user has chosen one here."""
        return ""

    def on_resize(self) -> None:
        self.set_class(self.size.width < _ROOM_FOR_A_LIST_BESIDE_A_SCREEN, "-stacked")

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

    def in_background(self, work: Callable[[], T], then: Callable[[T], object], slow: bool = False) -> None:
        def again() -> None:
            self.in_background(work, then, slow)

        self.context.background.run(self, work, then, lambda error: self.fail(error, again), slow)

    def fail(self, error: PlaytroupeError, retry: Retry | None = None) -> None:
        def answered(answer: str | None) -> None:
            if answer and retry:
                self.context.game = replace(self.context.game, trusted=True)
                self.notice.clear()
                retry()

        if isinstance(error, TrustRequired) and retry and not self.context.should_stop():
            self.notice.fail(
                PlaytroupeError("It was not run: there is no sandbox, and it is not trusted."), retry
            )
            self.app.push_screen(trust_question(error), answered)
        else:
            self.notice.fail(error, retry)
