"""Which source files the user has agreed to send, and where."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path

from playtroupe.model.errors import InputError
from playtroupe.model.game import Game
from playtroupe.project.sources import Sources, is_the_game
from playtroupe.store.artifacts import write_atomically

_FORMAT = 1


def _record(game: Game, server: str) -> Path:
    """With the user, and not in the project: a clone must never agree on their behalf."""
    name = hashlib.sha256(json.dumps([str(game.project.resolve()), game.key, server]).encode()).hexdigest()[
        :32
    ]
    return user_state_path("playtroupe") / "shared-source" / f"{name}.json"


def note_consent(game: Game, server: str, paths: Iterable[str]) -> None:
    with suppress(OSError):
        _record(game, server).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(_record(game, server), json.dumps({"format": _FORMAT, "paths": list(paths)}))


def agreed_code(game: Game, server: str) -> dict[str, str]:
    """As it is today, less what has since come to be ignored."""
    with suppress(OSError, ValueError, KeyError, TypeError, InputError):
        paths = set(json.loads(_record(game, server).read_bytes())["paths"])
        return {
            path: text for path, text in Sources(game).files.items() if path in paths and is_the_game(path)
        }
    return {}
