"""Finds the words of a program's memory that a step changed. It needs no debug information."""

import os
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from playtroupe.drivers.instruments.native.process_memory import ProcessMemory
from playtroupe.drivers.process import lineage

PAGE_BYTES = 4096
_WRITABLE = re.compile(rb"^(\w+)-(\w+) rw-p \w+ \S+ \d+ *(.*)$", re.MULTILINE)
_TEXT = re.compile(rb"[ -~\r\n]+")
_MOST_PAGES, _MOST_BUSY_PAGES, _STEPS_BETWEEN_SURVEYS = 256, 32, 50
# A step that changes more of a page than this has filled a buffer or drawn a screen.
_MOST_WORDS_OF_A_PAGE = 24
# A flag or a thing's place changes with a few replies. A parser's workspace or a turn counter changes with any.
_MOST_REPLIES = 5
_FIRST_SURVEYS, _VALUES = 12, 251
_LEAST_MAPPED_BY_MALLOC = 128 << 10
_BLOCK = 256
_BLOCKS = [slice(at, at + _BLOCK) for at in range(0, PAGE_BYTES, _BLOCK)]
_WHOLE_BLOCK = (1 << 8 * _BLOCK) - 1
Pages = dict[int, bytes]


def _regions(pid: int, with_heap: bool) -> list[range]:
    """The program's own data first. Memory with no name counts unless it is a library's or the loader's."""
    regions, end_of_a_file = [], 0
    program, last_name = os.fsencode(os.readlink(f"/proc/{pid}/exe")), b""  # noqa: PTH115
    for first, last, name in _WRITABLE.findall(lineage.read_proc(f"/proc/{pid}/maps")):
        start, end = int(first, 16), int(last, 16)
        owner = last_name if not name and start == end_of_a_file else name
        is_heap = owner == b"[heap]" or (not owner and end - start >= _LEAST_MAPPED_BY_MALLOC)
        if owner == program or (with_heap and is_heap):
            regions.append(range(start, end, PAGE_BYTES))
        last_name, end_of_a_file = name, end
    return regions


class Memory:
    """One serves all of a driver's episodes: it learns which pages ever change, and which words always do."""

    def __init__(self, process: ProcessMemory, has_a_name: Callable[[int], bool]) -> None:
        self._process, self._has_a_name = process, has_a_name
        self._busy: dict[int, list[int]] = {}
        """For each page that has changed, a mask of the words that still count in each of its blocks."""
        self._runs: list[range] = []
        self._replies: dict[int, set[int]] = defaultdict(set)
        self._steps = 0
        self.pages: Pages = {}
        """As they were last read in this episode."""

    def changes(self, pid: int, with_heap: bool, reply: int) -> tuple[tuple[str, int], ...]:
        """Each word as `@` and its address, with a hash that is too small to give its value away."""
        self._steps += 1
        is_a_survey = self._steps < _FIRST_SURVEYS or not self._steps % _STEPS_BETWEEN_SURVEYS
        changed: list[tuple[str, int]] = []
        with suppress(OSError):
            room = _MOST_PAGES
            for run in _regions(pid, with_heap) if is_a_survey else self._runs:
                pages, room = run[:room], max(0, room - len(run))
                data = self._process.read(pid, run.start, len(pages) * PAGE_BYTES)
                for address in pages[: len(data) // PAGE_BYTES]:
                    now = data[address - run.start : address - run.start + PAGE_BYTES]
                    if (before := self.pages.get(address)) != now:
                        self.pages[address] = now
                        if before:
                            changed += self._words(address, before, now, reply)
        return tuple(changed)

    def _words(self, page: int, before: bytes, now: bytes, reply: int) -> list[tuple[str, int]]:
        if page not in self._busy:
            self._watch(page)  # It may have changed many steps ago.
            return []
        words, masks = [], self._busy[page]
        for number, block in enumerate(_BLOCKS):
            if (old := before[block]) == (new := now[block]):
                continue
            different = (int.from_bytes(old, "little") ^ int.from_bytes(new, "little")) & masks[number]
            while different:
                at = (different.bit_length() - 1) // 32 * 4
                different &= (1 << 8 * at) - 1
                address, word = page + block.start + at, new[at : at + 4]
                self._replies[address].add(reply)
                is_text = _TEXT.fullmatch(word) or _TEXT.fullmatch(old, at, at + 4)
                if is_text or self._has_a_name(address) or len(self._replies[address]) > _MOST_REPLIES:
                    masks[number] &= ~(0xFFFFFFFF << 8 * at)
                else:
                    words.append((f"@{address:x}", int.from_bytes(word, "little") % _VALUES))
        return words if len(words) <= _MOST_WORDS_OF_A_PAGE else []

    def _watch(self, page: int) -> None:
        if len(self._busy) < _MOST_BUSY_PAGES:
            self._busy[page], self._runs = [_WHOLE_BLOCK] * len(_BLOCKS), []
            for address in sorted(self._busy):
                start = self._runs.pop().start if self._runs and self._runs[-1].stop == address else address
                self._runs.append(range(start, address + PAGE_BYTES, PAGE_BYTES))
