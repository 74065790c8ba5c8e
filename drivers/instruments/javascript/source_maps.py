"""Where each part of a bundle came from."""

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from functools import lru_cache

from playtroupe.model.code.source import position

_DIGITS = {
    each: n for n, each in enumerate("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/")
}
_WIDE = re.compile(r"[^\x00-\x7f]")


@lru_cache(maxsize=1 << 16)
def _numbers(segment: str) -> list[int]:
    numbers, value, shift = [], 0, 0
    for digit in map(_DIGITS.__getitem__, segment):
        value, shift = value | (digit & 31) << shift, shift + 5
        if digit < 32:
            numbers.append(-(value >> 1) if value & 1 else value >> 1)
            value = shift = 0
    return numbers


def _byte_columns(line: str) -> Callable[[int], int]:
    """A map counts columns in UTF-16."""
    columns, extra, pairs = [], [0], 0
    for found in _WIDE.finditer(line):
        units = 1 + (ord(found[0]) > 0xFFFF)
        columns.append(found.start() + pairs)
        extra.append(extra[-1] + len(found[0].encode(errors="replace")) - units)
        pairs += units - 1
    return lambda column: column + extra[bisect_left(columns, column)]


class SourceMap:
    def __init__(self, text: str, bundle: str, is_own: Callable[[str], bool]) -> None:
        """Raises ValueError."""
        try:
            data = json.loads(text.removeprefix(")]}'"))
            ignored = set(data.get("ignoreList") or data.get("x_google_ignoreList") or ())
            root = data.get("sourceRoot") or ""
            names = [f"{root.rstrip('/')}/{name}" if root else str(name) for name in data["sources"]]
            contents = dict(enumerate(data.get("sourcesContent") or ()))
            self.sources: dict[int, tuple[str, str | None]] = {
                number: (name, contents.get(number))
                for number, name in enumerate(names)
                if number not in ignored and is_own(name)
            }
            """The game's own, by number: each one's address and, if the map has it, its text."""
            self._segments = sorted(self._read(data["mappings"], bundle, data.get("names", [])))
        except (LookupError, TypeError, AttributeError) as error:
            raise ValueError(f"it has no {error}") from None
        self._offsets = [offset for offset, _, _ in self._segments]
        self._own = [offset for offset, where, _ in self._segments if where]

    def _read(self, mappings: str, bundle: str, names: list[str]) -> Iterator[tuple[int, int, str]]:
        start = source = line = name = 0
        for segments, row in zip(
            mappings.split(";") if self.sources else (), bundle.split("\n"), strict=False
        ):
            column, in_bytes = 0, _byte_columns(row)
            for numbers in map(_numbers, filter(None, segments.split(","))):
                column += numbers[0]
                if len(numbers) > 1:
                    source, line, name = source + numbers[1], line + numbers[2], name + sum(numbers[4:])
                own = len(numbers) > 1 and source in self.sources
                named = names[name] if own and len(numbers) > 4 else ""
                yield start + in_bytes(column), position(source, line + 1) if own else 0, named
            start += len(row.encode(errors="replace")) + 1

    def has_own_code(self, start: int, end: int) -> bool:
        return bisect_left(self._own, start) < bisect_left(self._own, end) or bool(self.at(start))

    def at(self, offset: int) -> int:
        """The position in `sources`, or 0."""
        before = bisect_right(self._offsets, offset)
        return self._segments[before - 1][1] if before else 0

    def first_in(self, start: int, end: int) -> int:
        """A keyword that a minifier has written may have no segment of its own."""
        index = bisect_left(self._offsets, start)
        inside = index < len(self._offsets) and self._offsets[index] < end
        return self._segments[index][1] if inside else self.at(start)

    def name_at(self, offset: int) -> str:
        index = bisect_left(self._offsets, offset)
        return self._segments[index][2] if self._offsets[index : index + 1] == [offset] else ""

    def lines(self) -> list[tuple[int, int]]:
        """Offsets with their positions, wherever that changes."""
        pairs = zip([(0, 0, ""), *self._segments], self._segments, strict=False)
        return [(now[0], now[1]) for before, now in pairs if now[1] != before[1]]
