"""Evaluates a plan's `STATE` whenever the game waits, and once more as it ends."""

from __future__ import annotations

import atexit
import builtins
import json
import sys
from enum import Enum
from types import CodeType, ModuleType

from . import page, variables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import FrameType
    from typing import Any

_DEEPEST, _MOST_VALUES, _LONGEST_ROW = 8, 5000, 60_000
_SCALARS = frozenset({str, int, float, bool, type(None)})
_WITHHELD = ("open", "input", "print", "exec", "eval", "compile", "exit", "quit", "breakpoint", "__import__")
_BUILTINS = {name: value for name, value in vars(builtins).items() if name not in _WITHHELD}
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


class _Plain:
    """Turns one value into what JSON holds. An object gives its fields, and one that holds itself gives None."""

    def __init__(self) -> None:
        self._left = _MOST_VALUES

    def of(self, value: Any, around: tuple[int, ...] = ()) -> Any:
        self._left -= 1
        if self._left < 0:
            raise ValueError(f"it has over {_MOST_VALUES:,} parts; name only the fields that rules need")
        if type(value) in _SCALARS:
            return value
        if isinstance(value, Enum):
            return value.name
        if id(value) in around or len(around) > _DEEPEST:
            return None
        around = (*around, id(value))
        if isinstance(value, (str, int, float)):
            return value
        if hasattr(type(value), "__float__") and not hasattr(type(value), "__len__"):
            return float(value)
        if isinstance(value, dict):
            return {str(self.of(key, around)): self.of(inner, around) for key, inner in value.items()}
        if isinstance(value, (set, frozenset)):
            return sorted((self.of(each, around) for each in value), key=str)
        if isinstance(value, (type, ModuleType)) or callable(value):
            return getattr(value, "__name__", None)
        fields = None if isinstance(value, (list, tuple)) else variables.attributes_of(value)
        if fields:
            return {name: self.of(inner, around) for name, inner in fields.items() if not callable(inner)}
        # A generator of the game's own would be used up.
        is_ours = getattr(getattr(value, "gi_code", None), "co_filename", "") == "<STATE>"
        if is_ours or (hasattr(type(value), "__iter__") and hasattr(type(value), "__len__")):
            return [self.of(each, around) for each in value]
        return type(value).__name__


class State:
    def __init__(self, expressions: dict[str, str]) -> None:
        self._codes: dict[str, CodeType] = {}
        self._faults: dict[str, str] = {}
        for name, expression in expressions.items():
            try:
                self._codes[name] = compile(expression, "<STATE>", "eval")
            except (SyntaxError, ValueError) as error:
                self._faults[name] = f"it is not a Python expression: {error}"
        self._names = {name for code in self._codes.values() for name in _names_in(code)}
        self._selves: list[Any] = []
        self._objects: dict[str, Any] = {}
        """Those in the locals when the game last waited. Unlike a number, an object is still true at the end."""
        self._is_busy = False

    def _space(self, frame: FrameType | None) -> dict[str, Any]:
        """Globals come first, then the locals of running functions from the outermost in, then fields of a `self`."""
        running: dict[str, dict[str, Any]] = {}
        has_ended = frame is None
        while frame:
            if frame.f_code.co_filename in variables.own_files and frame.f_code.co_flags & 1:
                running.setdefault(frame.f_code.co_name, frame.f_locals)
            frame = frame.f_back
        modules, inner = variables.own_modules(), list(reversed(running.values()))
        if has_ended:
            inner = [self._objects]
        else:
            self._selves = [each["self"] for each in inner if "self" in each]
            held = [(name, each[name]) for each in reversed(inner) for name in self._names.intersection(each)]
            self._objects = {name: value for name, value in held if hasattr(value, "__dict__")}
        spaces = [*modules.values(), *inner, *(variables.attributes_of(each) or {} for each in self._selves)]
        found: dict[str, Any] = {}
        definitions: dict[str, Any] = {}
        for space in spaces:
            for name in self._names.intersection(space):
                value = space[name]
                if isinstance(value, ModuleType):
                    if getattr(value, "__file__", None) in variables.own_files or value.__name__ == "math":
                        definitions.setdefault(name, value)
                else:
                    (definitions if callable(value) else found).setdefault(name, value)
        for space in modules.values():
            stem = space["__file__"].removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]
            if stem in self._names and space["__name__"] in sys.modules:
                definitions.setdefault(stem, sys.modules[space["__name__"]])
        return {"__builtins__": _BUILTINS, "locals_of": running.__getitem__, **definitions, **found}

    def row(self, frame: FrameType | None) -> str:
        if self._is_busy:
            raise RuntimeError("an expression waits for input")
        self._is_busy = True
        try:
            return self._row(self._space(frame))
        finally:
            self._is_busy = False

    def _row(self, space: dict[str, Any]) -> str:
        values, problems = {}, dict(self._faults)
        for name, code in self._codes.items():
            try:
                value = eval(code, space)
                values[name] = value if type(value) in _SCALARS else _Plain().of(value)
            except Exception as error:
                problems[name] = f"{type(error).__name__}: {error}"
        text = _encode({"values": values, "problems": problems})
        while len(text) > _LONGEST_ROW and values:
            del values[name := max(values, key=lambda each: len(_encode(values[each])))]
            problems[name] = f"STATE comes to over {_LONGEST_ROW:,} characters, and this is its largest part"
            text = _encode({"values": values, "problems": problems})
        return f"$state{page.FIELD}{text}"


def attach(path: str) -> None:
    with open(path, encoding="utf-8") as file:
        variables.read_state = State(json.load(file)).row
    atexit.register(variables.before_end)
