"""The whole types of the globals that a plan's `STATE` names, from the debug information."""

from collections.abc import Collection, Iterator
from typing import Any

from playtroupe.drivers.instruments.native.declarations import (
    Unit,
    bit_field,
    format_of,
    is_stored_in_its_record,
    labels_of,
    length_of,
    linked,
    name_of,
    value_of,
)

_ALIASES = frozenset(
    f"DW_TAG_{each}" for each in ("typedef", "volatile_type", "atomic_type", "const_type", "restrict_type")
)
_RECORDS = frozenset({"DW_TAG_structure_type", "DW_TAG_class_type", "DW_TAG_union_type"})
_POINTERS = frozenset({"DW_TAG_pointer_type", "DW_TAG_reference_type"})


def _bare(kind: Any) -> Any:
    while kind and kind.tag in _ALIASES:
        kind = linked(kind, "type")
    return kind


class Shapes:
    """`types` are tables by key, as JSON holds them. Each has a `kind` and a `size`, and names others by key."""

    def __init__(self, wanted: Collection[str]) -> None:
        self._wanted = wanted
        self._waiting: list[Any] = []
        self.types: dict[str, dict[str, Any]] = {"": {"kind": "unknown", "size": 0}}
        self.globals: dict[int, tuple[str, str, str]] = {}
        """By address: its scope, name and type."""
        self.constants: dict[str, int] = {}

    def add(self, unit: Unit) -> None:
        for scope, name, kind, address in unit.globals():
            if name in self._wanted and address not in self.globals:
                self.globals[address] = (scope, name, self._key(kind))
        while self._waiting:
            kind = self._waiting.pop()
            self.types[str(kind.offset)] = self._shape(kind)

    def add_constants(self, unit: Unit) -> None:
        for kind in unit.enumerations():
            self.constants |= {name: number for number, name in labels_of(kind) if name in self._wanted}

    def _key(self, kind: Any) -> str:
        if not (kind := _bare(kind)):
            return ""
        if (key := str(kind.offset)) not in self.types:
            self.types[key] = self.types[""]
            self._waiting.append(kind)
        return key

    def _shape(self, kind: Any) -> dict[str, Any]:
        size = value_of(kind, "byte_size", 0)
        if letter := format_of(kind):
            is_char = name_of(kind) == "char"
            return {
                "kind": "number",
                "size": size,
                "format": letter,
                "labels": labels_of(kind),
                "is_char": is_char,
            }
        if kind.tag in _POINTERS:
            return {"kind": "pointer", "size": 8, "item": self._key(linked(kind, "type"))}
        if kind.tag == "DW_TAG_array_type":
            lengths = [length_of(bounds) for bounds in kind.iter_children()]
            return {"kind": "array", "lengths": lengths, "item": self._key(linked(kind, "type"))}
        if kind.tag in _RECORDS and not value_of(kind, "declaration"):
            return {"kind": "record", "size": size, "name": name_of(kind), "fields": list(self._fields(kind))}
        return self.types[""]

    def _fields(self, record: Any) -> Iterator[tuple[str, int, str, list[int]]]:
        """A base class, and a union or struct with no name, give theirs."""
        for member in filter(is_stored_in_its_record, record.iter_children()):
            offset = value_of(member, "data_member_location", 0)
            name, kind = name_of(member), _bare(linked(member, "type"))
            if value_of(member, "artificial") or not kind:
                continue
            if value_of(member, "bit_size"):
                for field in bit_field(member, name, offset) if name else ():
                    yield name, field.address, self._key(kind), list(field.bits)
            elif name:
                yield name, offset, self._key(kind), []
            else:
                yield from ((inner, offset + at, key, bits) for inner, at, key, bits in self._fields(kind))
