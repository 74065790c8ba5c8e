"""A test plan, as far as it can be known without running it. Only the sandbox ever runs one."""

import ast
import hashlib
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Literal, NamedTuple, cast, get_args

from playtroupe.model.errors import InputError
from playtroupe.model.schema import refuse_newer_format

PLAN_NAME, PLAN_FORMAT = "playtroupe_plan.py", 1
LONGEST_PLAN, MOST_STATE_NAMES = 200_000, 100
PartKind = Literal["rule", "goal", "progress", "script", "player"]
_CITATION = re.compile(r"([\w./-]+\.\w+):(\d{1,7})")


class PlanFile(NamedTuple):
    name: str
    """Its path from the project's folder."""
    text: str
    problem: str = ""
    """Why it could not be read."""


class Part(NamedTuple):
    kind: PartKind
    name: str
    line: int
    """Of its decorator."""
    source: str
    """From `def` on."""
    doc: str = ""
    proposed: str = ""
    """If a model wrote it and nobody has accepted it: the `stamp` that it had then."""
    anywhere: bool = False
    """Of a script: it may begin wherever play stands, and not only at the start."""

    @property
    def stamp(self) -> str:
        """It outlasts a formatter, and no edit, not even of a comment."""
        comments = [each.strip() for each in re.findall(r"# (.*)", self.source)]
        return hashlib.sha256(repr((ast.unparse(ast.parse(self.source)), comments)).encode()).hexdigest()[:8]

    @property
    def is_the_models(self) -> bool:
        """Nobody has accepted or edited it, so a model may replace it."""
        return self.proposed == self.stamp

    @property
    def citations(self) -> list[tuple[str, int]]:
        return [(path, int(line)) for path, line in _CITATION.findall(self.doc)]


class Bound(NamedTuple):
    """The range that a simulated figure has to be in, for each group if there is a `by`."""

    figure: str
    by: str
    low: float | None
    high: float | None


class Plan(NamedTuple):
    name: str
    text: str
    state: Mapping[str, str]
    state_lines: Mapping[str, int]
    parts: Mapping[str, Part]
    bounds: tuple[Bound, ...] = ()

    def of_kind(self, kind: PartKind) -> list[Part]:
        return [part for part in self.parts.values() if part.kind == kind]


def plan_error(name: str, line: int | None, cause: str) -> InputError:
    place = f"{name}:{line}" if line else name
    return InputError(f"{place}: {cause.removesuffix('.')}.", "Correct the plan. The game is not at fault.")


def assigned_names(node: ast.stmt) -> list[str]:
    targets = node.targets if isinstance(node, ast.Assign) else []
    if isinstance(node, ast.AnnAssign):
        targets = [node.target]
    return [each.id for target in targets for each in ast.walk(target) if isinstance(each, ast.Name)]


def _state(value: ast.expr | None, name: str) -> Iterator[tuple[str, str, int]]:
    shape = 'STATE must be written out as names with expressions in quotes, like {"gold": "player.gold"}'
    if not isinstance(value, ast.Dict):
        raise plan_error(name, value.lineno if value else None, shape)
    if len(value.keys) > MOST_STATE_NAMES:
        raise plan_error(name, value.lineno, f"STATE has over {MOST_STATE_NAMES} names")
    for pair in zip(value.keys, value.values, strict=True):
        match pair:
            case ast.Constant(value=str(key)), ast.Constant(value=str(expression)):
                yield key, expression.strip(), pair[1].lineno
            case _:
                raise plan_error(name, pair[1].lineno, shape)


def _bounds(value: ast.expr | None, name: str) -> Iterator[Bound]:
    shape = (
        'BOUNDS must be written out as figures with their lowest and highest values, like {"won": (0.3, 0.7)}'
    )
    if not isinstance(value, ast.Dict):
        raise plan_error(name, value.lineno if value else None, shape)
    for key, ends in zip(value.keys, value.values, strict=True):
        try:
            pair = ast.literal_eval(key or ends), ast.literal_eval(ends)
        except (ValueError, TypeError):
            raise plan_error(name, ends.lineno, shape) from None
        match pair:
            case str(text), [int() | float() | None as low, int() | float() | None as high]:
                if low is not None and high is not None and low > high:
                    raise plan_error(name, ends.lineno, f"the lowest value of {text} is above its highest")
                figure, _, by = text.partition(" by ")
                yield Bound(figure.strip(), by.strip(), low, high)
            case _:
                raise plan_error(name, ends.lineno, shape)


def part_of(node: ast.FunctionDef, lines: list[str], name: str) -> Part | None:
    for decorator in node.decorator_list:
        call = decorator if isinstance(decorator, ast.Call) else ast.Call(decorator, [], [])
        if (kind := ast.unparse(call.func).rpartition(".")[2]) not in get_args(PartKind):
            continue
        options = {
            each.arg: each.value.value for each in call.keywords if isinstance(each.value, ast.Constant)
        }
        if len(options) < len(call.keywords):
            raise plan_error(name, decorator.lineno, f"the options of @{kind} must be plain values")
        return Part(
            cast(PartKind, kind),
            node.name,
            decorator.lineno,
            "\n".join(lines[node.lineno - 1 : node.end_lineno]),
            ast.get_docstring(node) or "",
            str(options.get("proposed") or ""),
            bool(options.get("anywhere")),
        )
    return None


def syntax_tree(file: PlanFile) -> ast.Module:
    if file.problem:
        raise InputError(file.problem, "Correct the plan. The game is not at fault.")
    if len(file.text) > LONGEST_PLAN:
        raise plan_error(file.name, None, f"it has over {LONGEST_PLAN:,} characters")
    try:
        return ast.parse(file.text)
    except SyntaxError as error:
        raise plan_error(file.name, error.lineno, error.msg) from None
    except (ValueError, RecursionError, MemoryError):
        raise plan_error(file.name, None, "it is not Python that can be read") from None


@lru_cache(maxsize=8)
def parse_plan(file: PlanFile) -> Plan:
    lines, parts = file.text.split("\n"), dict[str, Part]()
    state: list[tuple[str, str, int]] = []
    bounds: tuple[Bound, ...] = ()
    for node in syntax_tree(file).body:
        value = getattr(node, "value", None)
        if "FORMAT" in assigned_names(node) and isinstance(value, ast.Constant):
            refuse_newer_format({"format": value.value}, PLAN_FORMAT, file.name)
        elif "STATE" in assigned_names(node):
            state = list(_state(value, file.name))
        elif "BOUNDS" in assigned_names(node):
            bounds = tuple(_bounds(value, file.name))
        elif isinstance(node, ast.FunctionDef) and (part := part_of(node, lines, file.name)):
            if earlier := parts.get(part.name):
                raise plan_error(
                    file.name, part.line, f"line {earlier.line} already has the name {part.name}"
                )
            parts[part.name] = part
    expressions = {key: expression for key, expression, _ in state}
    return Plan(file.name, file.text, expressions, {key: line for key, _, line in state}, parts, bounds)
