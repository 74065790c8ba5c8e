"""Each job's and run's state, with a heartbeat. A move is made only from a state that allows it."""

import os
import socket
import time
from contextlib import suppress

import psutil

from playtroupe.model.results.states import JOB, LIVE, RUN, State, leading_to
from playtroupe.store.store import Store

HEARTBEAT_SECONDS = 2.0
_SILENCE_SECONDS = 30
_THE_JOB = ""


def _host() -> str:
    """Containers may share a name and a folder, and not their process ids."""
    with suppress(OSError):
        return f"{socket.gethostname()}/{os.stat('/proc/self/ns/pid').st_ino}"  # noqa: PTH116
    return socket.gethostname()


def _process(pid: int) -> str:
    """An id is used again once its process has ended, so the start goes with it."""
    with suppress(psutil.Error):
        if (process := psutil.Process(pid)).status() != psutil.STATUS_ZOMBIE:
            return f"{pid} {process.create_time():.0f}"
    return ""


def _is_alive(host: str, process: str, beat_at: float) -> bool:
    pid = process.partition(" ")[0]
    if host == _host() and pid.isdecimal():
        return _process(int(pid)) == process
    return time.time() - beat_at < _SILENCE_SECONDS


class States:
    def __init__(self, store: Store) -> None:
        self._store = store

    def move(self, job: str, state: State, player: str = _THE_JOB) -> bool:
        """Returns whether the move was allowed. Of two processes that try the same one, only one succeeds."""
        sources = leading_to(RUN if player else JOB, state)
        row = (job, player, state, time.time(), _host(), _process(os.getpid()))
        if None in sources and self._store.write(
            ("INSERT OR IGNORE INTO states VALUES (?, ?, ?, ?, ?, ?)", row)
        ):
            return True
        allowed = ", ".join("?" * len(sources))
        update = f"UPDATE states SET state = ? WHERE job = ? AND player = ? AND state IN ({allowed})"
        return bool(self._store.write((update, (state, job, player, *sources))))

    def beat(self, job: str) -> None:
        self._store.write(("UPDATE states SET beat_at = ? WHERE job = ?", (time.time(), job)))

    def of_jobs(self) -> dict[str, State]:
        rows = self._store.read("SELECT job, state, host, process, beat_at FROM states WHERE player = ''")
        return {
            job: State.INTERRUPTED if state in LIVE and not _is_alive(*owner) else State(state)
            for job, state, *owner in rows
        }

    def of_runs(self, job: str) -> dict[str, State]:
        dead = self.of_jobs().get(job) not in LIVE
        rows = self._store.read("SELECT player, state FROM states WHERE job = ? AND player != ''", job)
        return {
            player: State.INTERRUPTED if dead and state in LIVE else State(state) for player, state in rows
        }

    def take_over(self, job: str) -> bool:
        """For the one job that resumes it."""
        if self.of_jobs().get(job) is State.INTERRUPTED:
            self.move(job, State.INTERRUPTED)
        return self.move(job, State.RESUMED)
