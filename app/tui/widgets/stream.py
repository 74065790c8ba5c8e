"""What one player is doing, and why."""

import textwrap
from collections import deque
from itertools import islice

from textual import events
from textual.binding import Binding
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from playtroupe.model.results.money import dollars
from playtroupe.tui.state.job_state import EVERYONE, SCROLLBACK, Feed, Said
from playtroupe.tui.widgets.canvas import paint
from playtroupe.tui.words import Line, Span, fit, flat, length, plain

_ROOM_FOR_LONG_NAMES, _ROWS_TO_WRAP_IN = 50, 8
_NOTHING_YET = [(" Actions and their reasons appear here.", "muted")]


def spend(feed: Feed) -> str:
    return dollars(feed.cost_usd) if feed.paid else "free"


class Stream(Widget, can_focus=True):
    """It keeps its own place, since a scrolling container would lay the screen out again for every line."""

    BINDINGS = [
        Binding("up,k", "back(1)", show=False),
        Binding("down,j", "back(-1)", show=False),
        Binding("pageup", "back(10)", show=False),
        Binding("pagedown", "back(-10)", show=False),
        Binding("home", f"back({SCROLLBACK})", show=False),
        Binding("end", f"back(-{SCROLLBACK})", show=False),
    ]

    def __init__(self) -> None:
        super().__init__(classes="box")
        self.feed = Feed(EVERYONE)
        self.lines: deque[Line] = deque(maxlen=SCROLLBACK)
        self._taken = self._back = 0
        self._laid_out_for = Size()
        self._heading = ""
        self._last: Said | None = None

    def follow(self, feed: Feed) -> None:
        if feed is not self.feed:
            self.feed = feed
            self._forget()
        if fresh := min(feed.total - self._taken, len(feed.said)):
            added = sum(map(self._add, islice(feed.said, len(feed.said) - fresh, None)))
            self._taken = feed.total
            self._back = min(self._back and self._back + added, self._furthest_back)
            self.refresh()
        self._retitle()

    def _retitle(self) -> None:
        feed = self.feed
        parts = (
            ["Live streams"]
            if feed.player == EVERYONE
            else [feed.name, feed.status, spend(feed), feed.detail]
        )
        heading = " · ".join(filter(None, [*parts, "held, End follows" if self._back else ""]))
        if heading != self._heading:
            self._heading, self.border_title = heading, plain(heading)

    def _forget(self) -> None:
        self.lines.clear()
        self._taken, self._back, self._last = 0, 0, None
        self.refresh()

    def on_resize(self) -> None:
        if (shape := Size(self.size.width, min(self.size.height, _ROWS_TO_WRAP_IN))) != self._laid_out_for:
            self._laid_out_for = shape
            self._forget()
            self.follow(self.feed)

    def _add(self, said: Said) -> int:
        """Returns how many lines it took."""
        width, last, self._last = self.size.width, self._last, said
        roomy = width >= _ROOM_FOR_LONG_NAMES
        name = fit(said.name, 15 if roomy else 13) + " " if self.feed.player == EVERYONE else ""
        who = (name, "key" if said.persona else "info")
        if not said.persona:
            lines = self._bot_lines(who, said)
            self.lines += lines
            return len(lines)
        # One remark goes with several actions, which share a line so that the remark stays in sight.
        same_breath = last is not None and (last.name, last.reason) == (said.name, said.reason)
        if same_breath and length(self.lines[-1]) + len(said.action) + 3 <= width:
            self.lines[-1] = [*self.lines[-1], (" → ", "muted"), (said.action, "bold")]
            return 0
        remark = f"“{flat(said.reason)}”" * (bool(said.reason) and not same_breath)
        speaker = f"{said.name} " * bool(name)
        rows = textwrap.wrap(
            remark, max(len(speaker) + 10, width), initial_indent=speaker, subsequent_indent=" "
        )
        self.lines += [[(speaker, who[1]), (row[len(speaker) :], "italic")] for row in rows[:1]]
        self.lines += [*([(row, "italic")] for row in rows[1:]), [who, (said.action, "bold")]]
        return len(rows) + 1

    def _bot_lines(self, who: Span, said: Said) -> list[Line]:
        """A reason that does not fit goes below, unless the box is so low that it would crowd out the rest."""
        action = fit(said.action, 8) if len(said.action) <= 8 else fit(said.action, 24).rstrip()
        line = [who, (f"{action} ", "bold"), (said.reason, "muted")]
        if length(line) <= self.size.width or self.size.height < _ROWS_TO_WRAP_IN:
            return [line]
        rows = textwrap.wrap(flat(said.reason), max(10, self.size.width - 2))
        return [line[:2], *([(f"  {row}", "muted")] for row in rows)]

    @property
    def _furthest_back(self) -> int:
        return max(0, len(self.lines) - self.size.height)

    def action_back(self, by: int) -> None:
        self._back = max(0, min(self._back + by, self._furthest_back))
        self._retitle()
        self.refresh()

    def on_mouse_scroll_up(self, _: events.MouseScrollUp) -> None:
        self.action_back(3)

    def on_mouse_scroll_down(self, _: events.MouseScrollDown) -> None:
        self.action_back(-3)

    def render_lines(self, crop: Region) -> list[Strip]:
        first = self._furthest_back - self._back
        lines = list(islice(self.lines, first, first + self.size.height)) or [_NOTHING_YET]
        return paint(
            self,
            crop,
            lambda y, canvas: canvas.strip(lines[y] if y < len(lines) else ()),
            super().render_lines,
        )
