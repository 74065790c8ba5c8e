"""Finds where a C or C++ program keeps its globals and file statics, and their types, in its debug information."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from elftools.dwarf.dwarf_expr import DWARFExprParser

_DEEPEST, _MOST_ITEMS, _MOST_OBJECTS = 4, 16, 4
_LIBRARY_NAMESPACES = frozenset({"std", "__gnu_cxx", "boost"})
_ALIASES = frozenset({"DW_TAG_typedef", "DW_TAG_volatile_type", "DW_TAG_atomic_type"})
_RECORDS = frozenset({"DW_TAG_structure_type", "DW_TAG_class_type"})
_SIGNED, _UNSIGNED = {1: "b", 2: "h", 4: "i", 8: "q"}, {1: "B", 2: "H", 4: "I", 8: "Q"}
_FORMATS = {2: {1: "?"}, 4: {4: "f", 8: "d"}, 5: _SIGNED, 6: _SIGNED, 7: _UNSIGNED, 8: _UNSIGNED}
"""For `struct`, by DW_AT_encoding and size."""


class Field(NamedTuple):
    """A variable, or a part of one, that is a number or a short array of numbers."""

    path: str
    """What follows the variable's name, such as `.hp`."""
    address: int
    format: str
    """For `struct`. An array's starts with its length."""
    bits: Sequence[int] = ()
    """The first bit and the width of a bit field."""
    labels: Sequence[tuple[int, str]] = ()
    """The values and names of an enum."""


class Declared(NamedTuple):
    scope: str
    """Its namespace or class, or else its file."""
    name: str
    fields: Sequence[Field]


def value_of(entry: Any, name: str, default: Any = None) -> Any:
    attribute = entry.attributes.get(f"DW_AT_{name}")
    return attribute.value if attribute else default


def name_of(entry: Any) -> str:
    name = value_of(entry, "name")
    return os.fsdecode(name) if isinstance(name, bytes) else ""


def linked(entry: Any, name: str) -> Any:
    return entry.get_DIE_from_attribute(f"DW_AT_{name}") if f"DW_AT_{name}" in entry.attributes else None


def _type_of(entry: Any) -> Any:
    kind = linked(entry, "type")
    return _type_of(kind) if kind and kind.tag in _ALIASES else kind


def format_of(kind: Any) -> str:
    """Empty unless the type is a number."""
    if kind.tag == "DW_TAG_enumeration_type":
        return format_of(under) if (under := _type_of(kind)) else _SIGNED.get(value_of(kind, "byte_size"), "")
    formats = _FORMATS.get(value_of(kind, "encoding"), {}) if kind.tag == "DW_TAG_base_type" else {}
    return formats.get(value_of(kind, "byte_size"), "")


def labels_of(kind: Any) -> list[tuple[int, str]]:
    return [(value_of(each, "const_value"), name_of(each)) for each in kind.iter_children()]


def length_of(bounds: Any) -> int:
    last = value_of(bounds, "upper_bound")
    return last + 1 if isinstance(last, int) else int(value_of(bounds, "count", 0))


def is_stored_in_its_record(member: Any) -> bool:
    has_a_place = isinstance(value_of(member, "data_member_location", 0), int)
    is_data = member.tag in ("DW_TAG_member", "DW_TAG_inheritance")
    return is_data and has_a_place and not value_of(member, "declaration")


def bit_field(member: Any, path: str, address: int) -> Iterator[Field]:
    kind, width = _type_of(member), value_of(member, "bit_size")
    if not (letter := format_of(kind)):
        return
    size = value_of(member, "byte_size") or value_of(kind, "byte_size")
    # Before version 5, bits are counted from the top of the unit that holds them.
    first = value_of(member, "data_bit_offset", 8 * size - value_of(member, "bit_offset", 0) - width)
    unit, first = divmod(first, 8 * size)
    if first + width <= 8 * size:
        yield Field(path, address + unit * size, letter, (first, width), labels_of(kind))


class Unit:
    """One compilation unit. `files` are by their numbers in it, with None for a library's."""

    def __init__(self, unit: Any, files: Sequence[str | None]) -> None:
        self._unit, self._files = unit, files
        self._expressions = DWARFExprParser(unit.structs)

    def _entries(self, tag: str, parent: Any = None) -> Iterator[Any]:
        for entry in (parent or self._unit.get_top_DIE()).iter_children():
            if entry.tag == "DW_TAG_namespace" and name_of(entry) not in _LIBRARY_NAMESPACES:
                yield from self._entries(tag, entry)
            elif entry.tag == tag:
                yield entry

    def enumerations(self) -> Iterator[Any]:
        return self._entries("DW_TAG_enumeration_type")

    def globals(self) -> Iterator[tuple[str, str, Any, int]]:
        """The scope, name, type and address of each."""
        for entry in self._entries("DW_TAG_variable"):
            if address := self._address(entry):
                yield from self._declared(entry, address)

    def variables(self) -> Iterator[Declared]:
        for scope, name, kind, address in self.globals():
            if fields := list(self._fields(kind, "", address)):
                yield Declared(scope, name, fields)

    def _address(self, variable: Any) -> int:
        location = value_of(variable, "location")
        match self._expressions.parse_expr(location) if isinstance(location, list) else []:
            case [only] if only.op_name == "DW_OP_addr":
                return int(only.args[0])
            case [only] if only.op_name == "DW_OP_addrx":
                return int(self._unit.dwarfinfo.get_addr(self._unit, only.args[0]))
        return 0

    def _is_a_librarys(self, entry: Any) -> bool:
        number = value_of(entry, "decl_file")
        return entry.cu is self._unit and number in range(len(self._files)) and not self._files[number]

    def _declared(self, definition: Any, address: int) -> Iterator[tuple[str, str, Any, int]]:
        # The name, and often the type, are with a declaration that came before.
        entries = [definition]
        for link in ("abstract_origin", "specification"):
            if earlier := linked(entries[-1], link):
                entries.append(earlier)
        kind, declaration = next(filter(None, map(_type_of, entries)), None), entries[-1]
        if name_of(declaration) and not self._is_a_librarys(declaration):
            owner = declaration.get_parent()
            is_in_a_file = owner.tag == "DW_TAG_compile_unit" or not name_of(owner)
            scope = Path(name_of(declaration.cu.get_top_DIE())).stem if is_in_a_file else name_of(owner)
            yield scope, name_of(declaration), kind, address

    def _fields(self, kind: Any, path: str, address: int) -> Iterator[Field]:
        """Constants, pointers and unions have none."""
        if not kind or path.count(".") >= _DEEPEST:
            return
        if letter := format_of(kind):
            yield Field(path, address, letter, labels=labels_of(kind))
        elif kind.tag == "DW_TAG_array_type":
            yield from self._items(kind, path, address)
        elif kind.tag in _RECORDS and not self._is_a_librarys(kind):
            yield from self._members(kind, path, address)

    def _items(self, array: Any, path: str, address: int) -> Iterator[Field]:
        item, (bounds, *more) = _type_of(array), array.iter_children()
        count = length_of(bounds)
        # An array of plain `char` is text, and most often the input.
        if more or not item or name_of(item) == "char":
            return
        if (letter := format_of(item)) and 0 < count <= _MOST_ITEMS:
            yield Field(path, address, f"{count}{letter}", labels=labels_of(item))
        elif item.tag in _RECORDS and count <= _MOST_OBJECTS:
            for index in range(count):
                yield from self._fields(
                    item, f"{path}.{index}", address + index * value_of(item, "byte_size", 0)
                )

    def _members(self, record: Any, path: str, address: int) -> Iterator[Field]:
        for member in filter(is_stored_in_its_record, record.iter_children()):
            offset = value_of(member, "data_member_location", 0)
            inner = f"{path}.{name}" if (name := name_of(member)) else path
            if not value_of(member, "bit_size"):
                yield from self._fields(_type_of(member), inner, address + offset)
            elif name:
                yield from bit_field(member, inner, address + offset)
