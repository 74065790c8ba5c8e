"""Finds where x86-64 code compares two integers and acts on the answer, for `agent/numbers.c` to watch."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from capstone import CS_ARCH_X86, CS_MODE_64, CS_OP_IMM, CS_OP_REG, Cs

_CONDITIONS = {"b": 2, "ae": 3, "e": 4, "ne": 5, "be": 6, "a": 7, "l": 12, "ge": 13, "le": 14, "g": 15}
"""As the processor numbers them."""
_EQUALITIES = (_CONDITIONS["e"], _CONDITIONS["ne"])
_SPELLINGS = (
    *(f"r{n} r{n}d r{n}w r{n}b" for n in range(8, 16)),
    *(f"r{name} e{name} {name} {name}l" for name in ("di", "si", "bp")),
    *(f"r{name}x e{name}x {name}x {name}l" for name in "bdac"),
    "rsp esp sp spl",
)
_REGISTERS = {name: number for number, names in enumerate(_SPELLINGS) for name in names.split()}
"""As a signal's context numbers them."""
_NONE = -1
_CONSTANT, _REGISTER, _MEMORY, _GLOBAL = range(4)
_NOTHING = ([0, _CONSTANT], [-1, _CONSTANT])
"""Tests for these are of flags, pointers and errors. They are many, and tell little."""


def _operand(comparison: Any, operand: Any) -> list[int] | None:
    """The fields of `struct operand`."""
    if operand.type == CS_OP_IMM:
        return [operand.imm, _CONSTANT, _NONE, _NONE, 0]
    if operand.type == CS_OP_REG:
        register = _REGISTERS.get(comparison.reg_name(operand.reg))
        return None if register is None else [0, _REGISTER, register, _NONE, 0]
    place = operand.mem
    base, index = (comparison.reg_name(each) if each else "" for each in (place.base, place.index))
    if place.segment or not all(name.startswith("r") for name in (base, index) if name):
        return None
    if base == "rip":
        return [comparison.address + comparison.size + place.disp, _GLOBAL, _NONE, _NONE, 0]
    return [place.disp, _MEMORY, _REGISTERS.get(base, _NONE), _REGISTERS.get(index, _NONE), place.scale]


class Disassembler:
    def __init__(self) -> None:
        self._quick, self._detailed = Cs(CS_ARCH_X86, CS_MODE_64), Cs(CS_ARCH_X86, CS_MODE_64)
        self._detailed.detail = True

    def branches(self, code: bytes, start: int) -> Iterator[list[int]]:
        """Of one function: the fields of `struct branch` for each jump or `set` that follows a `cmp`."""
        listing = list(self._quick.disasm_lite(code, start))
        targets = {text for _, _, name, text in listing if name.startswith("j")}
        for (first, _, before, _), (address, size, name, text) in pairwise(listing):
            condition = _CONDITIONS.get(name.removeprefix("j").removeprefix("set"))
            # Code that jumps here has compared something else.
            if before != "cmp" or not condition or hex(address) in targets:
                continue
            if name.startswith("j"):
                target, register = int(text, 16), _NONE
            elif text in _REGISTERS:
                target, register = address + size, _REGISTERS[text]
            else:
                continue
            (comparison,) = self._detailed.disasm(code[first - start : address - start], first)
            one, other = (_operand(comparison, each) for each in comparison.operands)
            if one and other and not (condition in _EQUALITIES and other[:2] in _NOTHING):
                yield [address, target, size, condition, register, comparison.operands[0].size, *one, *other]
