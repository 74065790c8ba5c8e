"""The two ways to play a step: by the agent inside a game on SDL, and from outside any other."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from playtroupe.drivers.desktop.orders import Order
from playtroupe.drivers.desktop.timekeeper import Timekeeper
from playtroupe.drivers.piped import Late
from playtroupe.drivers.process.preload.shared_page import MILLISECOND, SECOND
from playtroupe.drivers.relayed.link import Link
from playtroupe.drivers.window.events import FRAME_MS
from playtroupe.model.errors import Interrupted

Report = dict[str, Any]
_SOON, _IN_A_WHILE = 0.0001, 0.005
# A thread that loads is waited for, or its work would arrive at another frame in each play.
_LONGEST_LOAD_SECONDS = 1.5
_LONGEST_SILENCE = 120 * SECOND
_START_MS, _LONGEST_START_MS = 500, 60_000


@dataclass
class Habits:
    """What one episode learns for the later ones."""

    never_rests: bool = False
    """One of its threads is always at work, and is not waited for."""
    draws_text: bool = False
    """In a way that can be followed, so its pictures need not be read."""


class Player(Protocol):
    def begin(self, seconds: float) -> Report: ...

    def play(self, orders: Sequence[Order], ms: int, looks: bool, seconds: float) -> Report:
        """`seconds` is how long the game may show no sign of life. Raises Ended, Late or Interrupted."""


class InsidePlayer:
    """The agent moves the clock itself, except when another thread is due, or the game waits in a way of its own."""

    def __init__(self, link: Link, keeper: Timekeeper, habits: Habits, skips: bool) -> None:
        self._link, self._keeper, self._habits, self._skips = link, keeper, habits, skips
        self._until = self._longest = self._held_at = 0
        self._looked_at = self._held_since = 0.0

    def begin(self, seconds: float) -> Report:
        return self.play([], _START_MS, True, seconds)

    def play(self, orders: Sequence[Order], ms: int, looks: bool, seconds: float) -> Report:
        link, self._until = self._link, 0
        self._looked_at = self._held_since = time.monotonic()
        switches = (self._skips, bool(link.on_frame), self._habits.never_rests)
        text = f"{ms} {' '.join(str(int(each)) for each in switches)};{''.join(map(str, orders))}"
        self._longest, link.attend = ms * MILLISECOND + _LONGEST_SILENCE, self._attend
        try:
            report: Report = link.call("step", {"look": looks, "orders": text}, seconds)
        finally:
            link.attend = None
        return report

    def _attend(self) -> float:
        keeper, page, now = self._keeper, self._keeper.page, time.monotonic()
        waits = page.player_waits
        # A game that is not known to wait is mostly at work. It may also be waiting for a thread that sleeps.
        if not waits and self._link.is_connected and now < self._looked_at + _IN_A_WHILE:
            return _IN_A_WHILE
        self._looked_at = now
        if not (timer := keeper.next_timer()):
            return _IN_A_WHILE
        self._until = self._until or page.now + self._longest
        if page.now != self._held_at or not waits:
            self._held_at, self._held_since = page.now, now
        self._habits.never_rests |= now > self._held_since + _LONGEST_LOAD_SECONDS
        is_ready = (waits and self._habits.never_rests) or keeper.is_at_rest()
        may_move = page.is_stepping or not self._link.is_connected
        if is_ready and may_move and timer == keeper.next_timer() and timer.deadline <= self._until:
            keeper.fire(timer)
            self._looked_at = 0
        return _SOON


class OutsidePlayer:
    """Events go to the display between spells of the game's time. Without our clock, that is real time."""

    def __init__(
        self,
        link: Link,
        keeper: Timekeeper,
        habits: Habits,
        is_virtual: bool,
        should_stop: Callable[[], bool],
    ) -> None:
        self._link, self._keeper, self._habits = link, keeper, habits
        self._is_virtual, self._should_stop = is_virtual, should_stop
        self._has_rested, self._ms = False, 0

    def _rest(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not self._keeper.is_at_rest():
            if self._should_stop():
                raise Interrupted
            if time.monotonic() > deadline:
                return False
            time.sleep(_SOON)
        return True

    def _pass(self, ms: int, seconds: float) -> None:
        keeper = self._keeper
        keeper.page.catch_up()
        until = keeper.page.now + ms * MILLISECOND
        if not self._is_virtual:
            time.sleep(ms / 1000)
        while self._is_virtual:
            if self._habits.never_rests:
                self._rest(FRAME_MS / 1000)
            elif not self._rest(seconds):
                if self._has_rested:
                    raise Late
                self._habits.never_rests = True
            if not (timer := keeper.next_timer()) or timer.deadline > until:
                break
            keeper.fire(timer)
        keeper.page.advance_to(until)

    def _pass_and_film(self, ms: int, seconds: float) -> None:
        spell = 2 * FRAME_MS if self._link.on_frame else max(1, ms)
        for done in range(0, ms, spell):
            self._pass(min(spell, ms - done), seconds)
            self._ms += min(spell, ms - done)
            if self._link.on_frame:
                self._link.on_frame([self._ms, self._link.call("screenshot", {}, seconds)])

    def _send(self, orders: Sequence[Order], seconds: float) -> bool:
        """Returns whether there is a window."""
        return bool(self._link.call("step", {"orders": "".join(map(str, orders))}, seconds)["has_a_window"])

    def begin(self, seconds: float) -> Report:
        deadline = time.monotonic() + seconds
        for _ in range(_LONGEST_START_MS // FRAME_MS):
            if self._send([], seconds):
                break
            if time.monotonic() > deadline:
                raise Late
            self._pass(FRAME_MS, seconds / 2)
        else:
            raise Late
        report = self.play([], _START_MS, True, seconds / 2)
        self._has_rested = True
        return report

    def play(self, orders: Sequence[Order], ms: int, looks: bool, seconds: float) -> Report:
        together: list[Order] = []
        for order in orders:
            if order.kind != "p":
                together.append(order)
                continue
            self._send(together, seconds)
            self._pass_and_film(order.one, seconds)
            together, ms = [], ms - order.one
        self._pass_and_film(max(0, ms), seconds)
        self._send([], seconds)
        self._pass(0, seconds)
        return self._link.call("observe", {}, seconds) if looks else {}
