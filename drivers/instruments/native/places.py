"""Reads typed values from a compiled game's memory. The types and the memory are both the game's, and untrusted."""

import math
import struct
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from playtroupe.drivers.instruments.layout import bits_in, rounded
from playtroupe.drivers.instruments.native.syntax import Unreadable

MOST_VALUES = 5000
TOO_LARGE = f"it has over {MOST_VALUES:,} parts; name only the fields that rules need"
_DEEPEST, _LONGEST_TEXT, _PAGE = 8, 1000, 4096
Shape = Mapping[str, Any]
"""As `shapes.py` makes them."""


class Place(NamedTuple):
    shape: Shape
    address: int
    bits: Sequence[int] = ()


class Places:
    """For one moment, since it keeps the pages that it has read. `read` takes an address and a size."""

    def __init__(self, types: Mapping[str, Shape], read: Callable[[int, int], bytes]) -> None:
        self._types, self._read = types, read
        self._pages: dict[int, bytes] = {}
        self._left = 0

    def _bytes(self, address: int, size: int) -> bytes:
        page, at = divmod(address, _PAGE)
        if page not in self._pages:
            try:
                self._pages[page] = self._read(page * _PAGE, _PAGE)
            except (OSError, OverflowError):
                self._pages[page] = b""
        if not (data := self._pages[page][at : at + size]):
            raise Unreadable("it follows a pointer that leads nowhere")
        return data if len(data) == size else data + self._bytes(address + len(data), size - len(data))

    def number(self, place: Place) -> float:
        """A pointer gives its address."""
        if place.shape["kind"] not in ("number", "pointer"):
            raise Unreadable("only numbers can be computed with")
        letter = place.shape.get("format", "Q")
        data = self._bytes(place.address, struct.calcsize(letter))
        if place.bits:
            return bits_in(data, letter, *place.bits)
        return rounded(struct.unpack(letter, data)[0], letter)

    def _size(self, shape: Shape) -> int:
        if shape["kind"] == "array":
            return int(math.prod(shape["lengths"]) * self._size(self._types[shape["item"]]))
        return int(shape["size"])

    def _run(self, place: Place) -> tuple[Shape, int, int | None] | None:
        """Of what holds items: their shape, the first one's address, and their number if that is known."""
        shape = place.shape
        if shape["kind"] == "pointer":
            if not (address := int(self.number(place))):
                raise Unreadable("it follows a null pointer")
            return self._types[shape["item"]], address, None
        if shape["kind"] == "array":
            length, *more = shape["lengths"]
            item = {**shape, "lengths": more} if more else self._types[shape["item"]]
            return item, place.address, length or None
        return self._run_of_a_container(place) if shape["kind"] == "record" else None

    def _run_of_a_container(self, place: Place) -> tuple[Shape, int, int | None] | None:
        """As libstdc++ lays them out."""
        name = place.shape["name"]
        if name.startswith("array<"):
            return self._run(self.field(place, "_M_elems"))
        if name.startswith("basic_string<"):
            first = self.field(self.field(place, "_M_dataplus"), "_M_p")
            length = int(self.number(self.field(place, "_M_string_length")))
            return self._types[first.shape["item"]], int(self.number(first)), length
        if name.startswith("vector<") and not name.startswith("vector<bool"):
            first, end = (
                self.field(self.field(place, "_M_impl"), each) for each in ("_M_start", "_M_finish")
            )
            item, address = self._types[first.shape["item"]], int(self.number(first))
            return item, address, (int(self.number(end)) - address) // self._size(item)
        return None

    def item(self, place: Place, index: int) -> Place:
        if not (run := self._run(place)):
            raise Unreadable("only an array or a pointer has items")
        item, address, length = run
        if item["kind"] == "unknown":
            raise Unreadable("the debug information does not say what it points to")
        if length is not None and not 0 <= index < length:
            raise Unreadable(f"there is no item {index} in an array of {length}")
        return Place(item, address + index * self._size(item))

    def items(self, place: Place) -> list[Place] | None:
        """None unless it is an array whose length is known."""
        run = None if place.shape["kind"] == "pointer" else self._run(place)
        if not run or run[2] is None:
            return None
        if run[2] > MOST_VALUES:
            raise Unreadable(TOO_LARGE)
        size = self._size(run[0])
        return [Place(run[0], run[1] + index * size) for index in range(run[2])]

    def field(self, place: Place, name: str) -> Place:
        if place.shape["kind"] == "pointer":
            place = self.item(place, 0)
        fields = place.shape.get("fields", ())
        for each, offset, key, bits in fields:
            if each == name:
                return Place(self._types[key], place.address + offset, bits)
        raise Unreadable(
            f"there is no field {name}; there are {', '.join(each[0] for each in fields) or 'none'}"
        )

    def text(self, place: Place) -> str | None:
        """None unless it is made of `char`."""
        if not (run := self._run(place)) or not run[0].get("is_char"):
            return None
        _, address, length = run
        data, most = b"", _LONGEST_TEXT if length is None else min(length, _LONGEST_TEXT)
        while len(data) < most and b"\0" not in data:
            at = address + len(data)
            data += self._bytes(at, min(most - len(data), _PAGE - at % _PAGE))
        return data.partition(b"\0")[0].decode(errors="replace")

    def plain(self, value: object) -> object:
        self._left = MOST_VALUES
        return self._plain(value, 0, True)

    def _plain(self, value: object, depth: int, follows: bool) -> object:
        """A pointer within a struct is not followed unasked: it may be dangling, or lead to the whole game."""
        self._left -= 1
        if self._left < 0:
            raise Unreadable(TOO_LARGE)
        if isinstance(value, list):
            return [self._plain(each, depth + 1, follows) for each in value]
        if not isinstance(value, Place):
            return value
        kind = value.shape["kind"]
        if kind == "number":
            number = self.number(value)
            return next((label for each, label in value.shape["labels"] if each == number), number)
        if depth > _DEEPEST or (kind == "pointer" and not self.number(value)):
            return None
        if kind == "pointer":
            return self._pointed_to(value, depth, follows)
        if (text := self.text(value)) is not None:
            return text
        if (items := self.items(value)) is not None:
            return self._plain(items, depth, follows)
        names = [each[0] for each in value.shape.get("fields", ())]
        if kind != "record" or any(name.startswith("_M_") for name in names):
            if not depth:
                raise Unreadable("its type cannot be read")
            return None
        return {name: self._plain(self.field(value, name), depth + 1, False) for name in names}

    def _pointed_to(self, pointer: Place, depth: int, follows: bool) -> object:
        try:
            if (text := self.text(pointer)) is not None:
                return text
            return self._plain(self.item(pointer, 0), depth, False) if follows else True
        except Unreadable:
            if follows:
                raise
            return True
