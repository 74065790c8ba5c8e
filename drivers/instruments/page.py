"""The driver's side of the file that the agents in a game write their signals to.

    header | a budget for each comparison | a counter for each probe | the log | the variables | cheats

It is read and written, not mapped: a game that truncated the file would kill us with SIGBUS. Nothing in it
is trusted. The agents in `python/agent`, `node/agent` and `native/agent` mirror this layout.
"""

import json
import os
import struct
from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path
from typing import Any

from playtroupe.model.actions import Cheat
from playtroupe.model.code.signals import COUNT_BITS

HEADER_BYTES, LOG_BYTES, VARIABLES_BYTES = 512, 1 << 17, 1 << 17
RECORD, FIELD = "\x1e", "\x1f"

# The driver's: the log's length, the step, the mode, the most variables, three offsets, and the input.
_OURS = struct.Struct("=8I256s")
# The agent's: the state of the survey, and the variables' serial number and length, and the stamp of a plan's state.
_THEIRS, _THEIRS_AT = struct.Struct("=4I"), _OURS.size
# The driver gives the length of its cheats, and the agent clears it once it has carried them out.
_CHEATS_LENGTH_AT, _CHEATS_BYTES = _THEIRS_AT + _THEIRS.size, 1 << 14
# Comparisons that have nothing to do with the input are looked at this often in a step.
_BUDGET = b"\2"
_GROUP, _BLOCK = 8192, 256
_MOST_REMEMBERED, _MOST_CHEATS = 20_000, 100
_LARGEST_SURVEY = 512 << 20


class Mode(IntEnum):
    PLAY, SURVEY, EXPLAIN = range(3)


class Survey(IntEnum):
    NOT_BEGUN, BEGUN, ENDED = range(3)
    PREPARING = 3
    """npm or a compiler runs first, so the game may take all of its time to start."""


def hit_of(probe: int, count: int) -> int:
    return probe << COUNT_BITS | (count - 1 if count < 4 else min(count.bit_length(), 6) + (count >= 128))


class Page:
    def __init__(
        self, path: Path, mode: Mode, probes: int = 0, sites: int = 0, most_variables: int = 0
    ) -> None:
        self._budgets = _BUDGET * sites
        self._counters_at = HEADER_BYTES + -(-sites // _BLOCK) * _BLOCK
        self._log_at = self._counters_at + -(-4 * probes // _BLOCK) * _BLOCK
        self._fixed = (mode, most_variables, self._counters_at, self._log_at, self._log_at + LOG_BYTES)
        self._size = self._log_at + LOG_BYTES + VARIABLES_BYTES + _CHEATS_BYTES
        self._probes = probes
        self._file = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        self._patterns: dict[tuple[int, int], tuple[int, ...]] = {}
        self.reset()

    def reset(self) -> None:
        """Before each episode."""
        os.ftruncate(self._file, 0)
        os.ftruncate(self._file, self._size)
        self._counters = bytes(self._log_at - self._counters_at)
        self._step = self._serial = self._log_length = self._stamp = 0
        self._variables_at = (0, 0)
        self.begin_step("")

    def saved(self) -> tuple[object, ...]:
        """Between steps."""
        variables = os.pread(self._file, self._variables_at[1], self._log_at + LOG_BYTES)
        return os.pread(self._file, self._log_at, 0), variables, self._counters, self._step, self._serial

    def put_back(self, saved: Any) -> None:
        head, variables, self._counters, self._step, self._serial = saved
        os.pwrite(self._file, head, 0)
        os.pwrite(self._file, variables, self._log_at + LOG_BYTES)

    def close(self) -> None:
        os.close(self._file)

    def begin_step(self, typed: str) -> None:
        self._step += 1
        text = typed.encode(errors="replace") if len(typed) <= 64 else b""
        os.pwrite(self._file, _OURS.pack(0, self._step, *self._fixed, len(text), text), 0)
        if self._budgets:
            os.pwrite(self._file, self._budgets, HEADER_BYTES)

    def put_cheats(self, cheats: Sequence[Cheat]) -> None:
        """For the next step. Only the latest fit, if a script makes hundreds in a row."""
        text = json.dumps([[each.name, each.value] for each in cheats[-_MOST_CHEATS:]]).encode()
        os.pwrite(self._file, text, self._size - _CHEATS_BYTES)
        os.pwrite(self._file, struct.pack("=I", len(text)), _CHEATS_LENGTH_AT)

    def begin_burst(self) -> None:
        """Until the next step, the agents only count probes."""
        mode, _, *offsets = self._fixed
        os.pwrite(self._file, _OURS.pack(0, self._step, mode, 0, *offsets, 0, b""), 0)
        os.pwrite(self._file, bytes(len(self._budgets)), HEADER_BYTES)

    def read_header(self) -> int:
        """Returns the state of the survey."""
        header = os.pread(self._file, HEADER_BYTES, 0).ljust(HEADER_BYTES, b"\0")
        self._log_length = min(int.from_bytes(header[:4], "little"), LOG_BYTES)
        survey, serial, length, self._stamp = _THEIRS.unpack_from(header, _THEIRS_AT)
        self._variables_at = (serial, min(length, VARIABLES_BYTES))
        return int(survey)

    def hits(self) -> tuple[int, ...]:
        """Since the last call. Counters are never cleared, so a game that is still running loses no hit."""
        before = self._counters
        now = self._counters = os.pread(self._file, len(before), self._counters_at).ljust(len(before), b"\0")
        found: tuple[int, ...] = ()
        for group in range(0, len(now), _GROUP):
            if now[group : group + _GROUP] == before[group : group + _GROUP]:
                continue
            for at in range(group, min(group + _GROUP, len(now)), _BLOCK):
                if (new := now[at : at + _BLOCK]) != (old := before[at : at + _BLOCK]):
                    # One subtraction takes all of a block's differences, and most steps repeat a few patterns.
                    key = (at, int.from_bytes(new, "little") - int.from_bytes(old, "little"))
                    found += self._patterns.get(key) or self._read_pattern(key)
        return found

    def has_run_since_state(self) -> bool:
        """After `hits`. An agent that cannot know when the game will wait stamps the state with the counters' sum."""
        return bool(self._stamp) and self._stamp != sum(memoryview(self._counters).cast("I")) % 2**31 + 1

    def _read_pattern(self, key: tuple[int, int]) -> tuple[int, ...]:
        if len(self._patterns) > _MOST_REMEMBERED:
            self._patterns.clear()
        counts = memoryview(max(0, key[1]).to_bytes(_BLOCK, "little")).cast("I")
        hits = self._patterns[key] = tuple(
            hit_of(probe, count)
            for probe, count in enumerate(counts, key[0] // 4)
            if count and probe < self._probes
        )
        return hits

    def log(self) -> list[str]:
        if not self._log_length:
            return []
        return (
            os.pread(self._file, self._log_length, self._log_at).decode(errors="replace").split(RECORD)[:-1]
        )

    def variables(self) -> list[str] | None:
        """None if they have not been written again."""
        serial, length = self._variables_at
        if serial == self._serial:
            return None
        self._serial = serial
        return os.pread(self._file, length, self._log_at + LOG_BYTES).decode(errors="replace").split(RECORD)

    def survey(self) -> bytes:
        """What an agent has appended to the file."""
        length = min(os.fstat(self._file).st_size - self._size, _LARGEST_SURVEY)
        return os.pread(self._file, max(0, length), self._size)
