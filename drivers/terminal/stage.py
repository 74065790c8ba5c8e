"""What a game can see and write: inside the sandbox, or in throwaway copies where there is none."""

import os
import stat
from pathlib import Path
from typing import NamedTuple, Protocol

from playtroupe.drivers.terminal.bubblewrap import ISOLATION, RESTORE_SIGNALS, Bubblewrap, can_overlay
from playtroupe.drivers.terminal.copies import Copy, remove
from playtroupe.drivers.terminal.program import named_files
from playtroupe.drivers.terminal.runtimes import homes, is_private, runtime_paths, runtime_variables
from playtroupe.model.errors import LaunchError
from playtroupe.model.game import DATA_FOLDER, Game

_SYSTEM = (
    *(
        "/usr",
        "/bin",
        "/sbin",
        "/lib",
        "/lib32",
        "/lib64",
        "/libx32",
        "/etc",
        "/opt",
        "/nix/store",
        "/gnu/store",
    ),
    *("/snap", "/sys/devices/system/cpu", "/run/current-system", "/home/linuxbrew"),
)
_SHARED_SCORES = ("/var/games", "/var/lib/games")
_ROOTS_SECRETS = ("/etc/shadow", "/etc/gshadow", "/etc/ssh", "/etc/ssl/private")
_COMMON_GROUND = (Path("/tmp"), Path("/var/tmp"), Path("/run"), Path("/var"), Path("/dev"), Path("/proc"))
_TEMPORARY_BYTES = str(512 << 20)
_LIBRARY, _WORLD = "/run/playtroupe/libplaytroupe.so", "/run/playtroupe/world"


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


def _instrumented(env: dict[str, str], library: str, world: str) -> dict[str, str]:
    preloads = filter(None, (library, env.get("LD_PRELOAD")))
    return {"LD_PRELOAD": ":".join(preloads), "PLAYTROUPE_WORLD": world}


def _outermost(paths: list[Path]) -> list[Path]:
    unique = sorted(set(paths))
    return [
        path for path in unique if not any(path != other and path.is_relative_to(other) for other in unique)
    ]


def _is_system(path: Path) -> bool:
    return any(path.is_relative_to(folder) for folder in _SYSTEM)


def _game_paths(game: Game, command: list[str], runtimes: list[Path]) -> list[Path]:
    """The game's folder, and what its command names elsewhere, along with the folder that holds it."""
    paths = [] if is_private(game.folder) else [game.folder]
    for path in named_files(command, game.folder):
        installed = _is_system(path) or any(
            path.is_relative_to(runtime) for runtime in runtimes if runtime != path
        )
        if installed or is_private(path) or path in _COMMON_GROUND or not (path.is_file() or path.is_dir()):
            continue
        for each in {path, path.resolve()}:
            alone = each.is_dir() or is_private(each.parent) or each.parent in _COMMON_GROUND
            paths.append(each if alone else each.parent)
    return _outermost([path for path in paths if DATA_FOLDER not in path.parts])


def _shown_paths(game: Game) -> list[Path]:
    paths = [(game.folder / Path(name).expanduser()).resolve() for name in game.config.show]
    if missing := [path for path in paths if not path.exists()]:
        raise LaunchError(f"{missing[0]} does not exist.", "Correct `show` in the config.")
    return paths


class Sandbox:
    wrappers = 2

    def __init__(
        self, bubblewrap: Bubblewrap, game: Game, command: list[str], env: dict[str, str], scratch: Path
    ):
        self._bubblewrap, self._command, self._scratch = bubblewrap, command, scratch
        self._copies: list[Copy] = []
        self.shields_signals = bubblewrap.restores_signals
        runtimes = runtime_paths(Path(command[0]), env)
        own = _game_paths(game, command, runtimes)
        mounts = {
            Path(folder): ["--size", _TEMPORARY_BYTES, "--tmpfs", str(folder)]
            for folder in ("/tmp", *homes())
        }
        mounts.pop(Path("/"), None)
        mounts[Path("/var/tmp")] = ["--dir", "/var/tmp"]
        for path in _outermost([*runtimes, *_shown_paths(game)]):
            if not _is_system(path) and not any(path.is_relative_to(folder) for folder in own):
                mounts[path] = ["--ro-bind", str(path), str(path)]
        for path in own:
            mounts[path] = self._writable(path)
        for folder in map(Path, _SHARED_SCORES):
            if folder.is_dir():
                mounts[folder] = self._writable_scores(folder)
        for data in {folder / DATA_FOLDER for folder in (game.project, *mounts) if folder not in homes()}:
            if data.is_dir() and (_is_system(data) or any(data.is_relative_to(folder) for folder in mounts)):
                mounts[data] = ["--tmpfs", str(data)]
        mounts.setdefault(game.folder, ["--dir", str(game.folder)])
        self._arguments = [
            *ISOLATION,
            "--hostname",
            "playtroupe",
            *self._system(),
            "--dev",
            "/dev",
            "--proc",
            "/proc",
        ]
        self._arguments += [word for path in sorted(mounts) for word in mounts[path]] + [
            "--chdir",
            str(game.folder),
        ]
        copied = any(copy.original.is_dir() for copy in self._copies)
        self.description = "bubblewrap, on a temporary copy" if copied else "bubblewrap"

    @staticmethod
    def _system() -> list[str]:
        arguments = []
        for path in map(Path, _SYSTEM):
            if path.is_symlink() and path.parent == Path("/"):
                arguments += ["--symlink", str(path.readlink()), str(path)]
            elif path.exists():
                arguments += ["--ro-bind", str(path), str(path)]
        for path in map(Path, _ROOTS_SECRETS if os.geteuid() == 0 else ()):
            if path.exists():
                arguments += ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", os.devnull, str(path)]
        return arguments

    def _copy_of(self, path: Path) -> Copy:
        return Copy(path.resolve(), self._scratch / f"copy-{len(list(self._scratch.iterdir()))}")

    def _writable(self, path: Path) -> list[str]:
        # In the sandbox not even root can write to another user's files, but a copy is our own.
        status = path.stat()
        writable = status.st_uid == os.geteuid() or status.st_mode & stat.S_IWOTH
        if path.is_dir() and writable and can_overlay(self._bubblewrap, str(path)):
            return ["--overlay-src", str(path), "--tmp-overlay", str(path)]
        self._copies.append(self._copy_of(path))
        return ["--bind", str(self._copies[-1].path), str(path)]

    def _writable_scores(self, folder: Path) -> list[str]:
        """Always a copy: the real files belong to the games group, which a sandboxed game cannot join."""
        copy = self._copy_of(folder)
        if can_overlay(self._bubblewrap, str(copy.path)):
            return ["--overlay-src", str(copy.path), "--tmp-overlay", str(folder)]
        self._copies.append(copy)
        return ["--bind", str(copy.path), str(folder)]

    def prepare(self, arguments: list[str], env: dict[str, str], instruments: Instruments | None) -> Staged:
        for copy in self._copies:
            copy.restore()
        argv = [self._bubblewrap.path, *self._arguments]
        # The loader's variables are for the game alone, not for bubblewrap.
        inside = {name: value for name, value in env.items() if name.startswith("LD_")}
        if instruments:
            argv += [
                "--ro-bind",
                str(instruments.library),
                _LIBRARY,
                "--bind",
                str(instruments.world),
                _WORLD,
            ]
            inside |= _instrumented(env, _LIBRARY, _WORLD)
        argv += [word for name, value in inside.items() for word in ("--setenv", name, value)]
        argv += ["--remount-ro", "/", "--", *(RESTORE_SIGNALS if self.shields_signals else ())]
        outside = {name: value for name, value in env.items() if name not in inside}
        return Staged([*argv, *self._command, *arguments], "/", {"HOME": str(homes()[0])} | outside)


class OpenStage:
    """No sandbox. The game still runs in a copy of its folder with an empty home, so that its saves are safe."""

    description = "none, on a temporary copy"
    wrappers = 0
    shields_signals = False

    def __init__(self, game: Game, command: list[str], env: dict[str, str], scratch: Path) -> None:
        self._scratch = scratch
        paths = _game_paths(game, command, runtime_paths(Path(command[0]), env))
        self._copies = []
        for index, path in enumerate(paths):
            (scratch / f"copy-{index}").mkdir()
            self._copies.append(
                Copy(path.resolve(), scratch / f"copy-{index}" / path.name, frozenset({scratch}))
            )
        self._places = {path: copy.path for path, copy in zip(paths, self._copies, strict=True)}
        self._cwd = self._moved(game.folder) or scratch / "home"
        self._command = [self._word(word, game.folder) for word in command]

    def _moved(self, path: Path) -> Path | None:
        return next(
            (new / path.relative_to(old) for old, new in self._places.items() if path.is_relative_to(old)),
            None,
        )

    def _word(self, word: str, folder: Path) -> str:
        for path in named_files([word], folder):
            if word.startswith(("/", "..")) or not self._moved(folder):
                return str(self._moved(path) or path)
        return word

    def prepare(self, arguments: list[str], env: dict[str, str], instruments: Instruments | None) -> Staged:
        for copy in self._copies:
            copy.restore()
        fresh = {"HOME": self._scratch / "home", "TMPDIR": self._scratch / "tmp"}
        for folder in fresh.values():
            remove(folder)
            folder.mkdir()
        env = runtime_variables() | {name: str(folder) for name, folder in fresh.items()} | env
        if instruments:
            # The loader splits its list at spaces, which our installation's path may have.
            link = self._scratch / "libplaytroupe.so"
            if not link.is_symlink():
                link.symlink_to(instruments.library)
            env |= _instrumented(env, str(link), str(instruments.world))
        return Staged([*self._command, *arguments], str(self._cwd), env)
