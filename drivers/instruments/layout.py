"""Where a compiled program's variables lie in its memory, and what their bytes mean."""

import struct
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from playtroupe.model.code.signals import Root, Scopes
from playtroupe.model.expressions import Value

_MOST_VARIABLES, _LARGEST = 3000, 1e18


def bits_in(data: bytes, letter: str, first: int, width: int) -> int:
    number = int.from_bytes(data, "little") >> first & (1 << width) - 1
    if letter.islower() and number >> width - 1:
        number -= 1 << width
    return bool(number) if letter == "?" else number


def rounded(number: float, letter: str) -> float:
    """Or else the `float` 0.1 would be more than a rule's 0.1."""
    return float(f"{number:.7g}") if letter == "f" else number


class Variable(NamedTuple):
    address: int
    size: int
    name: str
    format: str
    bits: tuple[int, ...]
    labels: Mapping[int, str]

    def value(self, data: bytes) -> Value | None:
        """An array is one text, as a Python game's list is. None stands for infinity or NaN."""
        if self.bits:
            number = bits_in(data, self.format, *self.bits)
            return number if self.format == "?" else self._plain(number)
        numbers = struct.unpack(self.format, data)
        if self.format[0].isdecimal():
            return f"[{', '.join(str(self._plain(each)) for each in numbers)}]"
        return self._plain(numbers[0])

    def _plain(self, number: float) -> Value | None:
        if not -_LARGEST < number < _LARGEST:
            return None
        if isinstance(number, int):
            return self.labels.get(number, number)
        return rounded(number, self.format[-1])


class Layout(NamedTuple):
    """A program's variables, with the file size and entry point that it is known by."""

    variables: tuple[Variable, ...] = ()
    scopes: Scopes = Scopes()
    size: int = 0
    entry: int = 0


def layout_of(declared: Iterable[Any], size: int, entry: int) -> Layout:
    """From `Declared` rows. Of two statics with one name, the second is listed as `file:name`."""
    roots: dict[str, Root] = {}
    variables: dict[str, Variable] = {}
    for scope, name, fields in declared:
        root = Root(scope.lower(), name.lower(), 0)
        listed = f"{root.scope}:{root.name}" if root.name in roots else root.name
        if listed in roots or roots.get(root.name) == root:
            continue
        roots[listed] = root
        for path, address, letters, bits, labels in fields:
            whole = listed + path.lower()
            variables[whole] = Variable(
                address, struct.calcsize(letters), whole, letters, tuple(bits), dict(labels)
            )
    kept = sorted(variables.values(), key=lambda each: each.name.count("."))[:_MOST_VARIABLES]
    return Layout(tuple(sorted(kept)), Scopes(roots), size, entry)
