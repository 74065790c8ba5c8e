"""What one player is doing, and why."""

import textwrap
from collections import deque
from itertools import islice

from textual import events
from textual.binding import Binding
from textual.strip import Strip
from textual.widget import Widget

from playtroupe.model.money import dollars
from playtroupe.tui.show import EVERYONE, SCROLLBACK, Feed, Said
from playtroupe.tui.words import Line, fit, flat, plain, strip

_NAME_COLUMNS, _ACTION_COLUMNS = 16, 10
_ROOM_FOR_LONG_NAMES = 60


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
        self._heading = self._last_reason = ""

    def follow(self, feed: Feed) -> None:
        if feed is not self.feed:
            self.feed = feed
            self._forget()
        if fresh := min(feed.total - self._taken, len(feed.said)):
            lines = [
                line for said in islice(feed.said, len(feed.said) - fresh, None) for line in self._lines(said)
            ]
            self.lines += lines
            self._taken = feed.total
            self._back = min(self._back and self._back + len(lines), self._furthest_back)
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
        self._taken, self._back, self._last_reason = 0, 0, ""
        self.refresh()

    def on_resize(self) -> None:
        self._forget()
        self.follow(self.feed)

    def _lines(self, said: Said) -> list[Line]:
        columns = _NAME_COLUMNS if self.size.width >= _ROOM_FOR_LONG_NAMES else 11
        name = fit(said.name, columns - 1) + " " if self.feed.player == EVERYONE else ""
        who = (name, "key" if said.persona else "info")
        if not said.persona:
            return [[who, (fit(said.action, _ACTION_COLUMNS) + " ", "bold"), (said.reason, "muted")]]
        # One line of commentary goes with several actions.
        fresh, self._last_reason = said.reason != self._last_reason, said.reason
        remark = (
            textwrap.wrap(f"“{flat(said.reason)}”", max(10, self.size.width - len(name)))
            if fresh and said.reason
            else []
        )
        return [*([who, (row, "italic")] for row in remark), [who, (said.action, "bold")]]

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

    def render_line(self, y: int) -> Strip:
        index = self._furthest_back - self._back + y
        line = self.lines[index] if 0 <= index < len(self.lines) else []
        if not self.lines and not y:
            line = [(" Actions and their reasons appear here.", "muted")]
        return strip(line, self.size.width, self.rich_style, self.app.theme)
