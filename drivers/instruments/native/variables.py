"""Reads a compiled game's globals from its memory, and names those that a step changed."""

import os
import struct
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from playtroupe.drivers.instruments.layout import Layout, Variable
from playtroupe.drivers.instruments.native.process_memory import ProcessMemory
from playtroupe.drivers.process import lineage
from playtroupe.model.expressions import Value

_WIDEST_GAP = 16384
"""Reading this many bytes costs about as much as a second read."""
_GROUP = 12
"""Neighbours are compared together first, since few variables change in a step."""
_AT_ENTRY = 9


class _Span:
    """Variables that lie near enough to each other to be read at once."""

    def __init__(self, variables: list[Variable]) -> None:
        self.start = start = variables[0].address
        placed = [(slice(each.address - start, each.address - start + each.size), each) for each in variables]
        groups = (placed[at : at + _GROUP] for at in range(0, len(placed), _GROUP))
        self._groups = [(slice(each[0][0].start, max(at.stop for at, _ in each)), each) for each in groups]
        self.size = max(at.stop for at, _ in placed)

    def changes(self, before: bytes, now: bytes) -> Iterator[tuple[str, Value | None]]:
        for whole, group in self._groups if before != now else ():
            if before[whole] != now[whole]:
                for at, variable in group:
                    if before[at] != now[at]:
                        yield variable.name, variable.value(now[at])


def _spans(variables: Iterable[Variable]) -> list[_Span]:
    runs: list[list[Variable]] = []
    for each in variables:
        if not runs or each.address - runs[-1][-1].address > _WIDEST_GAP:
            runs.append([])
        runs[-1].append(each)
    return [_Span(run) for run in runs]


class Reading(NamedTuple):
    data: tuple[bytes, ...] = ()
    values: Mapping[str, Value] = {}


class Globals:
    """One serves all of a driver's episodes. `shown` gives what may be shown of a variable's value."""

    def __init__(
        self, layout: Layout, process: ProcessMemory, shown: Callable[[str, Value], Value | None]
    ) -> None:
        self._layout, self._process, self._shown = layout, process, shown
        self._spans = _spans(layout.variables)
        self._words = {
            at & ~3 for each in layout.variables for at in range(each.address, each.address + each.size)
        }
        self._pid = self._base = 0
        self._opening = Reading()
        """The first of an earlier episode. Most of it holds for the next."""
        self.latest = Reading()

    def put_back(self, reading: Reading) -> None:
        self._pid, self.latest = 0, reading

    def has_a_name(self, word: int) -> bool:
        return word - self._base in self._words

    def read(self, pid: int) -> tuple[str, ...]:
        """Brings `latest` up to date, and returns the names that changed: at an episode's start, all of them."""
        if not (self._spans and (data := self._data(pid))) or data == self.latest.data:
            return ()
        before = self.latest if self.latest.data else self._opening
        values, changed = dict(before.values), []
        for span, old, new in zip_longest(self._spans, before.data, data):
            for name, held in span.changes(old or b"", new):
                if held is None or (value := self._shown(name, held)) is None:
                    values.pop(name, None)
                elif value != values.get(name):
                    values[name] = value
                    changed.append(name)
        is_first, self.latest = not self.latest.data, Reading(data, values)
        if is_first:
            self._opening = self.latest
        return tuple(values if is_first else changed)

    def write(self, pid: int, name: str, value: Value) -> bool:
        """Whether there is such a variable, and the value fits it."""
        variable = next((each for each in self._layout.variables if each.name == name), None)
        if not variable or variable.bits or (base := self.base_of(pid)) is None:
            return False
        numbers = {label: number for number, label in variable.labels.items()}
        try:
            data = struct.pack(variable.format, numbers.get(str(value), value))
            with Path(f"/proc/{pid}/mem").open("r+b", buffering=0) as memory:
                os.pwrite(memory.fileno(), data, base + variable.address)
        except (OSError, struct.error):
            return False
        return True

    def base_of(self, pid: int) -> int | None:
        """What the program's addresses count from. None if the process runs another."""
        with suppress(OSError):
            if pid == self._pid or self._find_base(pid):
                return self._base
        return None

    def _data(self, pid: int) -> tuple[bytes, ...]:
        """Empty while another program, such as a pager, has the player."""
        if self.base_of(pid) is None:
            return ()
        try:
            data = tuple(self._process.read(pid, self._base + each.start, each.size) for each in self._spans)
        except OSError:
            data = ()
        if [len(each) for each in data] == [each.size for each in self._spans]:
            return data
        self._pid = 0
        return ()

    def _find_base(self, pid: int) -> bool:
        if Path(f"/proc/{pid}/exe").stat().st_size != self._layout.size:
            return False
        auxiliary = lineage.read_proc(f"/proc/{pid}/auxv")
        if entry := dict(struct.iter_unpack("=QQ", auxiliary)).get(_AT_ENTRY):
            self._pid, self._base = pid, entry - self._layout.entry
        return bool(entry)
