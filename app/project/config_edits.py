"""Adds a setting to a game's config at the user's request. The rest of the file stays as it is."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tomlkit

from playtroupe.model.config import CONFIG_FORMAT, CONFIG_NAME, Config
from playtroupe.model.errors import InputError
from playtroupe.model.game import Game
from playtroupe.project.files import read_text
from playtroupe.project.games import configured_games
from playtroupe.store.artifacts import write_atomically


def launch_settings(config: Config) -> dict[str, Any]:
    """What a new config needs to start the same game in the same way."""
    start = {"command": list(config.command)} if config.command else {"target": config.target}
    return start if config.driver == "terminal" else {"driver": config.driver, **start}


def _config_of(game: Game) -> tuple[Path, tomlkit.TOMLDocument]:
    """A game that has none gets one."""
    if game.demo:
        raise InputError("A demo's config cannot be changed.", "Try this on a game of your own.")
    for name, other in configured_games(game.project).items():
        if other.key == game.key:
            return game.project / name, tomlkit.parse(read_text(game.project / name))
    path = game.project / CONFIG_NAME
    if path.exists() or path.is_symlink():
        raise InputError(
            f"{path} is for another game.", f"Give {game.name} a folder and a config of its own."
        )
    return path, tomlkit.parse(tomlkit.dumps({"format": CONFIG_FORMAT} | launch_settings(game.config)))


def add_to_list(game: Game, place: Sequence[str], value: str, as_table: str = "") -> Path:
    """`place` is the list's name, after those of its tables. In a list of `[[tables]]`, it goes under `as_table`."""
    path, document = _config_of(game)
    table: Any = document
    for name in place[:-1]:
        table = table.setdefault(name, tomlkit.table())
    if place[-1] not in table:
        table[place[-1]] = [value]
    elif isinstance(items := table[place[-1]], tomlkit.items.AoT):
        items.append({as_table: value})
    elif value not in items:
        items.append(value)
    try:
        write_atomically(path.resolve(), tomlkit.dumps(document))
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.", "Check the file.") from None
    return path


def allow(game: Game, origin: str) -> Path:
    return add_to_list(game, ("options", "allow"), origin)


def add_rule(game: Game, check: str) -> Path:
    return add_to_list(game, ("invariants",), check, as_table="check")


def offer_to_allow(origin: str) -> str:
    return (
        f"The game needs a script from {origin}. If you allow that site in the config, the script is fetched once "
        "and kept for replays, and the game can reach that site."
    )
