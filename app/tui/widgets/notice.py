"""A pane's own line for news and errors. It takes no room while it has nothing to say."""

from collections.abc import Callable

from textual.widgets import Static

from playtroupe.model.errors import PlaytroupeError
from playtroupe.tui.background import Stopped
from playtroupe.tui.words import Span, content

Retry = Callable[[], object]


class Notice(Static):
    def __init__(self) -> None:
        super().__init__(markup=False)
        self.display = False
        self.retry: Retry | None = None
        self.text = ""

    def _put(self, spans: list[Span], retry: Retry | None = None) -> None:
        text = "".join(text for text, _ in spans)
        if (text, retry) != (self.text, self.retry):
            self.text, self.retry, self.display = text, retry, bool(spans)
            self.update(content(*spans))
            self.refresh_bindings()

    def say(self, text: str, tone: str = "") -> None:
        self._put([(text, tone)] if text else [])

    def done(self, text: str) -> None:
        self._put([("✔ ", "good"), (text, "")])

    def clear(self) -> None:
        self._put([])

    def fail(self, error: PlaytroupeError, retry: Retry | None = None) -> None:
        if isinstance(error, Stopped):
            self.say(error.cause)
            return
        after = " ".join(filter(None, [error.next_step, "Ctrl+R tries again." if retry else ""]))
        self._put([("✘ ", "bold bad"), (error.cause, "bad"), (f"\n  {after}" if after else "", "")], retry)

    def try_again(self) -> None:
        if retry := self.retry:
            self.clear()
            retry()
