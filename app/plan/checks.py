"""Rewrites a plan so that it tells which of its branches and assertions ran, and what a failed one compared."""

import ast
from collections.abc import Iterator
from typing import Any, NamedTuple

from playtroupe.plan.steps import as_table

REACH, BREAK = "__reach__", "__break__"
_SIDES = ("__left__", "__right__")
_MOST_FIELDS, _LONGEST_VALUE = 20, 70
_ABSENT = type("Absent", (), {"__repr__": lambda _: "missing"})()


class Probe(NamedTuple):
    owner: str
    line: int
    check: str = ""
    """The condition, if this is an assertion."""
    left: str = ""
    relation: str = ""
    """With `left`, if the condition is one comparison."""


class Broken(AssertionError):
    def __init__(self, probe: int, message: object, *sides: object) -> None:
        super().__init__(message)
        self.probe, self.message, self.sides = probe, "" if message is None else str(message), sides


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


class Rewriter(ast.NodeTransformer):
    def __init__(self) -> None:
        self.probes: list[Probe] = []
        self._owner = ""

    def _reach(self, probe: Probe, node: ast.stmt) -> ast.stmt:
        self.probes.append(probe)
        return ast.copy_location(ast.Expr(_call(REACH, ast.Constant(len(self.probes) - 1))), node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        outer, self._owner = self._owner, self._owner or node.name
        self.generic_visit(node)
        self._owner = outer
        return node

    def visit_If(self, node: ast.If) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.body[-1], ast.Return | ast.Continue):
            node.body.insert(0, self._reach(Probe(self._owner, node.lineno), node))
        return node

    def visit_Assert(self, node: ast.Assert) -> list[ast.stmt]:
        """It counts as reached only once its condition is known, since a value in that may be unreadable."""
        test, probe = node.test, Probe(self._owner, node.lineno, ast.unparse(node.test))
        sides: list[ast.expr] = []
        if isinstance(test, ast.Compare) and len(test.ops) == 1:
            relation = ast.unparse(ast.Compare(ast.Name("_"), test.ops, [ast.Name("_")]))[2:-2]
            probe = probe._replace(left=ast.unparse(test.left), relation=relation)
            left, right = (
                ast.NamedExpr(ast.Name(name, ast.Store()), side)
                for name, side in zip(_SIDES, (test.left, *test.comparators), strict=True)
            )
            test, sides = (
                ast.Compare(left, test.ops, [right]),
                [ast.Name(name, ast.Load()) for name in _SIDES],
            )
        reach = self._reach(probe, node)
        broken = _call(BREAK, ast.Constant(len(self.probes) - 1), node.msg or ast.Constant(None), *sides)
        return [
            ast.copy_location(
                ast.If(test, [reach], [reach, ast.copy_location(ast.Raise(broken), node)]), node
            )
        ]


def _shown(value: object) -> str:
    text = repr(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 1]}…"


def _differences(left: Any, right: Any, path: str) -> Iterator[tuple[str, object, object]]:
    left, right = as_table(left), as_table(right)
    if isinstance(left, dict) and isinstance(right, dict):
        for key in {**left, **right}:
            inner = f"{path}.{key}" if path else str(key)
            yield from _differences(left.get(key, _ABSENT), right.get(key, _ABSENT), inner)
    elif left != right:
        yield path, left, right


def failures(broken: Broken, probe: Probe) -> list[tuple[str, str, str]]:
    """The field that differs, what was expected, and what was so. Two tables give one for each field."""
    if not broken.sides:
        return [("", probe.check, "")]
    left, right = broken.sides
    if probe.relation in ("in", "not in"):
        return [
            (
                "",
                probe.check,
                f"{_shown(left)} is {'not ' if probe.relation == 'in' else ''}in {_shown(right)}",
            )
        ]
    fields = [each for each in _differences(left, right, "") if each[0]] if probe.relation == "==" else []
    return [
        (path, f"{path} == {_shown(theirs)}", f"{path} is {_shown(ours)}")
        for path, ours, theirs in fields[:_MOST_FIELDS]
    ] or [("", f"{probe.left} {probe.relation} {_shown(right)}", f"it is {_shown(left)}")]
