"""A list that draws only the rows in sight, so its length costs nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from textual import events
from textual.binding import Binding
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from playtroupe.tui.widgets.canvas import Canvas, paint
from playtroupe.tui.words import Line, plain

T = TypeVar("T")
_FAR = 10**9


@dataclass
class _RowMessage(Message):
    rows: "Rows[Any]"

    @property
    def control(self) -> "Rows[Any]":
        return self.rows


class Moved(_RowMessage):
    """The user has moved the cursor."""


class Picked(_RowMessage):
    """Enter, or a double click."""


class Rows(ScrollView, Generic[T], can_focus=True):
    BINDINGS = [
        Binding("down,j", "move(1)", "Next row", show=False),
        Binding("up,k", "move(-1)", "Previous row", show=False),
        Binding("pagedown", "page(1)", "A page down", show=False),
        Binding("pageup", "page(-1)", "A page up", show=False),
        Binding("home", f"move(-{_FAR})", "First row", show=False),
        Binding("end", f"move({_FAR})", "Last row", show=False),
    ]

    def __init__(
        self, title: str, draw: Callable[[T, int], Line], empty: str = "", *, id: str | None = None
    ) -> None:
        super().__init__(id=id, classes="box")
        self.border_title = plain(title)
        self._draw, self.empty = draw, empty
        self.items: Sequence[T] = ()
        self.cursor = 0

    @property
    def current(self) -> T | None:
        return self.items[self.cursor] if self.items else None

    def put(self, items: Sequence[T], same: Callable[[T], object] | None = None) -> None:
        """With `same`, the cursor stays on its item wherever that has gone."""
        before, cursor = self.current, self.cursor
        if same and before is not None:
            key = same(before)
            cursor = next((index for index, item in enumerate(items) if same(item) == key), cursor)
        self.items, moved = items, cursor != self.cursor
        self.cursor = max(0, min(cursor, len(items) - 1))
        self.virtual_size = Size(0, len(items))
        if moved:
            self.call_after_refresh(self._reveal)
        self.refresh()

    def go_to(self, index: int) -> None:
        before, self.cursor = self.cursor, max(0, min(index, len(self.items) - 1))
        self.refresh_line(before)
        self.refresh_line(self.cursor)
        self._reveal()

    def find(self, wanted: Callable[[T], bool]) -> bool:
        index = next((index for index, item in enumerate(self.items) if wanted(item)), None)
        if index is not None:
            self.go_to(index)
            self.call_after_refresh(self._reveal)
        return index is not None

    def _reveal(self) -> None:
        height, top = self.scrollable_content_region.height, self.scroll_offset.y
        if height and not top <= self.cursor < top + height:
            y = self.cursor if self.cursor < top else self.cursor - height + 1
            self.scroll_to(y=y, animate=False, immediate=True, force=True)

    def on_resize(self) -> None:
        self._reveal()

    def action_move(self, by: int) -> None:
        before = self.cursor
        self.go_to(before + by)
        if self.cursor != before:
            self.post_message(Moved(self))

    def action_page(self, by: int) -> None:
        self.action_move(by * max(1, self.size.height - 1))

    def on_click(self, click: events.Click) -> None:
        offset = click.get_content_offset(self)
        if offset is not None and (index := offset.y + self.scroll_offset.y) < len(self.items):
            self.action_move(index - self.cursor)
            if click.chain > 1:
                self.post_message(Picked(self))

    def render_lines(self, crop: Region) -> list[Strip]:
        return paint(self, crop, self._line, super().render_lines)

    def _line(self, y: int, canvas: Canvas) -> Strip:
        index = y + canvas.top
        if not self.items:
            return canvas.strip([(f" {text}", "muted") for text in self.empty.split("\n")[y : y + 1]])
        if index >= len(self.items):
            return canvas.strip(())
        line = self._draw(self.items[index], canvas.width - 1)
        if index != self.cursor:
            return canvas.strip([(" ", ""), *line])
        ground = ("reverse" if self.app.no_color else "on cursor") if self.has_focus else "on resting"
        return canvas.strip([("▸", "key"), *line], ground)
