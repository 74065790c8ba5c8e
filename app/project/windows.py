"""Tells whether a command opens a window, for a game whose config names no driver."""

import hashlib
import mmap
import os
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from playtroupe.drivers import open_driver
from playtroupe.drivers.contract import Patience
from playtroupe.drivers.desktop.agent import library_path
from playtroupe.drivers.process import program
from playtroupe.drivers.sandbox import building
from playtroupe.evidence.failed_starts import NO_DISPLAY
from playtroupe.model.errors import PlaytroupeError
from playtroupe.model.files import cache_folder
from playtroupe.model.game import Clock, Game, Setup

_IN_A_PROGRAM = re.compile(
    rb"lib(?:SDL|X11|xcb|GL|glfw|sfml|raylib|allegro|love|Qt\d|gtk|tk\d)|SDL3?_DYNAMIC|UnityPlayer|\0exec[lv]"
)
_IN_PYTHON = re.compile(
    rb"\b(?:pygame|pgzrun|pyglet|tkinter|turtle|arcade|pyxel|tcod|pyray|raylib|kivy|ursina|panda3d|direct|sdl2|"
    rb"PyQt\d|PySide\d|wx|glfw|OpenGL|gi)\b[ .\r\n,]"
)
_IN_A_MANIFEST = re.compile(rb"sdl|winit|quad\b|glfw|raylib|minifb|x11|ebiten|ggez|bevy|piston|sfml")
_RUNS_TERMINAL_GAMES = re.compile(r"node|np[mx]|yarn|pnpm|deno|bun|perl|lua[\d.]*")
_PYTHON = re.compile(r"(?:python|pypy)[\d.]*")
_MOST_FILES, _MOST_FOLDERS = 400, 200
_PATIENCE = Patience(startup=10)


def _holds(path: Path, pattern: re.Pattern[bytes]) -> bool:
    with (
        suppress(OSError, ValueError),
        path.open("rb") as file,
        mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data,
    ):
        return bool(pattern.search(data))
    return False


def _python_files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in islice(os.walk(folder), _MOST_FOLDERS):
        folders[:] = [name for name in folders if name[0] != "." and "venv" not in name]
        yield from (path for name in names if name.endswith(".py") and (path := Path(parent, name)).is_file())


def _may_open_one(command: list[str], folder: Path) -> bool:
    """A launch takes time, so it is spared where the files rule a window out."""
    first, *named = [path for path in program.named_files(command, folder) if path.is_file()]
    if _PYTHON.fullmatch(first.name):
        module = command[command.index("-m") + 1 :][:1] if "-m" in command else []
        is_local = any((folder / name.partition(".")[0]).is_dir() for name in module)
        if not (is_local or (named and named[0].suffix == ".py")):
            return "-c" not in command or bool(
                _IN_PYTHON.search(" ".join([*command, ""]).encode(errors="replace"))
            )
        files = _python_files(named[0].parent if named else folder)
        return any(_holds(path, _IN_PYTHON) for path in (*named[:1], *islice(files, _MOST_FILES)))
    if building.needs_building(command):
        return any(_holds(folder / name, _IN_A_MANIFEST) for name in ("Cargo.lock", "Cargo.toml", "go.mod"))
    if _RUNS_TERMINAL_GAMES.fullmatch(first.name):
        return False
    is_a_tool = len(command) > 1 and not first.is_relative_to(folder) and first.parent.name != "games"
    return is_a_tool or program.interpreter(first, "") is not None or _holds(first, _IN_A_PROGRAM)


def _is_seen_to_open_one(game: Game, library: Path) -> bool | None:
    """It is started in a terminal with no display, so a game that can do without one stays a terminal game.

    None if it ends for some other reason.
    """
    ours = {
        "LD_PRELOAD": str(library),
        "SDL_DYNAMIC_API": str(library),
        "SDL3_DYNAMIC_API": str(library),
        "PLAYTROUPE_LOOKS_FOR_A_WINDOW": "1",
    }
    quiet = {"SDL_VIDEODRIVER": "offscreen", "SDL_AUDIODRIVER": "dummy"}
    changes = {"env": quiet | game.config.env | ours, "show": (*game.config.show, str(library))}
    trial = replace(game, config=game.config.model_copy(update=changes))
    with (
        closing(open_driver(trial)) as driver,
        closing(driver.start(Setup(clock=Clock.REAL), _PATIENCE)) as episode,
    ):
        seen = episode.observe()
    has_asked = "[playtroupe: asks for a display]" in seen.output or NO_DISPLAY.search(seen.output[-2000:])
    if (seen.exit and has_asked) or "[playtroupe: opens a window]" in seen.output:
        return True
    return None if seen.over else False


def opens_a_window(game: Game) -> bool:
    """The answer is kept until the game changes. What keeps a game from starting is for its run to report."""
    library = library_path()
    if not (library and game.config.command) or game.config.container:
        return False
    with suppress(PlaytroupeError):
        command = program.command_line(game, program.environment(game)["PATH"])
        if not _may_open_one(command, game.folder):
            return False
        facts = f"{game.folder} {command} {game.config.show} {program.build_hash(command, game.folder)}"
        note = cache_folder() / "windows" / hashlib.sha256(facts.encode(errors="replace")).hexdigest()[:24]
        if note.exists():
            return bool(note.stat().st_size)
        if (answer := _is_seen_to_open_one(game, library)) is not None:
            with suppress(OSError):
                note.parent.mkdir(parents=True, exist_ok=True)
                note.write_text("window" if answer else "")
        return bool(answer)
    return False
