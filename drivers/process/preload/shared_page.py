"""The driver's side of the page that `shared_page.h` lays out.

It is read and written, not mapped: a game that truncated the file would kill us with SIGBUS.
"""

import hashlib
import os
import struct
import time
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from playtroupe.drivers.process.signals import signal_name
from playtroupe.model.observation import Fault

WAKE_SIGNAL = 61
MILLISECOND, SECOND = 10**6, 10**9
NEVER = 2**63 - 1
SLEEP, INPUT, ALARM = range(3)

_FIRST_DATE = 1_767_225_600  # 2026-01-01
_DATES = 365 * 86_400

_HEADER = struct.Struct("=qQqqbbhiii")
_SETUP_SIZE, _SEED_WAIT_AT, _SEED_IS_AWAITED = 36, 33, b"\2"
_FAULT = struct.Struct("=iiii")
_FRAME = struct.Struct("=56sQ")
_TIMER = struct.Struct("=qqii")
_NUMBER = struct.Struct("=q")
_STATUS = struct.Struct("=36xiiii")
_FRAMES, _TIMERS = 24, 96
_TIMERS_AT = _HEADER.size + _FAULT.size + _FRAMES * _FRAME.size
_READ_SIZE = _TIMERS_AT + _TIMERS * _TIMER.size
_FILE_SIZE = 8192
# Whether the game is asked to park, the copy that plays, and how a copy ended: its status, then its id.
_PARKING, _PARKING_AT = struct.Struct("=ii4xii"), _READ_SIZE + 4 + 256 * 8 + 64 * 4
MOST_THREADS_TO_SKIP = 8
_LEAVE, _LEAVE_AT = struct.Struct(f"=qii{MOST_THREADS_TO_SKIP}i"), _PARKING_AT + _PARKING.size


class Timer(NamedTuple):
    deadline: int
    owner: int
    kind: int
    interval: int
    slot: int


def _header(seed: int, virtual_time: bool, seeds_v8: bool, waits_for_a_seed: bool) -> bytes:
    bits = hashlib.sha256(str(seed).encode()).digest()
    key, date = int.from_bytes(bits[:8]), int.from_bytes(bits[8:16])
    # A whole millisecond, so that the microseconds a game spends reading the clock rarely carry over.
    epoch = _FIRST_DATE * SECOND + date % (_DATES * 1000) * MILLISECOND
    return _HEADER.pack(0, key, epoch, time.monotonic_ns(), virtual_time, waits_for_a_seed, seeds_v8, 0, 0, 0)


def with_seed(saved: bytes, seed: int) -> bytes:
    """The page of a game that waits for its seed, as it would stand had it been started with this one."""
    return _header(seed, True, False, False)[:_SETUP_SIZE] + saved[_SETUP_SIZE:]


class SharedPage:
    def __init__(
        self,
        path: Path,
        seed: int,
        virtual_time: bool,
        seeds_v8: bool = False,
        waits_for_a_seed: bool = False,
    ) -> None:
        self._file = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        self._bytes = _header(seed, virtual_time, seeds_v8, waits_for_a_seed).ljust(_FILE_SIZE, b"\0")
        os.pwrite(self._file, self._bytes, 0)
        self.now = 0

    @property
    def awaits_its_seed(self) -> bool:
        return os.pread(self._file, 1, _SEED_WAIT_AT) == _SEED_IS_AWAITED

    def close(self) -> None:
        os.close(self._file)

    def saved(self) -> bytes:
        return os.pread(self._file, _PARKING_AT, 0)

    def put_back(self, saved: bytes) -> None:
        self._bytes, self.now = saved, _NUMBER.unpack_from(saved)[0]
        os.pwrite(self._file, saved + bytes(_PARKING.size + _LEAVE.size), 0)

    def ask_to_park(self) -> None:
        os.pwrite(self._file, _PARKING.pack(1, 0, 0, 0), _PARKING_AT)

    def copy(self) -> tuple[int, int | None]:
        """The playing copy's own id, or 0 until there is one, and its wait status if it has ended."""
        _, copy, status, ended = _PARKING.unpack(
            os.pread(self._file, _PARKING.size, _PARKING_AT).ljust(_PARKING.size, b"\0")
        )
        return copy, status if ended == copy > 0 else None

    @property
    def can_be_copied(self) -> bool:
        """A fork would lose a kernel timer."""
        return not (self.has_real_timers or any(os.pread(self._file, 4, _PARKING_AT + 8)))

    @property
    def is_stepping(self) -> bool:
        return any(os.pread(self._file, 4, _LEAVE_AT + _LEAVE.size))

    @property
    def player_waits(self) -> bool:
        return any(os.pread(self._file, 4, _LEAVE_AT + _LEAVE.size + 4))

    def catch_up(self) -> None:
        """As `refresh`, for a game that also moves the clock itself."""
        self.refresh()
        self.now = _NUMBER.unpack_from(self._bytes)[0]

    def refresh(self) -> None:
        self._bytes = os.pread(self._file, _READ_SIZE, 0).ljust(_READ_SIZE, b"\0")

    def advance_to(self, time: int) -> None:
        if time > self.now:
            self.now = time
            os.pwrite(self._file, _NUMBER.pack(time), 0)

    def let_skip(self, sleeps: int, until: int, of_any_kind: bool, threads: Collection[int] = ()) -> None:
        """The thread that is woken next may then move the clock itself, over so many sleeps that end by that time.

        `threads` are all of the game's, by the ids that it knows. They have to be at rest, and in one process.
        """
        slots = (*threads, *(MOST_THREADS_TO_SKIP - len(threads)) * (0,))
        os.pwrite(self._file, _LEAVE.pack(until, sleeps, of_any_kind, *slots), _LEAVE_AT)

    def end_skipping(self, sleeps: int, until: int) -> int:
        """Takes over the game's clock, and returns how many of the sleeps it skipped."""
        left = _LEAVE.unpack(os.pread(self._file, _LEAVE.size, _LEAVE_AT).ljust(_LEAVE.size, b"\0"))[1]
        self.let_skip(0, 0, False)
        theirs = _NUMBER.unpack(os.pread(self._file, _NUMBER.size, 0).ljust(_NUMBER.size, b"\0"))[0]
        self.now = max(self.now, min(theirs, until))
        return int(min(max(sleeps - left, 0), sleeps))

    def timers(self) -> list[Timer]:
        """The waits and alarms at the last refresh, the nearest first."""
        used = max(0, min(_STATUS.unpack_from(self._bytes)[0], _TIMERS))
        slots = _TIMER.iter_unpack(self._bytes[_TIMERS_AT : _TIMERS_AT + used * _TIMER.size])
        timers = [
            Timer(deadline, owner, kind, interval, slot)
            for slot, (deadline, interval, owner, kind) in enumerate(slots)
            if owner and deadline
        ]
        timers.sort()
        return timers

    def rearm(self, alarm: Timer) -> None:
        deadline = min(self.now + alarm.interval, NEVER) if alarm.interval > 0 else 0
        os.pwrite(self._file, _NUMBER.pack(deadline), _TIMERS_AT + alarm.slot * _TIMER.size)

    def release(self, timer: Timer) -> None:
        """Frees the slot of a thread that is gone."""
        os.pwrite(self._file, bytes(_TIMER.size), _TIMERS_AT + timer.slot * _TIMER.size)

    @property
    def chosen_exit_code(self) -> int:
        return int(_STATUS.unpack_from(self._bytes)[1])

    @property
    def has_real_timers(self) -> bool:
        return bool(_STATUS.unpack_from(self._bytes)[2])

    def take_fault(self) -> Fault | None:
        number, fatal, sent, count = _FAULT.unpack_from(self._bytes, _HEADER.size)
        if not number:
            return None
        os.pwrite(self._file, bytes(_FAULT.size), _HEADER.size)
        start = _HEADER.size + _FAULT.size
        places = _FRAME.iter_unpack(self._bytes[start : start + max(0, min(count, _FRAMES)) * _FRAME.size])
        frames = (f"{name.partition(bytes(1))[0].decode(errors='replace')}+{at:#x}" for name, at in places)
        return Fault(signal_name(number), bool(fatal), bool(sent), tuple(frames))
