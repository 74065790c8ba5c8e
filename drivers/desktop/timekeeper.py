"""Moves the clock of a game whose threads all wait, and wakes the one whose time has come."""

import ctypes
import os
import signal
from contextlib import suppress

from playtroupe.drivers.process import lineage, syscalls
from playtroupe.drivers.process.preload.shared_page import ALARM, NEVER, WAKE_SIGNAL, SharedPage, Timer

_libc = ctypes.CDLL(None)
_MARK_OF_THE_GAME = b"\0PLAYTROUPE_RELAY="


class Timekeeper:
    def __init__(self, page: SharedPage, keeper: int) -> None:
        """Every process in the sandbox descends from `keeper`."""
        self.page, self._keeper = page, keeper
        self._processes: list[int] = []
        self._ids: dict[int, tuple[int, int]] = {}
        """The process and thread that we know, by the id that the game does."""
        self._latest_id: list[bytes] = []

    def _list(self) -> list[int]:
        self._processes = [pid for pid in lineage.descendants(self._keeper) if not lineage.is_parked(pid)]
        return self._processes

    def of_the_game(self) -> list[int]:
        """Oldest first, without the relay and the display."""
        pids = sorted(self._list())
        return [pid for pid in pids if _MARK_OF_THE_GAME in lineage.read_proc(f"/proc/{pid}/environ")]

    def outer_ids(self, inner: int) -> tuple[int, int] | None:
        if inner not in self._ids:
            threads = [(pid, thread) for pid in self._list() for thread in lineage.threads_of(pid)]
            self._ids = {
                lineage.inner_id(f"/proc/{pid}/task/{thread}"): (pid, thread) for pid, thread in threads
            }
        return self._ids.get(inner)

    def _runs_if_asleep(self) -> list[bytes] | None:
        runs = []
        for pid in reversed(self._processes):
            for task in (f"/proc/{pid}/task/{thread}" for thread in lineage.threads_of(pid)):
                if lineage.read_proc(f"{task}/stat").rpartition(b")")[2][1:2] in (b"R", b"D"):
                    return None
                runs.append(lineage.read_proc(f"{task}/schedstat"))
        return runs

    def is_at_rest(self) -> bool:
        """A thread may wake another that has just been seen asleep. It has then run, which a second look shows."""
        if (runs := self._runs_if_asleep()) is None:
            return False
        # Listing the processes is slow, and is only done again once the machine has given out a new id.
        latest_id = lineage.read_proc("/proc/loadavg").split()[-1:]
        if latest_id != self._latest_id:
            self._list()
        if runs != self._runs_if_asleep():
            return False
        self._latest_id = latest_id
        return True

    def next_timer(self) -> Timer | None:
        self.page.catch_up()
        return next((timer for timer in self.page.timers() if timer.deadline < NEVER // 2), None)

    def fire(self, timer: Timer) -> None:
        if not (owner := self.outer_ids(timer.owner)):
            self.page.release(timer)
            return
        self.page.advance_to(timer.deadline)
        if timer.kind == ALARM:
            self.page.rearm(timer)
            with suppress(ProcessLookupError):
                os.kill(owner[0], signal.SIGALRM)
        elif _libc.syscall(syscalls.TGKILL, *owner, WAKE_SIGNAL) < 0:
            self.page.release(timer)
