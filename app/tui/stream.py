"""What the bots are doing, and why."""

from rich.text import Text
from textual.widgets import RichLog

from playtroupe.model.events import Acted
from playtroupe.tui.words import plain

_SCROLLBACK_LINES = 500


class ActionStream(RichLog):
    def __init__(self) -> None:
        super().__init__(max_lines=_SCROLLBACK_LINES, min_width=20)
        self.border_title = "Actions"
        self._player: tuple[int, str] | None = None

    def add(self, step: Acted) -> None:
        if self._player != (step.run, step.role):
            self._player = (step.run, step.role)
            self._line(plain(f"▸ {step.role}", "bold cyan"), plain(f"  {step.objective}", "cyan"))
        self._line(plain(f"  {step.action or '·'!s:<9} ", "bold"), plain(step.reason, "dim"))

    def _line(self, *parts: Text) -> None:
        line = Text.assemble(*parts)
        line.truncate(max(20, self.scrollable_content_region.width), overflow="ellipsis")
        self.write(line)
