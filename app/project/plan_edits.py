"""Edits to a test plan's text. They keep its comments and layout, and never replace what a person wrote."""

import ast
import builtins
import json
import re
from collections.abc import Collection, Iterable
from contextlib import suppress

from playtroupe.model.errors import InputError
from playtroupe.model.plan import (
    PLAN_FORMAT,
    Part,
    PlanFile,
    assigned_names,
    parse_plan,
    part_of,
    syntax_tree,
)

NEW_PLAN = f'''"""What must hold in this game. `playtroupe run` checks it at every step."""

import re

from playtroupe.plan import goal, progress, rule, script

FORMAT = {PLAN_FORMAT}

STATE = {{}}
'''
_IMPORTS = (ast.Import, ast.ImportFrom)
_RESERVED = frozenset({"BOUNDS", "FORMAT", "goal", "player", "progress", "rule", "script", *vars(builtins)})
# The game can see files that must not reach a model.
_LEAVES_THE_GAME = re.compile(
    r"__(?!class__|name__|dict__)\w+__|\b(?:open|require|import|eval|exec|fetch|load)\s*\("
    r"|\b(?:os|sys|io|fs|pathlib|subprocess|shutil|builtins|process|globalThis|OS|FileAccess|DirAccess)\b\s*[.\[]"
    r"|\b(?:read_text|read_bytes|readFile\w*|environ|getenv|popen)\b"
)


def checked_expression(expression: str) -> str:
    """One that a model has written."""
    if found := _LEAVES_THE_GAME.search(expression):
        raise InputError(f"An expression may only read the game's own values, and one has {found[0]!r}.")
    return expression


def _names(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.FunctionDef):
        return [node.name]
    if isinstance(node, _IMPORTS):
        return [each.asname or each.name for each in node.names]
    return assigned_names(node)


def _span(node: ast.stmt) -> slice:
    first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
    return slice(first - 1, node.end_lineno)


def _decorator(part: Part, stamp: str) -> str:
    options = ["anywhere=True"] if part.anywhere else []
    if stamp:
        options.append(f'proposed="{stamp}"')
    return f"@{part.kind}({', '.join(options)})" if options else f"@{part.kind}"


class PlanText:
    """`own` holds the names that a model may replace besides its untouched parts: those that it has just added."""

    def __init__(self, file: PlanFile, own: Collection[str] = ()) -> None:
        self.file, self.own = file, set(own)
        parse_plan(file)

    @property
    def _lines(self) -> list[str]:
        return self.file.text.rstrip("\n").split("\n")

    def _put(self, span: slice, new: list[str]) -> None:
        lines = self._lines
        lines[span] = new
        file = self.file._replace(text="\n".join(lines).rstrip("\n") + "\n")
        parse_plan(file)
        self.file = file

    def _node(self, name: str) -> ast.stmt | None:
        return next((each for each in syntax_tree(self.file).body if name in _names(each)), None)

    def _require_replaceable(self, name: str) -> None:
        part = parse_plan(self.file).parts.get(name)
        if not (part.is_the_models if part else name in self.own):
            raise InputError(f"{name} is the user's, and stays as it is.", "Use another name.")

    def remove(self, name: str) -> None:
        if not (node := self._node(name)):
            raise InputError(f"The plan has no {name}.")
        span, lines = _span(node), self._lines
        start = span.start
        while start and not lines[start - 1].strip():
            start -= 1
        self._put(slice(start, span.stop), [])

    def withdraw(self, name: str) -> None:
        """Removes it for a model."""
        if self._node(name):
            self._require_replaceable(name)
        self.remove(name)

    def accept(self, name: str) -> None:
        part, node = parse_plan(self.file).parts[name], self._node(name)
        assert isinstance(node, ast.FunctionDef)
        decorator = next(each for each in node.decorator_list if each.lineno == part.line)
        comment = self._lines[(decorator.end_lineno or 0) - 1].encode()[decorator.end_col_offset :].decode()
        self._put(slice(part.line - 1, decorator.end_lineno), [_decorator(part, "") + comment])

    def _after_the_imports(self) -> slice:
        body = syntax_tree(self.file).body
        ends = [each.end_lineno or 0 for each in body if isinstance(each, _IMPORTS)]
        return slice(max(ends, default=0), max(ends, default=0))

    def _add_import(self, node: ast.Import | ast.ImportFrom) -> None:
        node.names = [each for each in node.names if not self._node(each.asname or each.name)]
        if node.names:
            self._put(self._after_the_imports(), [ast.unparse(node)])

    def _add_state(self, name: str, expression: str) -> None:
        plan = parse_plan(self.file)
        if plan.state.get(name) == expression:
            return
        row = f"    {json.dumps(name)}: {json.dumps(checked_expression(expression), ensure_ascii=False)},"
        if name in plan.state:
            if f"STATE {name} {plan.state[name]}" not in self.own:
                raise InputError(f"STATE's {name!r} is the user's, and stays as it is.", "Use another name.")
            self._put(slice(plan.state_lines[name] - 1, plan.state_lines[name]), [row])
        elif not (node := self._node("STATE")):
            self._put(self._after_the_imports(), ["", "STATE = {", row, "}"])
        else:
            self._add_row(node, row)
        self.own.add(f"STATE {name} {expression}")

    def _add_row(self, node: ast.stmt, row: str) -> None:
        table = getattr(node, "value", None)
        assert isinstance(table, ast.Dict)
        lines = [each.encode() for each in self._lines]
        last, brace = (table.end_lineno or 0) - 1, (table.end_col_offset or 0) - 1
        opening = lines[last][:brace].rstrip()
        lines[last : last + 1] = [*filter(None, [opening]), row.encode(), lines[last][brace:]]
        with suppress(InputError):
            return self._put(slice(None), [each.decode() for each in lines])
        # Its last entry has no comma.
        line, column = (table.values[-1].end_lineno or 0) - 1, table.values[-1].end_col_offset
        lines[line] = lines[line][:column] + b"," + lines[line][column:]
        return self._put(slice(None), [each.decode() for each in lines])

    def _add_definition(self, node: ast.stmt, code: PlanFile) -> None:
        lines, names = code.text.split("\n"), _names(node)
        if len(names) != 1 or names[0] in _RESERVED:
            raise InputError(
                f"Line {node.lineno} cannot go in a plan.",
                "Write only imports, STATE, functions and constants, each with a name of its own.",
            )
        part = part_of(node, lines, code.name) if isinstance(node, ast.FunctionDef) else None
        new = [_decorator(part, part.stamp), *part.source.split("\n")] if part else lines[_span(node)]
        if not (old := self._node(names[0])):
            self._put(slice(len(self._lines), None), ["", "", *new])
            self.own.add(names[0])
        elif ast.dump(old) != ast.dump(node):
            self._require_replaceable(names[0])
            self._put(_span(old), new)

    def propose(self, code: PlanFile) -> None:
        """Takes in a model's code. Each definition replaces the one of its name, or is added."""
        state = parse_plan(code).state
        kinds = {
            "goal",
            "progress",
            "rule",
            "script",
            *(each.kind for each in parse_plan(code).parts.values()),
        }
        needed = ast.parse(f"import re\nfrom playtroupe.plan import {', '.join(sorted(kinds))}").body
        nodes: Iterable[ast.stmt] = (*syntax_tree(code).body, *needed)
        for node in sorted(nodes, key=lambda each: not isinstance(each, _IMPORTS)):
            if isinstance(node, _IMPORTS):
                self._add_import(node)
            elif _names(node) == ["STATE"]:
                for name, expression in state.items():
                    self._add_state(name, expression)
            elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
                self._add_definition(node, code)
