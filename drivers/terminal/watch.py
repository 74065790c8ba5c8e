"""The two ways of telling that a game has come to rest, and the portable one itself."""

import time
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple, Protocol

from playtroupe.drivers.terminal.terminal import Terminal


class Rest(NamedTuple):
    """No thread of the game is running."""

    listening: bool
    """A thread is waiting on the terminal, or may be."""
    napping: bool = False
    """A thread is in a short sleep on the real clock."""
    timed: bool = False
    """A thread is in a wait that the real clock will end."""
    polling: frozenset[int] = frozenset()
    """Threads that wait on files. Their timers tell whether the terminal is among those."""
    may_be_writing: bool = True


class Watch(Protocol):
    def begin_step(self) -> None: ...

    def rest(self) -> Rest | None:
        """None while the game is running, starting or ending."""

    def processor_seconds(self) -> float: ...

    def threads(self) -> Mapping[int, tuple[int, int]]:
        """Our process and thread ids for each of the game's threads, by the id that it knows itself by."""

    def last_process(self) -> int:
        """Our id for the game's own process, below any script that started it. 0 where that is not known."""

    def close(self) -> None: ...


class QuietWindow:
    """How long a game must be silent to count as settled: twice its longest pause within a step."""

    WIDEST, NARROWEST = 0.25, 0.015
    FIRST_WIDE_STEPS, STEPS_BETWEEN_WIDE = 8, 40

    def __init__(self) -> None:
        self.steps = 0
        self.longest_pause = 0.0

    @property
    def seconds(self) -> float:
        # A narrow window cannot see longer pauses, so some steps are watched with the widest.
        if self.steps <= self.FIRST_WIDE_STEPS or self.steps % self.STEPS_BETWEEN_WIDE == 0:
            return self.WIDEST
        return min(self.WIDEST, max(self.NARROWEST, 2 * self.longest_pause))


class QuietWatch:
    """Where there is no /proc: at rest means silent for a while, with no process running."""

    ANIMATION_SECONDS = 1.0

    def __init__(self, leader: int, terminal: Terminal, window: QuietWindow) -> None:
        import psutil

        self._psutil, self._leader, self._terminal, self._window = psutil, leader, terminal, window
        self._began = self._last_seen = time.monotonic()
        self._starting = True
        self._animated = False

    def begin_step(self) -> None:
        self._began = self._last_seen = time.monotonic()
        self._starting = False
        self._window.steps += 1

    def rest(self) -> Rest | None:
        now, printed = time.monotonic(), self._terminal.last_output_at
        if printed > self._last_seen:
            if not self._starting:
                self._window.longest_pause = max(self._window.longest_pause, printed - self._last_seen)
            self._last_seen = printed
        quiet = now - self._last_seen >= (self._window.WIDEST if self._starting else self._window.seconds)
        if not quiet and not self._animated and now - self._began < self.ANIMATION_SECONDS:
            return None
        try:
            leader = self._psutil.Process(self._leader)
            states = [process.status() for process in (leader, *leader.children(recursive=True))]
        except self._psutil.Error:
            return None
        if self._psutil.STATUS_RUNNING in states or states[0] == self._psutil.STATUS_ZOMBIE:
            return None
        self._animated = not quiet
        return Rest(listening=True, napping=not quiet, timed=True)

    def processor_seconds(self) -> float:
        with suppress(self._psutil.Error):
            leader = self._psutil.Process(self._leader)
            return sum(sum(process.cpu_times()[:2]) for process in (leader, *leader.children(recursive=True)))
        return 0.0

    def threads(self) -> Mapping[int, tuple[int, int]]:
        return {}

    def last_process(self) -> int:
        return 0

    def close(self) -> None:
        """It holds nothing open."""
