"""Wraps the operands of a file's comparisons in calls to the hooks in `comparisons.py`, and notes its words."""

from __future__ import annotations

import ast
from typing import Any

_LOAD = ast.Load()
_WAITS = frozenset(
    "getch get_wch getkey getstr getwch inkey readchar readkey getchar get_key get_event".split()
)
_READS = frozenset({"read", "readline"})
_METHODS = {
    **dict.fromkeys(("get", "index", "pop"), "equal"),
    **dict.fromkeys(("startswith", "endswith", "find", "count"), "part"),
    **dict.fromkeys(("match", "fullmatch", "search", "findall"), "pattern"),
}
_DIGIT_TESTS = frozenset({"isdigit", "isdecimal", "isnumeric"})
_SPEAKING = frozenset({"print", "input", "addstr", "write", "format", "open"})
_LEFT_ALONE = frozenset({"ctx", "op", "ops", "annotation", "returns", "type_params", "type_comment"})
_LONGEST_WORD, _MOST_WORDS = 24, 3


def place_of(node: Any) -> dict[str, Any]:
    return {
        "lineno": node.lineno,
        "col_offset": node.col_offset,
        "end_lineno": node.end_lineno,
        "end_col_offset": node.end_col_offset,
    }


def _is_constant(node: ast.expr) -> bool:
    if isinstance(node, (ast.Tuple, ast.List, ast.Set)):
        return all(isinstance(each, ast.Constant) for each in node.elts)
    return isinstance(node.operand if isinstance(node, ast.UnaryOp) else node, ast.Constant)


def _is_pure(node: ast.expr) -> bool:
    """It can be evaluated twice."""
    return isinstance(node, ast.Name) or _is_constant(node)


def _called(node: ast.expr) -> str:
    function = node.func if isinstance(node, ast.Call) else None
    return (
        function.id
        if isinstance(function, ast.Name)
        else function.attr
        if isinstance(function, ast.Attribute)
        else ""
    )


def _waits(node: ast.Call) -> bool:
    name, owner = _called(node), getattr(node.func, "value", None)
    if name in _READS and owner:
        return "stdin" in ast.dump(node) or getattr(owner, "id", "") == "os"
    return name in _WAITS


class Expressions:
    def __init__(self, key: str) -> None:
        self._key = key
        self.probes: list[list[int]] = []
        self.sites: list[tuple[int, str]] = []
        self.words: dict[str, int] = {}
        self.in_a_try = self._speaking = False
        self._fields: dict[type, list[str]] = {}

    def name(self, hook: str, place: dict[str, Any]) -> ast.Name:
        return ast.Name(f"__{hook}_{self._key}__", _LOAD, **place)

    def _call(self, hook: str, number: int, value: ast.expr, *others: ast.expr) -> ast.Call:
        place = place_of(value)
        return ast.Call(self.name(hook, place), [ast.Constant(number, **place), value, *others], [], **place)

    def counted(self, value: ast.expr, lines: list[int]) -> ast.expr:
        self.probes.append(lines)
        return self._call("hit", len(self.probes) - 1, value)

    def _site(self, node: ast.expr, kind: str) -> int:
        self.sites.append((node.lineno, kind))
        return len(self.sites) - 1

    def against(self, value: ast.expr, others: list[ast.expr], kind: str) -> ast.expr:
        hook = "against_constants" if all(map(_is_constant, others)) else "against"
        return self._call(hook, self._site(value, kind), value, *others)

    def _pair(self, first: ast.expr, second: ast.expr, kind: str) -> tuple[ast.expr, ast.expr]:
        """`first` is evaluated before `second`."""
        if _is_constant(first):
            return first, second if _is_constant(second) else self.against(second, [first], kind)
        if _is_pure(second):
            return self.against(first, [second], kind), second
        site = self._site(first, kind)
        return self._call("hold", site, first), self._call("against_held", site, second)

    def visit(self, node: Any) -> Any:
        kind = type(node)
        if kind is ast.Name:
            return node
        if kind is ast.Constant:
            text = node.value
            if type(text) is str and 0 < len(text) <= _LONGEST_WORD and not self._speaking:
                if text.isprintable() and text == text.strip() and len(text.split()) <= _MOST_WORDS:
                    self.words.setdefault(text, node.lineno)
            return node
        speaking = self._speaking
        self._speaking = kind is ast.JoinedStr or (
            _called(node) in _SPEAKING if kind is ast.Call else speaking
        )
        inner_sites = len(self.sites)
        self.visit_fields(node)
        self._speaking = speaking
        if kind is ast.Compare:
            return self._watched(node, is_nested=len(self.sites) > inner_sites + 2)
        if kind is ast.Call:
            takes_input = _waits(node) or _called(node) == "input"
            self._visit_call(node)
            if takes_input:
                return ast.Call(self.name("woken", place_of(node)), [node], [], **place_of(node))
        elif kind is ast.IfExp:
            node.body, node.orelse = self.counted(node.body, []), self.counted(node.orelse, [])
        elif kind is ast.BoolOp:
            node.values[1:] = [self.counted(value, []) for value in node.values[1:]]
        elif kind is ast.Subscript and self.in_a_try and isinstance(node.ctx, ast.Load):
            # Outside a `try`, a table is asked whether it has a key before it is asked for the value.
            if isinstance(node.slice, (ast.Name, ast.Call, ast.Subscript)):
                node.value, node.slice = self._pair(node.value, node.slice, "equal")
        return node

    def visit_fields(self, node: Any, but: tuple[str, ...] = ()) -> None:
        if (fields := self._fields.get(type(node))) is None:
            fields = self._fields[type(node)] = [name for name in node._fields if name not in _LEFT_ALONE]
        for name in fields:
            child = getattr(node, name, None)
            if name in but:
                continue
            if type(child) is list:
                child[:] = [self.visit(each) if isinstance(each, ast.AST) else each for each in child]
            elif isinstance(child, ast.AST):
                setattr(node, name, self.visit(child))

    def _watched(self, node: ast.Compare, is_nested: bool) -> ast.expr:
        """In a hot loop the step's budget is soon spent, and the plain comparison then runs with no call."""
        place, first = place_of(node), len(self.sites)
        plain = ast.Compare(node.left, node.ops, list(node.comparators), **place)
        self._compare(node)
        # Both forms hold the operands' code, so each level of nesting would double it.
        if is_nested or len(self.sites) != first + 1:
            return node
        budget = ast.Subscript(self.name("budgets", place), ast.Constant(first, **place), _LOAD, **place)
        return ast.IfExp(budget, node, plain, **place)

    def _compare(self, node: ast.Compare) -> None:
        operator, sides = type(node.ops[0]), [node.left, *node.comparators]
        if operator in (ast.Is, ast.IsNot):
            return
        kind = {ast.Eq: "equal", ast.NotEq: "equal", ast.In: "part", ast.NotIn: "part"}.get(operator, "order")
        index = next((index for index, side in enumerate(sides) if not _is_constant(side)), 0)
        value, others = sides[index], [side for side in sides if side is not sides[index] and _is_pure(side)]
        if isinstance(value, ast.Call) and _called(value) == "len" and len(value.args) == 1 and others:
            if not isinstance(value.args[0], ast.Starred):
                value.args[0] = self._call(
                    "against_constants", self._site(value, "length"), value.args[0], *others
                )
        if len(sides) == 2:
            node.left, node.comparators[0] = self._pair(sides[0], sides[1], kind)
        elif len(sides) == 3 and (ends := [side for side in sides[::2] if _is_constant(side)]):
            node.comparators[0] = self.against(sides[1], ends, kind)

    def _visit_call(self, node: ast.Call) -> None:
        name, function, arguments = _called(node), node.func, node.args
        owner = function.value if isinstance(function, ast.Attribute) else None
        if _waits(node):
            place = place_of(function)
            node.func = ast.Call(self.name("wait", place), [function], [], **place)
        elif name == "exec" and not owner and not node.keywords:
            place = place_of(node)
            probed = ast.Call(
                self.name("running", place), [ast.Name("exec", _LOAD, **place), *arguments], [], **place
            )
            node.args = [ast.Starred(probed, _LOAD, **place)]
        elif any(isinstance(each, ast.Starred) for each in arguments):
            return
        elif isinstance(function, ast.Attribute):
            if name in _DIGIT_TESTS:
                function.value = self._as_number(function.value)
            elif _METHODS.get(name) == "pattern" and getattr(owner, "id", "") == "re" and len(arguments) > 1:
                arguments[0], arguments[1] = self._pair(arguments[0], arguments[1], "pattern")
            elif name in _METHODS and arguments and _called(function.value) != "super":
                function.value, arguments[0] = self._pair(function.value, arguments[0], _METHODS[name])
        elif name in ("int", "float") and len(arguments) == 1 and not isinstance(arguments[0], ast.BinOp):
            arguments[0] = self._as_number(arguments[0])
        elif name in ("getattr", "hasattr") and len(arguments) > 1 and not _is_constant(arguments[1]):
            site = self._site(node, "equal")
            arguments[:2] = (
                self._call("hold", site, arguments[0]),
                self._call("name_of_held", site, arguments[1]),
            )

    def _as_number(self, value: ast.expr) -> ast.expr:
        return self.against(value, [ast.Constant(None, **place_of(value))], "number")
