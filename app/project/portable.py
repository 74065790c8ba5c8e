"""A game's settings as a colleague's clone would have them."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from playtroupe.drivers.process import program
from playtroupe.model.game import Game
from playtroupe.project.games import configured_games

_OPTION = re.compile(r"(--?[\w-]+=)?(.*)", re.DOTALL)
_ON_EVERY_MACHINE = ("/usr/bin/", "/bin/", "/usr/games/", "/usr/local/bin/")


def _relative(word: str, game: Game, base: Path) -> str:
    option, path = _OPTION.findall(word)[0]
    if os.path.isabs(path) and Path(path).is_relative_to(game.project):  # noqa: PTH117
        return f"{option}{os.path.relpath(path, base)}"
    return word


def _program(word: str, game: Game) -> str:
    if (inside := _relative(word, game, game.folder)) != word:
        return inside if "/" in inside else f"./{inside}"
    name = Path(word).name
    found = shutil.which(name, path=program.environment(game)["PATH"])
    if word.startswith("/") and found and os.path.realpath(found) == os.path.realpath(word):
        return name
    return program.OUR_PYTHON if word == sys.executable else word


def absolute_paths(game: Game) -> Iterator[str]:
    config = game.config
    # In a container, the command and the variables name paths of the image.
    ours = config.container.mounts.values() if config.container else (*config.command, *config.env.values())
    for word in (*ours, config.target, config.cwd, *config.show, config.adapter or ""):
        if (path := _OPTION.findall(word)[0][1]).startswith("/") and os.path.exists(path):  # noqa: PTH110
            yield from [path] * (not path.startswith(_ON_EVERY_MACHINE))


def portable(game: Game) -> Game:
    """The game as a colleague's clone would name it."""
    if game.demo:
        return game
    config, command = game.config, game.config.command
    changes: dict[str, object] = {
        "command": (
            *(_program(word, game) for word in command[:1]),
            *(_relative(word, game, game.folder) for word in command[1:]),
        ),
        "target": _relative(config.target, game, game.folder),
        "cwd": _relative(config.cwd, game, game.project),
        "show": tuple(_relative(word, game, game.folder) for word in config.show),
        "env": {name: _relative(value, game, game.folder) for name, value in config.env.items()},
        "adapter": config.adapter and _relative(config.adapter, game, game.project),
    }
    if container := config.container:
        mounts = {place: _relative(path, game, game.folder) for place, path in container.mounts.items()}
        changes |= {
            "command": command,
            "env": config.env,
            "container": container.model_copy(update={"mounts": mounts}),
        }
    return replace(game, config=config.model_copy(update=changes))


def config_name(game: Game) -> str | None:
    """Of the project's config that starts this game."""
    key = portable(game).key
    return next(
        (name for name, each in configured_games(game.project).items() if portable(each).key == key), None
    )
