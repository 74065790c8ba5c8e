"""The functions that never ran: first those that play came near, and apart those that nothing calls."""

import re
from collections import defaultdict
from functools import lru_cache
from pathlib import PurePath
from typing import NamedTuple

from playtroupe.model.code.source import Function
from playtroupe.model.results.coverage import Coverage, FileCoverage
from playtroupe.model.text import harmless
from playtroupe.perception.outline import outline_of

_WORD = re.compile(r"[A-Za-z_$][\w$]*")
# A language, an engine or a library calls these by their names.
_CALLED_FROM_OUTSIDE = re.compile(
    r"_|(?:main|constructor|init|preload|create|update|render|compose)$|(?:on|do|action)(?:_|[A-Z])"
)
_DEPTH = 3
_Key = tuple[str, Function]


class Functions(NamedTuple):
    unreached: tuple[str, ...] = ()
    """With the most code behind them first."""
    uncalled: tuple[str, ...] = ()
    """No other line of the measured code names them."""
    places_uncalled: frozenset[tuple[str, str]] = frozenset()
    """The same, each as its file and its name there."""


def _shown(path: str, function: Function) -> str:
    name = function.name
    is_a_method = "." in name or "::" in name or name[:1].isupper()
    return harmless(name if is_a_method else f"{PurePath(path).stem}.{name}")


def _called_as(function: Function) -> str:
    *owners, name = re.split(r"\.|::", function.name)
    return owners[-1] if name == "__init__" and owners else name


def _sizes(file: FileCoverage) -> dict[_Key, int]:
    """Of its functions that never ran, less those inside one that never ran either."""
    sizes, ran = defaultdict[_Key, int](int), set()
    for line, shape in outline_of(file.source).lines.items():
        if shape.owner:
            sizes[file.path, shape.owner] += 1
            if line in file.lines_run:
                ran.add(shape.owner)
    return {
        key: size for key, size in sizes.items() if key[1] not in ran and _WORD.fullmatch(_called_as(key[1]))
    }


def _heading_of(function: Function, rows: list[str]) -> int:
    above = range(min(function.first, len(rows)), 0, -1)
    name = _called_as(function)
    return next((line for line in above if name in rows[line - 1]), 0)


def _users(coverage: Coverage, names: set[str]) -> dict[str, set[_Key | None]]:
    """By name, the functions that mention it. None is anywhere outside one."""
    users = defaultdict[str, set[_Key | None]](set)
    for file in coverage.files:
        functions = sorted(file.source.functions, key=lambda each: each.first - each.last)
        owners = {line: each for each in functions for line in range(each.first, each.last + 1)}
        rows = file.source.text.split("\n")
        headings = {(_called_as(each), _heading_of(each, rows)) for each in functions}
        for number, text in enumerate(rows, 1):
            for name in names.intersection(_WORD.findall(text)):
                if (name, number) not in headings:
                    users[name].add((file.path, owners[number]) if number in owners else None)
    return users


@lru_cache(maxsize=1)
def functions_never_run(coverage: Coverage) -> Functions:
    sizes = {key: size for file in coverage.files for key, size in _sizes(file).items()}
    users = _users(coverage, {_called_as(function) for _, function in sizes})
    callers = {key: users.get(_called_as(key[1]), set()) - {key} for key in sizes}
    has_text = {file.path for file in coverage.files if file.source.text}
    uncalled = [
        key for key in sizes
        if not callers[key] and key[0] in has_text and not _CALLED_FROM_OUTSIDE.match(key[1].name.rpartition(".")[2])
    ]  # fmt: skip
    behind, flowing = dict[_Key, float](sizes), dict[_Key, float](sizes)
    for _ in range(_DEPTH):
        passed = defaultdict[_Key, float](float)
        for key, weight in flowing.items():
            for caller in filter(None, callers[key] & sizes.keys()):
                passed[caller] += weight / len(callers[key])
                behind[caller] += weight / len(callers[key])
        flowing = passed
    order = sorted(
        sizes.keys() - set(uncalled), key=lambda key: (not callers[key] - sizes.keys(), -behind[key], key)
    )
    return Functions(
        tuple(dict.fromkeys(_shown(*key) for key in order)),
        tuple(dict.fromkeys(_shown(*key) for key in uncalled)),
        frozenset((path, function.name) for path, function in uncalled),
    )
