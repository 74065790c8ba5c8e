"""The driver's side of `parking.c`: whether a game can be parked, and the copies that a parked one makes."""

import os
import re
import select
import signal
import time
from contextlib import suppress
from functools import cache

from playtroupe.drivers.process import lineage
from playtroupe.drivers.process.preload.shared_page import WAKE_SIGNAL, SharedPage

_MOST_FILES = 32
_HARMLESS_DEVICES = (
    "/dev/pts/",
    "/dev/tty",
    "/dev/console",
    "/dev/null",
    "/dev/zero",
    "/dev/urandom",
    "/dev/random",
)
_SHARED_MEMORY = re.compile(rb" rw.s (?!.* /run/playtroupe)")
_SIGNALS = re.compile(rb"SigBlk:\s(\w+).*SigCgt:\s(\w+)", re.DOTALL)
_OWN_MEMORY = re.compile(rb"Private_Dirty:\s+(\d+)")
_SECONDS_TO_COPY = 5


class Lost(Exception):
    """A parked process has gone, or does not answer."""


@cache
def has_pidfds() -> bool:
    """Linux has them from 5.3."""
    with suppress(OSError, AttributeError):
        os.close(os.pidfd_open(os.getpid()))
        return True
    return False


def _shares_a_file(pid: int) -> bool:
    """Copies would share a pipe, a socket or a lock, and could not each have it as it was."""
    for number in os.listdir(f"/proc/{pid}/fd"):  # noqa: PTH208
        target = os.readlink(f"/proc/{pid}/fd/{number}")  # noqa: PTH115
        if int(number) >= _MOST_FILES:
            return True
        if target.startswith((*_HARMLESS_DEVICES, "/run/playtroupe")):
            continue
        plain = (
            target.startswith("/") and not target.startswith("/dev/") and not target.endswith(" (deleted)")
        )
        if not plain or b"lock:" in lineage.read_proc(f"/proc/{pid}/fdinfo/{number}"):
            return True
    return False


def can_be_parked(pid: int) -> bool:
    """For a process of one thread, with no children, that waits for input."""
    signals = _SIGNALS.search(lineage.read_proc(f"/proc/{pid}/status"))
    if not signals or not (int(signals[2], 16) & ~int(signals[1], 16)) >> (WAKE_SIGNAL - 1) & 1:
        return False
    with suppress(OSError), open(f"/proc/{pid}/maps", "rb", buffering=0) as maps:  # noqa: PTH123
        return not (_shares_a_file(pid) or _SHARED_MEMORY.search(maps.read()))
    return False


def own_bytes(pid: int) -> int:
    """The memory that it shares with no other process, which is what parking it costs."""
    found = _OWN_MEMORY.search(lineage.read_proc(f"/proc/{pid}/smaps_rollup"))
    return int(found[1]) << 10 if found else lineage.resident_bytes(pid)


class Copy:
    """A process of the game, held by a descriptor so that no other can take its id. It plays, or is parked."""

    def __init__(self, pid: int, page: SharedPage) -> None:
        self.pid, self.file, self._page = pid, os.pidfd_open(pid), page

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError):
            signal.pidfd_send_signal(self.file, number)

    def has_ended(self, seconds: float = 0) -> bool:
        return bool(select.select([self.file], (), (), seconds)[0])

    def exit_status(self) -> int | None:
        """None until its parent has told."""
        status = self._page.copy()[1]
        return None if status is None else os.waitstatus_to_exitcode(status)

    def wake(self, page: SharedPage) -> "Copy":
        """Returns the copy that it makes. If it is playing, the page must ask it to park."""
        self._signal(WAKE_SIGNAL)
        deadline, pause = time.monotonic() + _SECONDS_TO_COPY, 0.00005
        while not (made := page.copy()[0]):
            if self.has_ended(pause := min(pause * 1.2, 0.01)) or time.monotonic() > deadline:
                raise Lost
        for child in lineage.read_proc(f"/proc/{self.pid}/task/{self.pid}/children").split()[::-1]:
            if lineage.inner_id(f"/proc/{int(child)}") == made:
                return Copy(int(child), page)
        raise Lost

    def kill(self) -> None:
        self._signal(signal.SIGKILL)

    def close(self) -> None:
        os.close(self.file)
