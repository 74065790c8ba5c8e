"""How a worker finds its copy of the game, and proves that it is the coordinator's."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from playtroupe.drivers.process.runtimes import is_private
from playtroupe.model.config import CONFIG_NAME
from playtroupe.model.errors import LaunchError
from playtroupe.model.files import digest_of
from playtroupe.model.game import KEPT_FOLDER, Clock, Game
from playtroupe.model.replay import image_of
from playtroupe.project.games import demo_folder
from playtroupe.workers import worker

PROJECT_VARIABLE = "PLAYTROUPE_PROJECT"
_NOT_THE_GAME = frozenset({"__pycache__", KEPT_FOLDER, CONFIG_NAME})


class Papers(NamedTuple):
    """What the coordinator's game is."""

    build: str
    clocks: tuple[Clock, ...]
    files: dict[str, str]
    """SHA-256 by path from the game's folder. The build covers code, and a game is its data too."""


def _digest(path: Path) -> str | None:
    try:
        return digest_of(path) if path.is_file() else None
    except OSError:
        return None


def _files_in(folder: Path, out: Path | None) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        if "pyvenv.cfg" in names or (Path(parent) == out != folder):
            folders.clear()
            continue
        folders[:] = [name for name in folders if name[0] != "." and name not in _NOT_THE_GAME]
        paths = (Path(parent, name) for name in names if name[0] != "." and name not in _NOT_THE_GAME)
        yield from filter(Path.is_file, paths)


def _is_our_output(path: Path) -> bool:
    with suppress(OSError):
        return any(os.path.samestat(path.stat(), os.fstat(stream)) for stream in (1, 2))
    return False


def papers_of(game: Game, machine: worker.Machine, out: Path | None) -> Papers:
    config, container = game.config, game.config.container
    # The web and Godot drivers' builds cover all of their files, as an image's digest does.
    sees_folder = config.command and (container is None or container.folder) and not is_private(game.folder)
    paths = list(_files_in(game.folder, out and out.resolve())) if sees_folder else []
    paths += [game.project / config.adapter] if config.adapter else []
    digests = {
        os.path.relpath(path, game.folder): _digest(path) for path in paths if not _is_our_output(path)
    }
    return Papers(machine.build, machine.clocks, {name: each for name, each in digests.items() if each})


def _copy_here(game: Game, papers: Papers) -> Game:
    if game.demo:
        return replace(game, folder=(demo_folder(game.demo) / game.config.cwd).resolve())
    project = Path(os.environ.get(PROJECT_VARIABLE) or game.project).resolve()
    folder = Path(os.path.realpath(project / os.path.expanduser(game.config.cwd)))  # noqa: PTH111
    if folder.is_dir():
        return replace(game, project=project, folder=folder)
    if game.config.command and not papers.files:
        # An installed program needs no folder, and a game that starts in / is given an empty one.
        return replace(game, project=project, folder=Path("/"))
    raise LaunchError(
        f"It has no {folder}.",
        f"Copy the project there, or start the worker with {PROJECT_VARIABLE} set to where its copy is.",
    )


def open_seat(papers: Papers, seat: str, game: Game) -> worker.Machine:
    """Runs on the worker. Its own driver applies the sandbox and the trust rule."""
    game = _copy_here(game, papers)
    if wrong := [name for name, digest in papers.files.items() if _digest(game.folder / name) != digest]:
        more = f" and {len(wrong) - 3} more" * (len(wrong) > 3)
        raise LaunchError(
            f"Its copy of the game in {game.folder} lacks or differs in {', '.join(sorted(wrong)[:3])}{more}.",
            "Copy the game's folder to it again.",
        )
    machine = worker.open_seat(seat, game)
    if (theirs := image_of(machine.build)) != (ours := image_of(papers.build)):
        raise LaunchError(f"Its image is {theirs}, not {ours}.", "Pull or load the same image there.")
    if machine.build != papers.build:
        raise LaunchError(
            f"Its build of the game is {machine.build}, not {papers.build}.",
            "Give it the same program or interpreter, and the same scripts and no others.",
        )
    if lacking := [clock for clock in papers.clocks if clock not in machine.clocks]:
        raise LaunchError(f"It lacks the {lacking[0]} clock.", "Run `playtroupe doctor` there.")
    return machine
