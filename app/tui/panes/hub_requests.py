"""A pane's requests to the project's hub. Each runs in the background, so no key waits for one."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from playtroupe.model.errors import PlaytroupeError, StaleRevision
from playtroupe.tui.panes.pane import Pane

if TYPE_CHECKING:
    from playtroupe.team.overview import News

T = TypeVar("T")


class HubRequests:
    def __init__(self, pane: Pane) -> None:
        self._pane, self._team = pane, pane.context.team
        self._complaint: str | None = None

    def _ask(self, work: Callable[[], T], then: Callable[[T], object], meanwhile: str) -> None:
        def answered(answer: T) -> None:
            if self._complaint == self._pane.notice.text:
                self._pane.notice.clear()
            self._complaint = None
            then(answer)

        def failed(error: PlaytroupeError) -> None:
            next_step = meanwhile if getattr(error, "is_retryable", False) else error.next_step
            self._pane.fail(
                PlaytroupeError(error.cause, next_step), partial(self._ask, work, then, meanwhile)
            )
            self._complaint = self._pane.notice.text

        if self._pane.context.game.config.hub:
            self._pane.context.background.run(self._pane, work, answered, failed, slow=True)

    def _take(self, then: Callable[[], object], news: "News") -> None:
        self._team.take(news)
        if news.problems:
            self._pane.fail(StaleRevision(news.problems[0]))
        then()

    def catch_up(self, then: Callable[[], object]) -> None:
        def work() -> "News":
            from playtroupe.team.overview import everything

            return everything(self._pane.context.game, self._pane.context.should_stop)

        self._ask(work, partial(self._take, then), "This is what you have here.")

    def share_marks(self, finding: str, then: Callable[[], object]) -> None:
        """With any that an outage has held back."""

        def work() -> "News":
            from playtroupe.team.overview import marks_of

            return marks_of(self._pane.context.game, findings)

        def shared(news: "News") -> None:
            self._team.unshared -= findings
            self._take(then, news)

        self._team.unshared.add(finding)
        findings = frozenset(self._team.unshared)
        self._ask(work, shared, "Your marks are kept here.")

    def ask_allowance(self, then: Callable[[], object]) -> None:
        def work() -> str:
            from playtroupe.team.terms import allowance_line

            return allowance_line(self._pane.context.game)

        def told(line: str) -> None:
            self._team.allowance = line
            then()

        self._team.allowance = ""
        self._ask(work, told, "Bots can play without it.")
