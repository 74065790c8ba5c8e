"""Games as a person names them, and the list of recent ones."""

import os
import re
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from playtroupe.model.errors import InputError
from playtroupe.model.game import Game
from playtroupe.project import preferences
from playtroupe.project.games import DEMO_PREFIX, command_game, load_game

_MOST_RECENT = 8
_URL = re.compile(r"[a-z][a-z0-9+.-]*://", re.IGNORECASE)


class Choice(NamedTuple):
    text: str
    """A `GAME` as the commands take it, or a command line."""
    folder: str = ""
    """Where the command is run. Empty for anything but a command."""

    @classmethod
    def of_target(cls, target: str) -> "Choice":
        named = target.startswith(DEMO_PREFIX) or _URL.match(target)
        return cls(target if named else os.path.abspath(os.path.expanduser(target)))  # noqa: PTH100, PTH111

    @classmethod
    def of_command(cls, words: Iterable[str]) -> "Choice":
        return cls(shlex.join(words), str(Path.cwd()))

    @classmethod
    def typed(cls, text: str) -> "Choice":
        try:
            words = shlex.split(text)
        except ValueError as error:
            words, problem = [], f"That command cannot be read: {error}."
        else:
            problem = "Nothing was typed."
        # A folder's name may have spaces or an apostrophe in it, and may come quoted.
        for name in (text, *(words if len(words) == 1 else ())):
            path = os.path.expanduser(name)  # noqa: PTH111
            is_file = name.lower().endswith((".toml", ".json")) and (len(words) == 1 or os.path.isfile(path))  # noqa: PTH113
            if name.startswith(DEMO_PREFIX) or _URL.match(name) or is_file or os.path.isdir(path):  # noqa: PTH112
                return cls.of_target(name)
        if not words:
            raise InputError(problem, "Check its quotes.")
        return cls.of_command(map(os.path.expanduser, words))

    def game(self, trusted: bool = False) -> Game:
        if not self.folder:
            return load_game(self.text, trusted)
        return command_game(shlex.split(self.text), trusted, Path(self.folder))


def recent() -> list[Choice]:
    """Newest first."""
    rows = preferences.read("recent")
    pairs = [row for row in rows if isinstance(row, list) and len(row) == 2] if isinstance(rows, list) else []
    return [Choice(*pair) for pair in pairs if all(isinstance(part, str) for part in pair)]


def remember(choice: Choice) -> None:
    if not choice.text.startswith(DEMO_PREFIX):
        preferences.write(
            "recent", [choice, *(other for other in recent() if other != choice)][:_MOST_RECENT]
        )


def forget(choice: Choice) -> None:
    preferences.write("recent", [other for other in recent() if other != choice])
