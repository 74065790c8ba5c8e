"""A game inside bubblewrap: what is shown, what is hidden, and where writes vanish."""

import os
import signal
import stat
from pathlib import Path

from playtroupe.drivers.process.copies import Copy
from playtroupe.drivers.process.runtimes import hoisted_modules, homes, runtime_paths, tool_caches
from playtroupe.drivers.sandbox.bubblewrap_support import ISOLATION, RESTORE_SIGNALS, Bubblewrap, can_overlay
from playtroupe.drivers.sandbox.isolation import (
    LENT_FOLDER,
    LENT_INSIDE,
    SIGNALS_FILE,
    SYSTEM,
    Preload,
    Staged,
    Writable,
    exit_from,
    game_paths,
    is_system,
    outermost,
    preloading,
)
from playtroupe.model.errors import LaunchError
from playtroupe.model.game import DATA_FOLDER, Game
from playtroupe.model.observation import Exit

_HOST, _HOSTS = "playtroupe", Path("/etc/hosts")
_SHARED_SCORES = ("/var/games", "/var/lib/games")
_ROOTS_SECRETS = ("/etc/shadow", "/etc/gshadow", "/etc/ssh", "/etc/ssl/private")
# The keeper names the limit before a folder fills, which the game would report as an error of its own.
_SPARE_MB = 512
_ENDING = "/run/playtroupe/ending"
# bubblewrap reports a signal and `exit(134)` alike. A shell in its place says when it was a signal.
_NOTES_A_SIGNAL = ("/bin/sh", "-c", f'exec 3>&2 2>{_ENDING}; (exec "$@" 2>&3 3>&-); exit $?', "sh")
# A shell says nothing of these two.
_SILENT_SIGNALS = (signal.SIGINT, signal.SIGPIPE)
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
        kept: Path | None = None,
        on_disk: bool = False,
    ):
        """What the game writes in the folder `kept` stays. With `on_disk`, the rest can outlast the sandbox."""
        self._on_disk, self.resets = on_disk, True
        self._bubblewrap, self._command, self._scratch = bubblewrap, command, scratch
        self._copies: list[Copy] = []
        self.shields_signals = bubblewrap.restores_signals
        if self.shields_signals and "=" in command[0]:
            self._command = ["/bin/sh", "-c", 'exec "$0" "$@"', *command]  # env would take it for a variable.
        runtimes = runtime_paths(Path(command[0]), env)
        own = game_paths(game, command, runtimes)
        size = ["--size", str(game.config.limits.writes_mb + _SPARE_MB << 20)] * bubblewrap.sizes
        empty = sorted({Path("/tmp"), *homes()} - {Path("/")})
        mounts = {folder: [*size, "--tmpfs", str(folder)] for folder in empty}
        for folder in homes() if on_disk else ():
            (blank := scratch / "blank").mkdir(exist_ok=True)
            mounts |= {folder: self._writable(folder, blank)} if folder in empty else {}
        mounts[Path("/var/tmp")] = ["--dir", "/var/tmp"]
        for path in outermost([*runtimes, *hoisted_modules(game.folder), *_shown_paths(game)]):
            if not is_system(path) and not any(path.is_relative_to(folder) for folder in own):
                mounts[path] = ["--ro-bind", str(path), str(path)]
        for path in {*own, *filter(None, [kept])}:
            mounts[path] = ["--bind", str(path), str(path)] if path == kept else self._writable(path)
        for path in filter(Path.is_dir, tool_caches(command)):
            if can_overlay(bubblewrap, str(path)):
                mounts[path] = (
                    ["--overlay-src", str(path), "--tmp-overlay", str(path)]
                    if on_disk
                    else self._writable(path)
                )
            elif path.name != "uv":  # It must write in its cache, so an empty one serves it better.
                mounts[path] = ["--ro-bind", str(path), str(path)]
        for folder in map(Path, _SHARED_SCORES):
            if folder.is_dir():
                mounts[folder] = self._writable_scores(folder)
        shown = [path for path, mount in mounts.items() if mount[0] not in ("--size", "--tmpfs", "--dir")]
        self._shown = shown
        overlays = [str(path) for path, mount in mounts.items() if "--tmp-overlay" in mount]
        in_memory = [[str(path)] for path, mount in mounts.items() if "--tmpfs" in mount]
        self._in_memory = [["/dev"], *in_memory, *[overlays] * bool(overlays)]
        self._ending: Path | None = None
        self._data_folders = [
            folder / DATA_FOLDER
            for folder in sorted({game.project, *shown})
            if is_system(folder) or any(folder.is_relative_to(path) for path in shown)
        ]
        self.places = (
            Writable("/dev/shm", holds_writes=True),
            *(Writable(str(data)) for data in self._data_folders),
            *(self._place(path, mount) for path, mount in mounts.items() if mount[0] != "--dir"),
        )
        """Each mount, for putting back what the game has written."""
        mounts.setdefault(game.folder, ["--dir", str(game.folder)])
        self._arguments = [
            *ISOLATION,
            "--hostname",
            _HOST,
            *self._system(),
            *self._hosts(),
            "--dev",
            "/dev",
            "--proc",
            "/proc",
        ]
        self._arguments += [word for path in sorted(mounts) for word in mounts[path]] + [
            "--chdir",
            str(game.folder),
        ]
        self.folders = [copy.path for copy in self._copies]
        copied = any(copy.original.is_dir() for copy in self._copies)
        self.description = "bubblewrap, on a temporary copy" if copied else "bubblewrap"

    def _place(self, path: Path, mount: list[str]) -> Writable:
        if "--tmpfs" in mount or "--tmp-overlay" in mount:
            return Writable(str(path), True, Path(mount[1]) if mount[0] == "--overlay-src" else None)
        copy = next(
            (each for each in self._copies if str(each.path) == mount[1] and each.path.is_dir()), None
        )
        return Writable(str(path), True, copy.original, is_a_copy=True) if copy else Writable(str(path))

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

    def _hosts(self) -> list[str]:
        """Java, for one, looks up its own host's name as it starts, and prints an error if it cannot."""
        if not _HOSTS.is_file() or _HOSTS.is_symlink():
            return []
        (ours := self._scratch / "hosts").write_text(f"127.0.0.1 localhost {_HOST}\n::1 localhost\n")
        return ["--ro-bind", str(ours), str(_HOSTS)]

    def _copy_of(self, path: Path) -> Copy:
        return Copy(path.resolve(), self._scratch / f"copy-{len(list(self._scratch.iterdir()))}")

    def _writable(self, path: Path, content: Path | None = None) -> list[str]:
        # In the sandbox not even root can write to another user's files, but a copy is our own.
        status = (content or path).stat()
        writable = status.st_uid == os.geteuid() or status.st_mode & stat.S_IWOTH
        if path.is_dir() and writable and not self._on_disk and can_overlay(self._bubblewrap, str(path)):
            return ["--overlay-src", str(path), "--tmp-overlay", str(path)]
        self._copies.append(self._copy_of(content or path))
        return ["--bind", str(self._copies[-1].path), str(path)]

    def _writable_scores(self, folder: Path) -> list[str]:
        """Always a copy: the real files belong to the games group, which a sandboxed game cannot join."""
        copy = self._copy_of(folder)
        if can_overlay(self._bubblewrap, str(copy.path)):
            return ["--overlay-src", str(copy.path), "--tmp-overlay", str(folder)]
        self._copies.append(copy)
        return ["--bind", str(copy.path), str(folder)]

    def prepare(self, arguments: list[str], env: dict[str, str], preload: Preload | None) -> Staged:
        for copy in self._copies if self.resets else ():
            copy.restore()
        argv = [self._bubblewrap.path, *self._arguments]
        # Checked for each episode, because the store may be made after the driver.
        covered = [str(data) for data in self._data_folders if data.is_dir()]
        argv += [word for data in covered for word in ("--tmpfs", data)]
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
        self._ending = None if preload else self._scratch / "ending"
        if self._ending:
            self._ending.write_bytes(b"")
            argv += ["--as-pid-1", "--bind", str(self._ending), _ENDING]
        if not set(self.lent).isdisjoint(env.values()):
            argv += ["--ro-bind", str(self._scratch / LENT_FOLDER), self.lent[0]]
        if self.lent[1] in env.values():
            argv += ["--bind", str(self._scratch / SIGNALS_FILE), self.lent[1]]
        argv += [word for name, value in inside.items() for word in ("--setenv", name, value)]
        argv += ["--remount-ro", "/", "--", *(_NOTES_A_SIGNAL if self._ending else ())]
        argv += RESTORE_SIGNALS if self.shields_signals else ()
        outside = {name: value for name, value in env.items() if name not in inside}
        return Staged(
            [*argv, *self._command, *arguments],
            "/",
            {"HOME": str(homes()[0])} | outside,
            [*self._in_memory, *([data] for data in covered)],
            [str(copy.path) for copy in self._copies],
            len(argv),
        )

    def hides(self, path: Path) -> bool:
        """Whether a file of this machine is missing inside. The user's own saves and settings are meant to be."""
        if is_system(path) or any(path.is_relative_to(each) for each in self._shown):
            return False
        tops = (path.relative_to(home).parts[:1] for home in homes() if path.is_relative_to(home))
        is_the_users_own = path.parent in (*homes(), Path("/tmp")) or any(
            top and top[0][0] == "." for top in tops
        )
        return not is_the_users_own and os.path.exists(path)  # noqa: PTH110

    def exit(self, status: int) -> Exit:
        number = status - 128
        chosen = self._ending and number not in _SILENT_SIGNALS and not self._ending.stat().st_size
        return exit_from(-number if 0 < number <= signal.SIGSYS and not chosen else status)
