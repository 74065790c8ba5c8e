"""Carries out the cheats that the driver has left in the shared file, as the game gets its next input."""

from __future__ import annotations

import ctypes
import json
import random
from types import FrameType, FunctionType, ModuleType
from typing import Any

from . import page, variables

_NEAR_ENOUGH, _MOST_SEEDS = 0.0005, 100_000


def _force_draw(share: float) -> None:
    """The generator cannot be told a value. It gets a seed that gives nearly that, and whole numbers are worked out."""
    generator: Any = random._inst
    seed = next(
        each for each in range(_MOST_SEEDS) if abs(random.Random(each).random() - share) < _NEAR_ENOUGH
    )
    generator.seed(seed)
    forced = generator.getstate()

    def below(limit: int) -> int:
        del generator._randbelow
        if generator.getstate() != forced:
            return int(generator._randbelow(limit))
        generator.random()
        return min(limit - 1, int(share * limit))

    generator._randbelow = below


def _key(holder: Any, part: str) -> Any:
    keys = range(len(holder)) if isinstance(holder, list) else holder
    return next(key for key in keys if str(key).lower() == part)


def _set_inside(holder: Any, path: list[str], value: Any) -> None:
    is_an_object = not isinstance(holder, (dict, list))
    parts = variables.attributes_of(holder) if is_an_object else holder
    key = _key(parts, path[0])
    if path[1:]:
        _set_inside(parts[key], path[1:], value)  # type: ignore[index]
    elif is_an_object:
        object.__setattr__(holder, key, value)
    else:
        holder[key] = value


def _spaces(frame: FrameType | None) -> list[tuple[str, dict[str, Any], FrameType | None]]:
    """Each with its scope's name, in the order in which `variables` prefers them: globals, then locals."""
    spaces: list[tuple[str, dict[str, Any], FrameType | None]] = []
    while frame:
        if frame.f_code.co_filename in variables.own_files and frame.f_code.co_flags & 1:
            spaces.append((frame.f_code.co_name.lower(), frame.f_locals, frame))
        frame = frame.f_back
    modules = variables.own_modules().items()
    return [*((path.rpartition("/")[2][:-3].lower(), space, None) for path, space in modules), *spaces]


def _set(name: str, value: Any, frame: FrameType | None) -> None:
    first, *path = name.split(".")
    scope, _, first = first.rpartition(":")
    for where, space, owner in _spaces(frame):
        holder = space.get("self")
        is_self = owner and path and first in ("self", type(holder).__name__.lower()) and "self" in space
        if is_self and path[0] in map(str.lower, variables.attributes_of(holder) or ()):
            return _set_inside(holder, path, value)
        names = (each for each in space if each.lower() == first != "self")
        key = next(
            (each for each in names if not isinstance(space[each], (type, FunctionType, ModuleType))), None
        )
        if key is None or not scope.endswith(where if scope else ""):
            continue
        if path:
            return _set_inside(space[key], path, value)
        space[key] = value
        # Before Python 3.13, a function's locals are a copy.
        if owner and type(space) is dict:
            ctypes.pythonapi.PyFrame_LocalsToFast(ctypes.py_object(owner), 0)
        return None
    raise LookupError(name)


def apply(frame: FrameType | None) -> None:
    for name, value in json.loads(page.take_cheats()):
        try:
            if name:
                _set(name, value, frame)
            else:
                _force_draw(value)
        except Exception:
            page.log("unset", name)
