"""The game's screen, cell for cell, or its picture and controls."""

from bisect import bisect_left
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import accumulate, zip_longest

from rich.cells import cell_len
from textual.geometry import Offset, Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from playtroupe.model.actions import Action, Click, Use
from playtroupe.model.observation import Observation
from playtroupe.model.styled import styled_rows
from playtroupe.tui.background import post
from playtroupe.tui.widgets.canvas import Canvas, paint
from playtroupe.tui.widgets.cells import (
    BLANK,
    CHANGED,
    Row,
    changed_spans,
    restyled,
    row_strip,
    scrolled,
    with_cursor,
    with_typing,
)
from playtroupe.tui.widgets.picture import picture_rows
from playtroupe.tui.words import Line, flat, plain

_WORTH_MOVING = 0.7
MOST_CONTROL_ROWS = 3
_darkroom = ThreadPoolExecutor(1, "pictures")


class Mirror(ScrollView, can_focus=True):
    """When the game is larger than the pane it follows the action. With the focus, it is the user's to scroll.

    A graphical game shows its screenshot if there is one, and with the focus, its text at full size.
    """

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id, classes="box")
        self.border_title = self._title = self._shown_title = "Mirror"
        self.seen: Observation | None = None
        self._words: list[Line] = []
        self._rows: list[Row] = []
        self._before: list[Row] | None = None
        self._cursor: tuple[int, int] | None = None
        self._typed = ""
        self._since: Observation | None = None
        self._picture: list[Row] = []
        self._controls: list[list[str]] = []
        self._column = self._columns = 0
        self._busy_rows: list[int] = []

    @property
    def follows(self) -> bool:
        return not self.has_focus

    def caption(self, title: str) -> None:
        self._title, top, rows = title, self.scroll_offset.y, self.seen.size.rows if self.seen else 0
        if 0 < self.size.height < rows and not self._picture:
            title += f" · rows {top + 1}–{min(rows, top + self.size.height)}"
        if title != self._shown_title:
            self._shown_title, self.border_title = title, plain(title)

    def say(self, *lines: Line) -> None:
        """Words of ours, in place of a screen."""
        self._picture = []
        self.seen, self._words, self._rows, self._cursor = None, [[], *lines], [], None
        self.caption(self._title)
        self.refresh()

    def show(self, seen: Observation, since: Observation | None = None, typed: str = "") -> None:
        """The cells that have changed `since` are marked. `typed` is a line that the game has yet to be sent."""
        old, old_cursor, same_frame = self._rows, self._cursor, self.seen and self.seen.size == seen.size
        marked = self._before is not None or since is not None
        self.seen, self._since, self._typed = seen, since, flat(typed)
        marked |= bool(seen.controls or self._controls or self._picture)
        self._lay_out_controls()
        self._develop()
        self._rows = styled_rows(seen.styled or seen.text)
        self._before = scrolled(styled_rows(since.styled or since.text), self._rows) if since else None
        self._cursor = seen.cursor if seen.cursor_visible else None
        changed = self._changed_rows(old)
        # A graphical game's text is never cut to its size.
        self._columns = max([seen.size.cols, *map(cell_len, seen.text.split("\n") if seen.surface else ())])
        self.virtual_size = Size(self._columns, seen.size.rows + len(self._controls))
        self._look_at(self._changed_rows(self._before) if self._before else changed, self._before or old)
        if not same_frame:
            self.caption(self._title)
        if marked or not same_frame:
            self.refresh()
            return
        for y in {*changed, *(cursor[1] for cursor in (old_cursor, self._cursor) if cursor)}:
            self.refresh_line(y)

    def _lay_out_controls(self) -> None:
        rows: list[list[str]] = []
        for control in self.seen.controls if self.seen else ():
            if not rows or sum(cell_len(name) + 3 for name in (*rows[-1], control.name)) > self.size.width:
                rows.append([])
            rows[-1].append(control.name)
        self._controls = rows[: max(1, min(MOST_CONTROL_ROWS, self.size.height // 6))]

    def _develop(self) -> None:
        seen, since, (width, height) = self.seen, self._since, self.size
        height -= len(self._controls)

        def develop(seen: Observation) -> None:
            if seen is self.seen:
                post(self, partial(hang, picture_rows(seen, since, width, height)))

        def hang(rows: list[Row]) -> None:
            if self.seen and self.seen.screenshot:
                self._picture = rows
                self.caption(self._title)
                self.refresh()

        if seen and seen.screenshot and width > 0 < height and not self.app.no_color:
            _darkroom.submit(develop, seen)
        else:
            self._picture = []

    def action_at(self, place: Offset, button: str) -> Action | None:
        """What a click in the pane means to the game."""
        seen, (x, y) = self.seen, place
        if 0 <= (row := y - self.size.height + len(self._controls)) < len(self._controls):
            ends = accumulate(cell_len(name) + 3 for name in self._controls[row])
            return next(
                (Use(name) for name, end in zip(self._controls[row], ends, strict=True) if x < end), None
            )
        if not (seen and seen.takes_clicks):
            return None
        if self._picture:
            columns, rows = min(row_strip(each).cell_length for each in self._picture), len(self._picture)
        else:
            (columns, rows), (x, y) = seen.size, place + self.scroll_offset
        width, height = seen.surface or seen.size
        inside = x < columns and y < rows
        return (
            Click(int((x + 0.5) * width / columns), int((y + 0.5) * height / rows), button)
            if inside
            else None
        )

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
        height -= len(self._controls)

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
        self._lay_out_controls()
        self._develop()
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
        if self._controls and (control_row := y - self.size.height + len(self._controls)) >= 0:
            return canvas.strip(
                [(f"[{name}] ", "info") for name in self._controls[control_row]], "on resting"
            )
        if self._picture and self.follows:
            return row_strip(self._row(self._picture, y)).crop_extend(0, canvas.width, canvas.base)
        if (y := y + canvas.top) >= self.seen.size.rows:
            return canvas.strip(())
        runs = self._row(self._rows, y)
        row = row_strip(runs)
        if self._before is not None and (old := self._row(self._before, y)) != runs:
            for start, end in changed_spans(old, runs):
                row = restyled(row, start, end, CHANGED)
        if self._typed and self.seen.cursor[1] == y:
            row = with_typing(row, self.seen.cursor[0], self._typed, self.seen.size.cols)
        elif self._cursor and self._cursor[1] == y:
            row = with_cursor(row, runs, self._cursor[0])
        return row.adjust_cell_length(self._columns, BLANK).crop_extend(
            canvas.left, canvas.left + canvas.width, canvas.base
        )
