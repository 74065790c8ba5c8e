"""pyte's grid, with what it lacks or gets wrong: wide characters, scrolling, styles, the alternate screen."""

from collections import defaultdict
from typing import Any

import pyte
from pyte import charsets, modes
from pyte.screens import Char, Margins, StaticDefaultDict
from wcwidth import wcwidth

from playtroupe.model.styled import PLAIN, Style, apply_sgr

_LONGEST_CELL = 32
_LINE_DRAWING = {code: charsets.VT100_MAP[code] for code in range(0x60, 0x7F)}


class Grid(pyte.Screen):
    """A cell's whole style is kept in pyte's `fg` field, and a wide character's second half is empty."""

    def __init__(self, columns: int, lines: int) -> None:
        self.primary: Any = None
        super().__init__(columns, lines)

    @property
    def default_char(self) -> Char:
        return _cell(" ", PLAIN)

    def reset(self) -> None:
        self.show_alternate(False)
        super().reset()
        self._use_style(PLAIN)
        self.charsets, self.shifted = ["B", "B"], 0
        self.last_drawn = ""
        self.saved: dict[bool, tuple[int, int, Style, list[str], int]] = {}

    def set_style(self, parameters: str) -> None:
        self._use_style(apply_sgr(self.style, parameters))

    def _use_style(self, style: Style) -> None:
        self.style = style
        # pyte erases with the cursor's attributes; terminals keep only the background.
        self.cursor.attrs = _cell(" ", Style(background=style.background))

    def draw(self, data: str) -> None:
        if self.charsets[self.shifted] == "0":
            data = data.translate(_LINE_DRAWING)
        cursor = self.cursor
        for character in data:
            width = 1 if character < "\x7f" else wcwidth(character)
            if width <= 0:
                self._combine(character)
                continue
            if cursor.x + width > self.columns:
                if modes.DECAWM in self.mode:
                    cursor.x = 0
                    self.index()
                else:
                    cursor.x = self.columns - width
            if modes.IRM in self.mode:
                self.insert_characters(width)
            self.split_wide(cursor.x, cursor.x + width)
            line = self.buffer[cursor.y]
            line[cursor.x] = _cell(character, self.style)
            if width == 2:
                line[cursor.x + 1] = _cell("", self.style)
            cursor.x += width
            self.last_drawn = character

    def _combine(self, mark: str) -> None:
        line, x = self.buffer[self.cursor.y], self.cursor.x - 1
        x -= x > 0 and not line[x].data
        if x >= 0 and len(line[x].data) < _LONGEST_CELL:
            line[x] = line[x]._replace(data=line[x].data + mark)

    def split_wide(self, *edges: int) -> None:
        """Blanks the wide characters that straddle these columns of the cursor's row."""
        line = self.buffer[self.cursor.y]
        for x in edges:
            if x in line and not line[x].data:
                line[x - 1] = line[x] = line[x]._replace(data=" ")

    def region(self) -> Margins:
        return self.margins or Margins(0, self.lines - 1)

    def _blank_line(self) -> Any:
        line: Any = StaticDefaultDict(self.default_char)
        if self.cursor.attrs != self.default_char:
            line.update(dict.fromkeys(range(self.columns), self.cursor.attrs))
        return line

    def scroll(self, count: int, top: int | None = None) -> None:
        """Moves rows up, or down for a negative count, from `top` to the region's bottom."""
        rows = range(self.region().top if top is None else top, self.region().bottom + 1)
        moved = {y: self.buffer[y + count] if y + count in rows else self._blank_line() for y in rows}
        self.buffer.update(moved)

    def index(self) -> None:
        if self.cursor.y == self.region().bottom:
            self.scroll(1)
        else:
            self.move_rows(1)

    def reverse_index(self) -> None:
        if self.cursor.y == self.region().top:
            self.scroll(-1)
        else:
            self.move_rows(-1)

    def move_rows(self, count: int) -> None:
        top, bottom = self.region()
        highest = top if self.cursor.y >= top else 0
        lowest = bottom if self.cursor.y <= bottom else self.lines - 1
        self.cursor.y = max(highest, min(lowest, self.cursor.y + count))

    def shift_lines(self, count: int) -> None:
        if self.region().top <= self.cursor.y <= self.region().bottom:
            self.scroll(count, self.cursor.y)
            self.cursor.x = 0

    def shift_characters(self, count: int) -> None:
        """Moves the rest of the row left, or right for a negative count."""
        start = self.cursor.x
        self.split_wide(start, start + count if count > 0 else self.columns + count)
        line, columns = self.buffer[self.cursor.y], range(start, self.columns)
        line.update({x: line[x + count] if x + count in columns else self.cursor.attrs for x in columns})

    def insert_characters(self, count: int | None = None) -> None:
        self.shift_characters(-(count or 1))

    def erase_columns(self, start: int, end: int) -> None:
        self.split_wide(start, end)
        self.buffer[self.cursor.y].update(
            dict.fromkeys(range(start, min(end, self.columns)), self.cursor.attrs)
        )

    def erase_row(self, how: int) -> None:
        if how in (0, 1, 2):
            self.erase_columns(
                self.cursor.x if how == 0 else 0, self.cursor.x + 1 if how == 1 else self.columns
            )

    def erase_screen(self, how: int) -> None:
        rows = {0: range(self.cursor.y + 1, self.lines), 1: range(self.cursor.y), 2: range(self.lines)}
        self.buffer.update({y: self._blank_line() for y in rows.get(how, ())})
        self.erase_row(how)

    def set_region(self, top: int, bottom: int) -> None:
        top, bottom = (top or 1) - 1, min(bottom or self.lines, self.lines) - 1
        if top < bottom:
            self.margins = Margins(top, bottom)
            self.cursor_position()

    def save_cursor(self) -> None:
        state = (self.cursor.x, self.cursor.y, self.style, list(self.charsets), self.shifted)
        self.saved[self.primary is not None] = state

    def restore_cursor(self) -> None:
        x, y, style, chosen, self.shifted = self.saved.get(
            self.primary is not None, (0, 0, PLAIN, ["B", "B"], 0)
        )
        self.cursor.x, self.cursor.y = min(x, self.columns), min(y, self.lines - 1)
        self.charsets = list(chosen)
        self._use_style(style)

    def show_alternate(self, alternate: bool) -> None:
        if alternate and self.primary is None:
            self.primary, self.buffer = self.buffer, defaultdict(lambda: StaticDefaultDict(self.default_char))
        elif not alternate and self.primary is not None:
            self.primary, self.buffer = None, self.primary

    def change_size(self, columns: int, lines: int) -> None:
        self.margins = None
        if (overflow := self.cursor.y - lines + 1) > 0:
            self.scroll(overflow)
        for buffer in (self.buffer, self.primary or {}):
            for y, line in list(buffer.items()):
                if columns in line and not line[columns].data:
                    del line[columns - 1]
                for x in [x for x in line if x >= columns or y >= lines]:
                    del line[x]
        self.columns, self.lines = columns, lines
        self.tabstops = set(range(8, columns, 8))
        self.cursor.x, self.cursor.y = min(self.cursor.x, columns - 1), min(self.cursor.y, lines - 1)


def _cell(character: str, style: Any) -> Char:
    return Char(character, style)
