"""What a game can see and write. This is what bubblewrap, containers and the bare machine have in common."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from playtroupe.drivers.process.launcher import Launcher
from playtroupe.drivers.process.program import named_files
from playtroupe.drivers.process.runtimes import is_private, node_modules_of
from playtroupe.drivers.process.signals import signal_name
from playtroupe.model.config import Limits
from playtroupe.model.game import DATA_FOLDER, Game
from playtroupe.model.observation import Exit, Observation

SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/snap"),
    *("/nix/store", "/gnu/store", "/sys/devices/system/cpu", "/run/current-system", "/home/linuxbrew"),
)
_COMMON_GROUND = (Path("/tmp"), Path("/var/tmp"), Path("/run"), Path("/var"), Path("/dev"), Path("/proc"))


# In a driver's scratch folder: what the agents need to read, and the file that they write to.
LENT_FOLDER, SIGNALS_FILE = "shared/instruments", "signals"
LENT_INSIDE = ("/run/playtroupe/instruments", "/run/playtroupe-signals")


class Preload(NamedTuple):
    library: Path
    page: Path


class Writable(NamedTuple):
    """A mount in a sandbox."""

    path: str
    holds_writes: bool = False
    original: Path | None = None
    """What it starts as. None is empty."""
    is_a_copy: bool = False


class Staged(NamedTuple):
    argv: list[str]
    cwd: str
    env: dict[str, str]
    mounts: Sequence[Sequence[str]] = ()
    """Where the game's writes are held in memory, by file system."""
    copies: Sequence[str] = ()
    """Where they are held on the disk."""
    command_at: int = 0
    """Where the game's own command begins in `argv`."""


def exit_from(status: int) -> Exit:
    return Exit(signal=signal_name(-status)) if status < 0 else Exit(code=status)


class Isolation(Protocol):
    description: str
    wrappers: int
    """How many processes of the sandbox's own stand above the game."""
    shields_signals: bool
    lent: tuple[str, str]
    """Where the game finds the lent folder and the signals file, if its variables name them."""

    def prepare(self, arguments: list[str], env: dict[str, str], preload: Preload | None) -> Staged:
        """Puts the game's files back as they were, and gives what to launch."""

    def exit(self, status: int) -> Exit:
        """How the game ended, when what was launched has ended with this status."""


class Lasting(Isolation, Protocol):
    """All that the game writes is in folders of ours."""

    folders: list[Path]
    resets: bool
    """Otherwise `prepare` leaves the files as the last launch did."""


Excuse = Callable[[Observation, bool], Observation]
"""Marks in a step what may be the sandbox's doing. It is told whether the step is the first."""


class Staging(NamedTuple):
    isolation: Isolation
    launcher: Launcher
    env: dict[str, str]
    conditions: dict[str, str]
    caveats: list[str]
    build: Callable[[], str]
    watchable: bool = True
    """We are allowed to see what the game's processes wait for."""
    excuse: Excuse | None = None
    lasting: Callable[[], Lasting] | None = None

    def order(
        self,
        limits: Limits,
        arguments: list[str],
        env: dict[str, str],
        preload: Preload | None,
        through: Sequence[str] = (),
    ) -> dict[str, object]:
        """What the keeper needs for one launch, apart from the terminal's size. `through` is put before the command."""
        isolation = self.isolation
        staged = isolation.prepare(arguments, self.env | env, preload)
        return staged._asdict() | {
            "argv": [*staged.argv[: staged.command_at], *through, *staged.argv[staged.command_at :]],
            "instrumented": preload is not None,
            "shield": isolation.shields_signals,
            "wrappers": isolation.wrappers,
            "memory": limits.memory_mb << 20,
            "writes": limits.writes_mb << 20,
            "processes": limits.processes + isolation.wrappers,
        }


def preloading(env: dict[str, str], library: str, page: str) -> dict[str, str]:
    """These lie on the game's stack. Other names or paths would move it, and change how kept memory bugs replay."""
    preloads = filter(None, (library, env.get("LD_PRELOAD")))
    return {"LD_PRELOAD": ":".join(preloads), "PLAYTROUPE_WORLD": page}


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
        paths += node_modules_of(path)
        for each in {path, path.resolve()}:
            alone = each.is_dir() or is_private(each.parent) or each.parent in _COMMON_GROUND
            paths.append(each if alone else each.parent)
    return outermost([path for path in paths if DATA_FOLDER not in path.parts])
