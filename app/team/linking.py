"""A project's link to a hub, and what it remembers of the last exchange."""

import json
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import tomlkit

from playtroupe.model.config import CONFIG_NAME
from playtroupe.model.errors import InputError, StoreError
from playtroupe.model.game import DATA_FOLDER, HUB_FOLDER, Game
from playtroupe.model.link import Link
from playtroupe.model.schema import refuse_newer_format
from playtroupe.project.files import read_text
from playtroupe.project.games import load_game
from playtroupe.remote.client import Client
from playtroupe.remote.tokens import folder_name
from playtroupe.remote.transport import USUAL, Patience
from playtroupe.store.artifacts import inside, locked, write_atomically
from playtroupe.store.store import Store

_MEMORY_FORMAT = 1


def nearest_config() -> Path:
    here = Path.cwd()
    for folder in (here, *here.parents):
        if (folder / CONFIG_NAME).is_file():
            return folder / CONFIG_NAME
    raise InputError(
        f"There is no {CONFIG_NAME} in {here}, or above it.", "Write one: playtroupe init -- COMMAND"
    )


def link_of(game: Game) -> Link:
    if game.config.hub is None:
        raise InputError("This project is not linked to a hub.", "Link it: playtroupe hub link URL GAME")
    return game.config.hub


def linked_game(trusted: bool = False) -> Game:
    link_of(game := load_game(nearest_config(), trusted))
    return game


def client_for(game: Game, patience: Patience = USUAL) -> Client:
    link = link_of(game)
    return Client.logged_in(link.url, link.game, patience)


def write_link(config: Path, url: str, game: str) -> None:
    """The rest of the file stays as it is."""
    document = tomlkit.parse(read_text(config))
    document.setdefault("hub", tomlkit.table()).update(url=url, game=game)
    try:
        write_atomically(config.resolve(), tomlkit.dumps(document))
    except OSError as error:
        raise InputError(f"{config} cannot be written: {error.strerror}.", "Check the file.") from None


def folder_of(game: Game) -> Path:
    """One for each link, so that what was meant for one hub never goes to another."""
    link = link_of(game)
    return inside(game.project, DATA_FOLDER, HUB_FOLDER, folder_name(link.url, link.game)[:12])


@contextmanager
def on_disk(game: Game) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"{folder_of(game)} cannot be used: {error.strerror}."
        raise StoreError(cause, "Free some room, or check its permissions.") from error


@contextmanager
def remembered(game: Game, name: str) -> Iterator[dict[str, Any]]:
    """What both sides last agreed on. One process at a time has it, and changes to it are saved."""
    with closing(Store(game.project)), on_disk(game):
        (folder := folder_of(game)).mkdir(parents=True, exist_ok=True)
        path = inside(folder, f"{name}.json")
        with locked(folder):
            before: dict[str, Any] = {}
            with suppress(FileNotFoundError, ValueError, TypeError, KeyError):
                refuse_newer_format(document := json.loads(path.read_bytes()), _MEMORY_FORMAT, str(path))
                before = dict(document[name])
            memory = dict(before)
            try:
                yield memory
            finally:
                if memory != before:
                    write_atomically(path, json.dumps({"format": _MEMORY_FORMAT, name: memory}))


def merged(
    base: Mapping[str, Any], mine: Mapping[str, Any], theirs: Mapping[str, Any]
) -> tuple[dict[str, Any], list[str]]:
    """Each side's changes since `base`, and the fields that both changed differently. In those, theirs stand."""
    fields = {name: mine[name] if value == base[name] else value for name, value in theirs.items()}
    return fields, [name for name in fields if mine[name] not in (base[name], fields[name])]
