"""A game inside bubblewrap: what is shown, what is hidden, and where writes vanish."""

import os
import stat
from pathlib import Path

from playtroupe.drivers.process.copies import Copy
from playtroupe.drivers.process.runtimes import homes, runtime_paths
from playtroupe.drivers.sandbox.bubblewrap_support import ISOLATION, RESTORE_SIGNALS, Bubblewrap, can_overlay
from playtroupe.drivers.sandbox.isolation import (
    LENT_FOLDER,
    LENT_INSIDE,
    SIGNALS_FILE,
    SYSTEM,
    Preload,
    Staged,
    game_paths,
    is_system,
    outermost,
    preloading,
)
from playtroupe.model.errors import LaunchError
from playtroupe.model.game import DATA_FOLDER, Game

_SHARED_SCORES = ("/var/games", "/var/lib/games")
_ROOTS_SECRETS = ("/etc/shadow", "/etc/gshadow", "/etc/ssh", "/etc/ssl/private")
_TEMPORARY_BYTES = str(512 << 20)
_LIBRARY, _PAGE = "/run/playtroupe/libplaytroupe.so", "/run/playtroupe/world"


def _shown_paths(game: Game) -> list[Path]:
    paths = list(map(game.real_path, game.config.show))
    if missing := [path for path in paths if not path.exists()]:
        raise LaunchError(f"{missing[0]} does not exist.", "Correct `show` in the config.")
    return paths


class BubblewrapIsolation:
    wrappers = 2
    lent = LENT_INSIDE

    def __init__(
        self,
        bubblewrap: Bubblewrap,
        game: Game,
        command: list[str],
        env: dict[str, str],
        scratch: Path,
        in_place: bool = False,
    ):
        self._bubblewrap, self._command, self._scratch = bubblewrap, command, scratch
        self._copies: list[Copy] = []
        self.shields_signals = bubblewrap.restores_signals
        if self.shields_signals and "=" in command[0]:
            self._command = ["/bin/sh", "-c", 'exec "$0" "$@"', *command]  # env would take it for a variable.
        runtimes = runtime_paths(Path(command[0]), env)
        own = game_paths(game, command, runtimes)
        mounts = {
            folder: ["--size", _TEMPORARY_BYTES, "--tmpfs", str(folder)]
            for folder in (Path("/tmp"), *homes())
        }
        mounts.pop(Path("/"), None)
        mounts[Path("/var/tmp")] = ["--dir", "/var/tmp"]
        for path in outermost([*runtimes, *_shown_paths(game)]):
            if not is_system(path) and not any(path.is_relative_to(folder) for folder in own):
                mounts[path] = ["--ro-bind", str(path), str(path)]
        for path in own:
            kept = in_place and path == game.folder
            mounts[path] = ["--bind", str(path), str(path)] if kept else self._writable(path)
        for folder in map(Path, _SHARED_SCORES):
            if folder.is_dir():
                mounts[folder] = self._writable_scores(folder)
        shown = [path for path, mount in mounts.items() if mount[0] not in ("--size", "--dir")]
        self._data_folders = [
            folder / DATA_FOLDER
            for folder in sorted({game.project, *shown})
            if is_system(folder) or any(folder.is_relative_to(path) for path in shown)
        ]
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
        for path in map(Path, SYSTEM):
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

    def prepare(self, arguments: list[str], env: dict[str, str], preload: Preload | None) -> Staged:
        for copy in self._copies:
            copy.restore()
        argv = [self._bubblewrap.path, *self._arguments]
        # Checked for each episode, because the store may be made after the driver.
        argv += [
            word for data in filter(os.path.isdir, self._data_folders) for word in ("--tmpfs", str(data))
        ]
        # The loader's variables are for the game alone, not for bubblewrap.
        inside = {name: value for name, value in env.items() if name.startswith("LD_")}
        if preload:
            argv += [
                "--ro-bind",
                str(preload.library),
                _LIBRARY,
                "--bind",
                str(preload.page),
                _PAGE,
            ]
            inside |= preloading(env, _LIBRARY, _PAGE)
        if self.lent[1] in env.values():
            argv += ["--ro-bind", str(self._scratch / LENT_FOLDER), self.lent[0]]
            argv += ["--bind", str(self._scratch / SIGNALS_FILE), self.lent[1]]
        argv += [word for name, value in inside.items() for word in ("--setenv", name, value)]
        argv += ["--remount-ro", "/", "--", *(RESTORE_SIGNALS if self.shields_signals else ())]
        outside = {name: value for name, value in env.items() if name not in inside}
        return Staged([*argv, *self._command, *arguments], "/", {"HOME": str(homes()[0])} | outside)
