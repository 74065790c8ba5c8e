"""Waits until a game stops running, and notices when it never will."""

import os
import select
import time
from collections.abc import Callable

from playtroupe.drivers.process.launcher import Launcher
from playtroupe.drivers.terminal.parking import Copy
from playtroupe.drivers.terminal.terminal import Terminal
from playtroupe.drivers.terminal.watch import Rest, Watch
from playtroupe.model.errors import Interrupted
from playtroupe.model.observation import Activity

_YIELDS = 3
_SHORTEST_PAUSE, _LONGEST_PAUSE, _LAUNCH_PAUSE = 0.00002, 0.004, 0.02
_SLOW_STEP_SECONDS = 0.05
WALL_SECONDS_PER_PATIENT_SECOND = 3


class Stopped(Exception):
    """The step is over, and not because the game is ready."""

    def __init__(self, activity: Activity) -> None:
        self.activity = activity


class RestWaiter:
    def __init__(
        self,
        terminal: Terminal,
        watch: Watch,
        launcher: Launcher,
        flood_bytes: int,
        should_stop: Callable[[], bool],
    ) -> None:
        self.terminal, self.watch, self._launcher = terminal, watch, launcher
        self._flood_bytes, self._should_stop = flood_bytes, should_stop
        self._files = [terminal.master, launcher.link.fileno()]
        self.exit_status: int | None = None
        self.limit: str | None = None
        self._copy: Copy | None = None
        self.unread = self._has_rested = False
        self.begin_step(0)

    def follow(self, watch: Watch, copy: Copy) -> None:
        """The game that plays is now this copy."""
        self.watch.close()
        self.watch, self._copy, self._has_rested = watch, copy, True
        self._files[2:] = [copy.file]

    def begin_step(self, patience: float) -> None:
        self.began, self.patience = time.monotonic(), patience
        self._next_check = self.began + _SLOW_STEP_SECONDS
        self._processor_at_start: float | None = None
        self.forgive_output()

    def forgive_output(self, times: int = 1) -> None:
        """What a game prints while it keeps taking input is no flood."""
        self._flood_at = self.terminal.printed_bytes + times * self._flood_bytes

    def forgive_time(self) -> None:
        self.began, self._processor_at_start = time.monotonic(), None

    def look(self) -> Rest | None:
        """In this order, no key can be on its way in, nor any output on its way out."""
        terminal = self.terminal
        while True:
            self.unread = terminal.input_unread()
            rest = self.watch.rest()
            sent = terminal.sent_bytes
            drained = terminal.drain()
            if terminal.printed_bytes > self._flood_at:
                raise Stopped(Activity.FLOODING)
            if rest and self.unread and not terminal.input_unread():
                continue  # It took the key while we looked, so we cannot say what the look saw.
            # Draining may have unblocked a write or sent a reply, which only another look would show.
            if rest is None or (terminal.sent_bytes == sent and not (drained and rest.may_be_writing)):
                return rest

    def wait(self, on_slow: Callable[[], bool]) -> Rest | None:
        """`on_slow` is called now and then while the game runs on; True ends the wait with None."""
        for _ in range(_YIELDS if self._has_rested else 0):
            os.sched_yield()
            if rest := self.look():
                self._check_stop()
                return rest
        pause = _SHORTEST_PAUSE
        while True:
            # Looking is costly while processes come and go, and the first output ends a pause anyway.
            self.pause(pause if self.terminal.printed_bytes or self._has_rested else _LAUNCH_PAUSE)
            if rest := self.look():
                self._has_rested = True
                self._check_stop()
                return rest
            pause = min(pause * 1.5, _LONGEST_PAUSE)
            if self._check_stop():
                if on_slow():
                    return None
                self._check_patience()

    def pause(self, seconds: float) -> None:
        """Returns early when the game prints."""
        ready = select.select(self._files, (), (), seconds)[0]
        if self._files[1] in ready:
            (kind, detail), _ = self._launcher.receive()
        elif self._copy and self._copy.file in ready and (detail := self._copy.exit_status()) is not None:
            kind = "exited"
        else:
            return
        while self.terminal.drain() and self.terminal.printed_bytes <= self._flood_at:
            pass
        if kind == "limit":
            self.limit = detail
            raise Stopped(Activity.OVER_LIMIT)
        self.exit_status = detail
        raise Stopped(Activity.EXITED)

    def _check_stop(self) -> bool:
        now = time.monotonic()
        if now < self._next_check:
            return False
        self._next_check = now + _SLOW_STEP_SECONDS / 5
        if self._should_stop():
            raise Interrupted
        return True

    def _check_patience(self) -> None:
        """Counts the game's own processor time, so that a loaded machine does not look like a hang."""
        used = self.watch.processor_seconds()
        if self._processor_at_start is None:
            self._processor_at_start = used
        waited = time.monotonic() - self.began
        if waited >= self.patience and (
            used - self._processor_at_start >= self.patience * 0.9
            or waited >= self.patience * WALL_SECONDS_PER_PATIENT_SECOND
        ):
            raise Stopped(Activity.BUSY)
