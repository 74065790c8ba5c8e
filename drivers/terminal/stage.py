"""A stage is what a game can see and write. This is what the sandbox and the open stage share."""

from pathlib import Path
from typing import NamedTuple, Protocol

from playtroupe.drivers.terminal.program import named_files
from playtroupe.drivers.terminal.runtimes import is_private
from playtroupe.model.game import DATA_FOLDER, Game

SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/snap"),
    *("/nix/store", "/gnu/store", "/sys/devices/system/cpu", "/run/current-system", "/home/linuxbrew"),
)
_COMMON_GROUND = (Path("/tmp"), Path("/var/tmp"), Path("/run"), Path("/var"), Path("/dev"), Path("/proc"))


class Instruments(NamedTuple):
    library: Path
    world: Path


class Staged(NamedTuple):
    argv: list[str]
    cwd: str
    env: dict[str, str]


class Stage(Protocol):
    description: str
    wrappers: int
    """How many processes of the sandbox's own stand above the game."""
    shields_signals: bool

    def prepare(self, arguments: list[str], env: dict[str, str], instruments: Instruments | None) -> Staged:
        """Puts the game's files back as they were, and gives what to launch."""


def instrumented(env: dict[str, str], library: str, world: str) -> dict[str, str]:
    preloads = filter(None, (library, env.get("LD_PRELOAD")))
    return {"LD_PRELOAD": ":".join(preloads), "PLAYTROUPE_WORLD": world}


def outermost(paths: list[Path]) -> list[Path]:
    unique = sorted(set(paths))
    return [
        path for path in unique if not any(path != other and path.is_relative_to(other) for other in unique)
    ]


def is_system(path: Path) -> bool:
    return any(path.is_relative_to(folder) for folder in SYSTEM)


def game_paths(game: Game, command: list[str], runtimes: list[Path]) -> list[Path]:
    """The game's folder, and what its command names elsewhere, along with the folder that holds it."""
    paths = [] if is_private(game.folder) else [game.folder]
    for path in named_files(command, game.folder):
        installed = is_system(path) or any(
            path.is_relative_to(runtime) for runtime in runtimes if runtime != path
        )
        if installed or is_private(path) or path in _COMMON_GROUND or not (path.is_file() or path.is_dir()):
            continue
        for each in {path, path.resolve()}:
            alone = each.is_dir() or is_private(each.parent) or each.parent in _COMMON_GROUND
            paths.append(each if alone else each.parent)
    return outermost([path for path in paths if DATA_FOLDER not in path.parts])
