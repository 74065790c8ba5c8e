"""What a game with no name in its config is called: after its own file, or else after its folder."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

_RUNNER = re.compile(
    r"(?:python|pypy|node|nodejs|deno|bun|tsx|ts-node|ruby|perl|php|lua|luajit|love|java|mono|dotnet|godot"
    r"|(?:ba|da|z)?sh|env|uv|poetry|pipenv|bundle|exec|run)[\d.]*"
)
_BUILD_TOOL = re.compile(r"npm|npx|pnpm|yarn|cargo|go|make|gradlew?|mvn")
_SAYS_NOTHING = frozenset(
    "main __main__ game app index run play start launch cli a src source bin build dist out target debug "
    "release public www web html export".split()
)


def _stem(word: str) -> str:
    """Without the suffix of a file, or the `.main` of a module."""
    return os.path.basename(word.rstrip("/")).partition(".")[0]  # noqa: PTH119


def name_at(folder: Path, word: str) -> str:
    """Of the nearest part of the path that says something."""
    path = Path(os.path.normpath(folder / word))
    names = (path.name if path == folder else _stem(path.name), *(each.name for each in path.parents))
    return next((name for name in names if name and name.lower() not in _SAYS_NOTHING), word)


def name_of_command(folder: Path, command: Sequence[str]) -> str:
    for index, word in enumerate(command):
        program = os.path.basename(word)  # noqa: PTH119
        if _BUILD_TOOL.fullmatch(program) or (index and word in ("-c", "-e")):
            break
        if not (_RUNNER.fullmatch(program) or word.startswith("-") or "=" in word):
            return name_at(folder, word)
    return name_at(folder, ".")
