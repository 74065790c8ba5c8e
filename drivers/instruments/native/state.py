"""Evaluates a plan's `STATE` over a compiled game's globals. It only ever reads the game's memory."""

import operator
from collections.abc import Callable, Mapping
from typing import Any

from playtroupe.drivers.instruments.native.places import MOST_VALUES, TOO_LARGE, Place, Places
from playtroupe.drivers.instruments.native.syntax import Tree, Unreadable, parsed
from playtroupe.drivers.instruments.state import row_of

_WIDEST_SHIFT = 64


def _quotient(one: float, other: float) -> float:
    if isinstance(one, int) and isinstance(other, int):
        whole = abs(one) // abs(other)
        return whole if (one < 0) == (other < 0) else -whole
    return one / other


_BINARY: dict[str, Callable[[Any, Any], Any]] = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "/": _quotient},
    "%": lambda one, other: one - other * _quotient(one, other),
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    **{"&": operator.and_, "|": operator.or_, "^": operator.xor, ">>": operator.rshift},
    "<<": lambda one, other: one << min(other, _WIDEST_SHIFT),
}
_UNARY: dict[str, Callable[[Any], Any]] = {"-": operator.neg, "!": operator.not_, "~": operator.invert}
_OF_NUMBERS: dict[str, Callable[[list[Any]], Any]] = {"sum": sum, "min": min, "max": max}


class _Evaluation:
    def __init__(self, facts: Mapping[str, Any], places: Places, base: int) -> None:
        self._facts, self._places, self._base = facts, places, base

    def of(self, tree: Tree) -> Any:
        match tree:
            case ("constant", value):
                return value
            case ("name", name):
                return self._global(name)
            case ("field", owner, name):
                return self._field(self.of(owner), name)
            case ("index", owner, index):
                return self._item(self.of(owner), self._number(self.of(index)))
            case ("slice", owner, first, end):
                indices = range(self._number(self.of(first)), self._number(self.of(end)))
                if len(indices) > MOST_VALUES:
                    raise Unreadable(TOO_LARGE)
                whole = self.of(owner)
                return [self._item(whole, index) for index in indices]
            case ("unary", "*", operand):
                return self._item(self.of(operand), 0)
            case ("unary", sign, operand):
                return _UNARY[sign](self._number(self.of(operand)))
            case ("choice", condition, then, otherwise):
                return self.of(then if self._number(self.of(condition)) else otherwise)
            case ("binary", sign, left, right):
                return self._binary(sign, left, right)
        return self._call(tree[1], tree[2:])

    def _global(self, written: str) -> Place | int:
        owner, _, name = written.rpartition("::")
        found = [each for each in self._facts["globals"] if each[2] == name and owner in ("", each[1])]
        if len(found) > 1:
            raise Unreadable(
                f"several are named {name}; write {' or '.join(f'{each[1]}::{name}' for each in found)}"
            )
        if found:
            return Place(self._facts["types"][found[0][3]], self._base + found[0][0])
        if name in self._facts["constants"]:
            return int(self._facts["constants"][name])
        raise Unreadable(f"there is no global {written}; locals and #define names cannot be read")

    def _listed(self, value: object) -> list[Any] | None:
        if isinstance(value, Place):
            return self._places.items(value)
        return value if isinstance(value, list) else None

    def _field(self, owner: object, name: str) -> object:
        """Of an array, it is that field of each item."""
        if (items := self._listed(owner)) is not None:
            self._leaves(items)  # It refuses too many.
            return [self._field(each, name) for each in items]
        if not isinstance(owner, Place):
            raise Unreadable(f"only a struct has a field {name}")
        return self._places.field(owner, name)

    def _item(self, owner: Any, index: int) -> object:
        return self._places.item(owner, operator.index(index)) if isinstance(owner, Place) else owner[index]

    def _number(self, value: object) -> Any:
        if isinstance(value, Place):
            return self._places.number(value)
        if not isinstance(value, int | float):
            raise Unreadable("only numbers can be computed with")
        return value

    def _leaves(self, value: object) -> list[object]:
        if (items := self._listed(value)) is None:
            return [value]
        leaves: list[object] = []
        for each in items:
            leaves += self._leaves(each)
            if len(leaves) > MOST_VALUES:
                raise Unreadable(TOO_LARGE)
        return leaves

    def _binary(self, sign: str, left: Tree, right: Tree) -> object:
        one = self.of(left)
        if sign == "&&":
            return bool(self._number(one) and self._number(self.of(right)))
        if sign == "||":
            return bool(self._number(one) or self._number(self.of(right)))
        other = self.of(right)
        if sign not in ("==", "!="):
            return _BINARY[sign](self._number(one), self._number(other))
        read = self._places.plain if isinstance(one, str) or isinstance(other, str) else self._number
        return (read(one) == read(other)) == (sign == "==")

    def _call(self, name: str, arguments: Tree) -> object:
        match name, arguments:
            case "chain", (head, ("name", link)):
                return self._chain(self.of(head), link)
            case "len", (only,) if (items := self._listed(self.of(only))) is not None:
                return len(items)
            case "abs", (only,):
                return abs(self._number(self.of(only)))
            case _ if name in _OF_NUMBERS:
                leaves = self._leaves([self.of(each) for each in arguments])
                return _OF_NUMBERS[name]([self._number(each) for each in leaves])
        raise Unreadable("the only calls are len(array), sum, min, max, abs and chain(pointer, field)")

    def _chain(self, pointer: Any, link: str) -> list[Place]:
        """The items of a linked list, which may be a ring."""
        met: dict[int, Place] = {}
        while (address := self._number(pointer)) and address not in met:
            if len(met) > MOST_VALUES or not isinstance(pointer, Place):
                raise Unreadable(TOO_LARGE if met else "chain starts from a pointer")
            met[address] = self._places.item(pointer, 0)
            pointer = self._places.field(met[address], link)
        return list(met.values())


class State:
    def __init__(self, expressions: Mapping[str, str], facts: Mapping[str, Any]) -> None:
        """`facts` are what `debug_information.read_shapes` gives."""
        self._facts = facts
        self._trees: dict[str, Tree] = {}
        self._faults: dict[str, str] = {}
        for name, expression in expressions.items():
            try:
                self._trees[name] = parsed(expression)
            except (Unreadable, RecursionError) as fault:
                self._faults[name] = str(fault)

    def row(self, read: Callable[[int, int], bytes], base: int) -> str:
        places = Places(self._facts["types"], read)
        evaluation, values, problems = _Evaluation(self._facts, places, base), {}, dict(self._faults)
        for name, tree in self._trees.items():
            try:
                values[name] = places.plain(evaluation.of(tree))
            except Unreadable as fault:
                problems[name] = str(fault)
            except (ArithmeticError, LookupError, RecursionError, TypeError, ValueError) as error:
                problems[name] = f"{type(error).__name__}: {error}"
        return row_of(values, problems)
