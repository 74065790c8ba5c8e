"""Reads a line of /proc/PID/syscall: what a blocked thread is waiting for."""

import os
import platform
import struct
from enum import Enum
from functools import cache

from playtroupe.drivers.process import lineage

# name: (x86-64, the generic table of arm64 and riscv64)
_NUMBERS = {
    "read": (0, 63),
    "readv": (19, 65),
    "poll": (7, None),
    "ppoll": (271, 73),
    "select": (23, None),
    "pselect": (270, 72),
    "epoll_wait": (232, None),
    "epoll_pwait": (281, 22),
    "epoll_pwait2": (441, 441),
    "nanosleep": (35, 101),
    "clock_nanosleep": (230, 115),
    "restart": (219, 128),
    "futex": (202, 98),
    "tgkill": (234, 131),
}
_COLUMN = {"x86_64": 0, "aarch64": 1, "riscv64": 1}.get(platform.machine())
SUPPORTED = _COLUMN is not None
TGKILL = _NUMBERS["tgkill"][_COLUMN or 0]
_NAMES = {str(numbers[_COLUMN or 0]).encode(): name for name, numbers in _NUMBERS.items()}

# Which argument holds the timeout, and whether it is in milliseconds or points at a struct.
_MILLISECONDS = {"poll": 3, "epoll_wait": 4, "epoll_pwait": 4}
_STRUCTS = {"ppoll": (3, 1e-9), "select": (5, 1e-6), "pselect": (5, 1e-9), "epoll_pwait2": (4, 1e-9)}
_COUNT_OF_FILES = {"poll": 2, "ppoll": 2, "select": 1, "pselect": 1}
_SHORT_WAIT_SECONDS = 0.05
_TERMINALS = ("/dev/pts/", "/dev/tty", "/dev/console")


class Waiting(Enum):
    NOT = "running"
    GONE = "gone"
    KEYBOARD = "reading the terminal"
    FILES = "on files, for ever"
    FILES_TIMED = "on files, for a while"
    FILES_BRIEFLY = "on files, for a moment"
    NAP = "sleeping"
    TIMED = "on something else, for a while"
    OTHER = "on something else"


def _timeout(name: str, fields: list[bytes], task: str) -> float | None:
    if name in _MILLISECONDS:
        milliseconds = int(fields[_MILLISECONDS[name]], 16) & 0xFFFFFFFF
        return None if milliseconds >> 31 else milliseconds / 1000
    argument, unit = _STRUCTS[name]
    if not (address := int(fields[argument], 16)):
        return None
    try:
        memory = os.open(f"{task}/mem", os.O_RDONLY)
        try:
            seconds, fraction = struct.unpack("qq", os.pread(memory, 16, address))
        finally:
            os.close(memory)
    except (OSError, struct.error, OverflowError):
        return float("inf")
    return float(seconds + fraction * unit)


def waiting(line: bytes, task: str, virtual_time: bool) -> Waiting:
    """Under virtual time, the timeouts of waits on files are ours and are not looked at."""
    fields = line.split(b" ", 7)
    name = _NAMES.get(fields[0])
    if name in ("read", "readv"):
        try:
            if os.readlink(f"{task}/fd/{int(fields[1], 16)}").startswith(_TERMINALS):  # noqa: PTH115
                return Waiting.KEYBOARD
        except OSError:
            return Waiting.NOT
    elif name in _MILLISECONDS or name in _STRUCTS:
        if virtual_time:
            return Waiting.FILES
        timeout = _timeout(name, fields, task)
        if name in _COUNT_OF_FILES and not int(fields[_COUNT_OF_FILES[name]], 16):
            return Waiting.OTHER if timeout is None else Waiting.NAP
        if timeout is None:
            return Waiting.FILES
        return Waiting.FILES_BRIEFLY if timeout <= _SHORT_WAIT_SECONDS else Waiting.FILES_TIMED
    elif name in ("nanosleep", "clock_nanosleep"):
        return Waiting.NAP
    elif name == "restart":
        return Waiting.FILES_TIMED
    elif name == "futex":
        return Waiting.TIMED if fields[4] != b"0x0" and not virtual_time else Waiting.OTHER
    # With no line to go by, as for a setgid game, it may be waiting for anything.
    return Waiting.OTHER if line else Waiting.FILES_TIMED


@cache
def can_be_watched() -> bool:
    """Whether /proc says what each thread is waiting for."""
    counts = lineage.read_proc("/proc/self/schedstat").split()
    return SUPPORTED and bool(counts and int(counts[2]) and lineage.read_proc("/proc/self/syscall"))
