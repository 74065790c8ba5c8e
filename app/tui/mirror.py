"""The game's screen, cell for cell. `Mirror.show` is the one place where an observation becomes a picture."""

from bisect import bisect_left
from functools import lru_cache
from itertools import groupby, zip_longest

from rich.cells import cell_len
from rich.color import Color
from rich.segment import Segment
from rich.style import Style as RichStyle
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from playtroupe.model.observation import Observation
from playtroupe.model.styled import PLAIN, Colour, Run, Style, styled_rows
from playtroupe.tui.canvas import Canvas, paint
from playtroupe.tui.words import Line, flat, plain

Row = tuple[Run, ...]

# The game assumes a dark terminal, whatever our theme is.
_BLANK = RichStyle(color="#d0d0d0", bgcolor="#000000")
_CHANGED = RichStyle(color="#000000", bgcolor="#f0c674", underline=True, reverse=False, dim=False)
_WORTH_MOVING = 0.7
_TYPED = RichStyle(bold=True)
_FIRST_16 = (
    *("000000", "d54e53", "5fbf5f", "d7af3f", "5f87d7", "b777c7", "4fb8c0", "d0d0d0"),
    *("707070", "ff6f6f", "87e787", "ffe76f", "87afff", "e79fff", "7fe7ef", "ffffff"),
)


def _colour(colour: Colour) -> Color | None:
    if isinstance(colour, int):
        return Color.parse(f"#{_FIRST_16[colour]}") if colour < 16 else Color.from_ansi(colour)
    return Color.from_rgb(*colour) if colour else None


@lru_cache(maxsize=2048)
def _rich_style(style: Style) -> RichStyle:
    attributes = RichStyle.parse(" ".join(sorted(style.attributes - {"blink"})))
    return _BLANK + attributes + RichStyle(color=_colour(style.foreground), bgcolor=_colour(style.background))


@lru_cache(maxsize=1024)
def _strip(runs: Row) -> Strip:
    return Strip([Segment(flat(text), _rich_style(style)) for text, style in runs])


@lru_cache(maxsize=256)
def _cells(runs: Row) -> list[Run]:
    """One a column. A wide character is in both of its own, and a combining mark goes with its letter."""
    cells: list[Run] = []
    for text, style in runs:
        for character in flat(text):
            if not (width := cell_len(character)) and cells:
                cells[-1] = (cells[-1][0] + character, cells[-1][1])
            looks = style if character != " " or style.marks_blanks else PLAIN
            cells += [(character, looks)] * width
    return cells


def changed_spans(before: Row, after: Row) -> list[tuple[int, int]]:
    pairs = zip_longest(_cells(before), _cells(after), fillvalue=(" ", PLAIN))
    spans, x = [], 0
    for differs, group in groupby(old != new for old, new in pairs):
        end = x + len(list(group))
        spans += [(x, end)] if differs else []
        x = end
    return spans


def _restyled(row: Strip, start: int, end: int, style: RichStyle) -> Strip:
    row = row.extend_cell_length(end, _BLANK)
    marked = Strip(Segment.apply_style(row.crop(start, end), post_style=style))
    return Strip.join([row.crop(0, start), marked, row.crop(end)])


def _with_cursor(row: Strip, runs: Row, x: int) -> Strip:
    character, style = next(iter(_cells(runs)[x : x + 1]), (" ", PLAIN))
    return _restyled(
        row, x, x + max(1, cell_len(character)), RichStyle(reverse="reverse" not in style.attributes)
    )


class Mirror(ScrollView, can_focus=True):
    """When the game is larger than the pane it follows the action. With the focus, it is the user's to scroll."""

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id, classes="box")
        self.border_title = self._title = self._shown_title = "Mirror"
        self.seen: Observation | None = None
        self._words: list[Line] = []
        self._rows: list[Row] = []
        self._before: list[Row] | None = None
        self._cursor: tuple[int, int] | None = None
        self._typed = ""
        self._column = 0
        self._busy_rows: list[int] = []

    @property
    def follows(self) -> bool:
        return not self.has_focus

    def caption(self, title: str) -> None:
        self._title, top, rows = title, self.scroll_offset.y, self.seen.size.rows if self.seen else 0
        if 0 < self.size.height < rows:
            title += f" · rows {top + 1}–{min(rows, top + self.size.height)}"
        if title != self._shown_title:
            self._shown_title, self.border_title = title, plain(title)

    def say(self, *lines: Line) -> None:
        """Words of ours, in place of a screen."""
        self.seen, self._words, self._rows, self._cursor = None, [[], *lines], [], None
        self.caption(self._title)
        self.refresh()

    def show(self, seen: Observation, since: Observation | None = None, typed: str = "") -> None:
        """The cells that have changed `since` are marked. `typed` is a line that the game has yet to be sent."""
        old, old_cursor, same_frame = self._rows, self._cursor, self.seen and self.seen.size == seen.size
        marked = self._before is not None or since is not None
        self.seen, self._typed = seen, flat(typed)
        self._rows = styled_rows(seen.styled or seen.text)
        self._before = styled_rows(since.styled or since.text) if since else None
        self._cursor = seen.cursor if seen.cursor_visible else None
        changed = self._changed_rows(old)
        self.virtual_size = Size(*seen.size)
        self._look_at(self._changed_rows(self._before) if self._before else changed, self._before or old)
        if not same_frame:
            self.caption(self._title)
        if marked or not same_frame:
            self.refresh()
            return
        for y in {*changed, *(cursor[1] for cursor in (old_cursor, self._cursor) if cursor)}:
            self.refresh_line(y)

    def _changed_rows(self, old: list[Row]) -> list[int]:
        return [y for y, (a, b) in enumerate(zip_longest(old, self._rows, fillvalue=())) if a != b]

    def _look_at(self, changed: list[int], old: list[Row]) -> None:
        if self._cursor:
            self._column, self._busy_rows = self._cursor[0], [self._cursor[1]]
        elif changed:
            y = changed[len(changed) // 2]
            if self.max_scroll_x and (spans := changed_spans(self._row(old, y), self._row(self._rows, y))):
                self._column = spans[0][0]
            self._busy_rows = [y for y in changed if self._row(self._rows, y)] or changed
            if self._before is not None:
                self._busy_rows = [
                    y for y in changed for _ in changed_spans(self._row(old, y), self._row(self._rows, y))
                ]
        self._follow()

    def _follow(self) -> None:
        """Goes where most rows have changed, but stays put for a small gain: a jumping view is hard to read."""
        if not (self.follows and self.seen and self.size.height and (self.max_scroll_x or self.max_scroll_y)):
            return
        (left, top), (width, height) = self.scroll_offset, self.size

        def in_sight(top: int) -> int:
            return bisect_left(self._busy_rows, top + height) - bisect_left(self._busy_rows, top)

        tops = range(max(0, min(self.max_scroll_y, len(self._rows) + 1 - height)) + 1)
        most = max(map(in_sight, [*tops, self.max_scroll_y]))
        if in_sight(top) < _WORTH_MOVING * most or top not in tops:
            best = [each for each in tops if in_sight(each) == most] or [self.max_scroll_y]
            top = best[len(best) // 2]
        if not left <= self._column < left + width - 1 or self._column < width // 2:
            left = max(0, self._column - width // 2)
        self.scroll_to(left, top, animate=False, immediate=True, force=True)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.caption(self._title)

    def on_resize(self) -> None:
        self._follow()
        self.caption(self._title)

    @staticmethod
    def _row(rows: list[Row], y: int) -> Row:
        return rows[y] if y < len(rows) else ()

    def render_lines(self, crop: Region) -> list[Strip]:
        return paint(self, crop, self._line, super().render_lines)

    def _line(self, y: int, canvas: Canvas) -> Strip:
        if self.seen is None:
            return canvas.strip([("  ", ""), *self._words[y]] if y < len(self._words) else ())
        if (y := y + canvas.top) >= self.seen.size.rows:
            return canvas.strip(())
        runs = self._row(self._rows, y)
        row = _strip(runs)
        if self._before is not None and (old := self._row(self._before, y)) != runs:
            for start, end in changed_spans(old, runs):
                row = _restyled(row, start, end, _CHANGED)
        if self._typed and self.seen.cursor[1] == y:
            x, room = self.seen.cursor[0], max(1, self.seen.size.cols - self.seen.cursor[0] - 1)
            typed = [
                Segment(self._typed[-room:], _BLANK + _TYPED),
                Segment(" ", _BLANK + RichStyle(reverse=True)),
            ]
            row = Strip([*row.crop_extend(0, x, _BLANK), *typed])
        elif self._cursor and self._cursor[1] == y:
            row = _with_cursor(row, runs, self._cursor[0])
        return row.adjust_cell_length(self.seen.size.cols, _BLANK).crop_extend(
            canvas.left, canvas.left + canvas.width, canvas.base
        )
