"""The tables that a game's source looks things up in, in any language: which variable picks from which keys."""

import re
from collections import defaultdict
from collections.abc import Iterable

from playtroupe.model.code.source import SourceFile

Keys = tuple[str | int, ...]
# A cell of a grid has two indexes, and a place on a map is no key.
_LOOKUP = re.compile(
    r"\b([A-Za-z_]\w*)(?:\[|\.get\()\s*(?:[\w$]+(?:\.|->))*([A-Za-z_]\w{2,})\s*[\])](?!\s*\[[^\"'])"
)
_LITERAL = re.compile(r"\b([A-Za-z_]\w*)(?:\[\w*\])?(?:\s*:[\w\[\], ]*)?\s*[=:]\s*([\[{(])")
_TOKEN = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|(?://|#)[^\n]*|/\*.*?\*/|\w+|\S""", re.DOTALL)
_MOST_KEYS, _LONGEST_KEY = 200, 40


def _keys_at(text: str, start: int) -> Keys:
    """Of the literal that opens there: a mapping's keys, or a list's positions."""
    depth, items = 0, [list[str]()]
    for found in _TOKEN.finditer(text, start):
        token = found[0]
        if token in ")]}":
            depth -= 1
        if depth == 1 and token == ",":
            items.append([])
        elif depth == 1 and not token.startswith(("//", "#", "/*")):
            items[-1].append(token)
        if token in "([{":
            depth += 1
        if not depth or len(items) > _MOST_KEYS:
            break
    items = [item for item in items if item]
    named = [item[0] for item in items if item[1:2] == [":"] and len(item[0]) <= _LONGEST_KEY]
    if named:
        return tuple(int(key) if key.isdecimal() else key.strip("\"'") for key in named)
    return () if any("for" in item for item in items) else tuple(range(len(items)))


def keys_by_variable(files: Iterable[SourceFile]) -> dict[str, list[Keys]]:
    """By the last part of the variable's name, in small letters."""
    texts = [file.text for file in files]
    indexes: dict[str, set[str]] = defaultdict(set)
    for text in texts:
        for table, variable in _LOOKUP.findall(text):
            indexes[table].add(variable.lower())
    found: dict[str, list[Keys]] = defaultdict(list)
    for text in texts:
        for literal in _LITERAL.finditer(text):
            if literal[1] in indexes and len(keys := _keys_at(text, literal.start(2))) > 1:
                for variable in sorted(indexes[literal[1]]):
                    found[variable].append(keys)
    return dict(found)
