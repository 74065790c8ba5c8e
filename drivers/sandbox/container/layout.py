"""What a container holds besides its image: our own files, the folders that can be written, and the user's mounts."""

import os
import secrets
import shutil
import stat
from itertools import combinations
from pathlib import Path, PurePosixPath

from playtroupe.drivers.process.copies import Copy
from playtroupe.drivers.process.runtimes import is_private
from playtroupe.drivers.sandbox.container.engine import Engine, Image, bind
from playtroupe.drivers.sandbox.container.launcher import ContainerLauncher
from playtroupe.drivers.sandbox.isolation import LENT_INSIDE, SIGNALS_FILE
from playtroupe.model.config import Container
from playtroupe.model.errors import InputError, LaunchError
from playtroupe.model.game import DATA_FOLDER, Game

OURS, PAGE, HOME = "/run/playtroupe", "/run/playtroupe-world", "/run/player"
_EMPTY = ("/tmp", "/var/tmp", HOME)
_THE_ENGINES = ("/dev/shm", "/dev/mqueue")
_ROOM_BYTES = 512 << 20
_TERMINFO = ("/lib/terminfo", "/usr/share/terminfo", "/etc/terminfo")


def _overlap(one: str, other: str) -> bool:
    return PurePosixPath(one).is_relative_to(other) or PurePosixPath(other).is_relative_to(one)


def _open_to_all(folder: Path) -> int:
    """The container's user may not be ours. Returns the room that a copy takes."""
    size = 0
    for path in (folder, *folder.rglob("*")):
        status = path.lstat()
        size += status.st_size + 4096
        if not stat.S_ISLNK(status.st_mode):
            path.chmod(0o755 if status.st_mode & 0o111 else 0o644)
    return size


def writable_folders(container: Container, image: Image) -> list[str]:
    """Those of the image. The image's own suggestions give way to what the config names."""
    named = [*(container.writable or ()), *filter(None, [container.folder]), *container.mounts]
    for one, other in combinations([*named, *_EMPTY], 2):
        if _overlap(one, other) and not {one, other} <= container.mounts.keys():
            raise InputError(
                f"In [container], {one} and {other} overlap.",
                "Give each a place of its own. /tmp and /var/tmp are always writable.",
            )
    folders = list(container.writable or ())
    start = [image.folder] if container.writable is None and not container.folder else []
    for path in sorted(os.path.normpath(each) for each in (*start, *image.volumes)):
        taken = (*folders, *named, *_EMPTY, "/proc", "/sys", "/dev", "/run")
        if (
            path.startswith("/")
            and not set(path) & set(',:"')
            and not any(_overlap(path, each) for each in taken)
        ):
            folders.append(path)
    return folders


class Layout:
    def __init__(self, game: Game, engine: Engine, image: Image, launcher: ContainerLauncher) -> None:
        assert game.config.container is not None
        self._game, self._container, self._engine = game, game.config.container, engine
        self.shared = launcher.scratch / "shared"
        self.shared.mkdir()
        self.writable = writable_folders(self._container, image)
        self._seeds = {path: f"seed-{index}" for index, path in enumerate(self.writable)}
        if self.writable:
            self._extract(image, launcher)
        if self._container.folder:
            if is_private(game.folder) or not game.folder.is_dir():
                raise LaunchError(
                    f"{game.folder} is missing, or holds your home, so it is not copied into the container.",
                    "Set cwd to a folder that holds only the game.",
                )
            Copy(game.folder, self.shared / "game", frozenset({launcher.scratch}))
            self._seeds[self._container.folder] = "game"
        self._rooms = dict.fromkeys(_EMPTY, _ROOM_BYTES)
        self._rooms |= {
            path: _open_to_all(self.shared / seed) + _ROOM_BYTES for path, seed in self._seeds.items()
        }
        self._lend_terminfo()
        self._pages = {PAGE: launcher.scratch / "page", LENT_INSIDE[1]: launcher.scratch / SIGNALS_FILE}
        for page in self._pages.values():
            page.touch()
            page.chmod(0o666)
        self.shared.chmod(0o755)

    def _extract(self, image: Image, launcher: ContainerLauncher) -> None:
        """From a container that never runs: in the one that does, a tmpfs covers each of these."""
        engine, name = self._engine.path, f"playtroupe-{secrets.token_hex(6)}"
        create = [engine, "create", f"--name={name}", "--label=playtroupe", "--pull=never", "--network=none"]
        launcher.run_engine(
            [*create, image.digest, "none"], name, "open the image", "The game is not at fault."
        )
        for path, seed in self._seeds.items():
            (self.shared / seed).mkdir()
            try:
                command = [engine, "cp", f"{name}:{path}/.", str(self.shared / seed)]
                launcher.run_engine(
                    command, name, f"copy {path}", "container.writable names folders of the image."
                )
            except LaunchError as error:
                if not any(
                    words in error.cause.lower() for words in ("no such file", "could not find the file")
                ):
                    raise
        launcher.run_engine([engine, "rm", "--volumes", name], name, "remove a container", "Run again.")

    def _lend_terminfo(self) -> None:
        """We choose TERM, so an image that does not know it is not at fault."""
        entries = (Path(folder, "x/xterm-256color") for folder in _TERMINFO)
        if entry := next(filter(Path.is_file, entries), None):
            (self.shared / "terminfo/x").mkdir(parents=True)
            shutil.copyfile(entry, self.shared / "terminfo/x" / entry.name)
            _open_to_all(self.shared / "terminfo")

    def lend(self, program: Path, name: str) -> str:
        """Returns where the container finds it."""
        shutil.copyfile(program, self.shared / name)
        (self.shared / name).chmod(0o755)
        return f"{OURS}/{name}"

    @property
    def room(self) -> int:
        """What its files may take, which the engine counts as memory."""
        return sum(self._rooms.values())

    def _users_mounts(self) -> list[str]:
        options = []
        for target, name in self._container.mounts.items():
            source = self._game.real_path(name)
            if not source.exists() or DATA_FOLDER in source.parts:
                raise LaunchError(
                    f"{source} does not exist, or is Playtroupe's own.", "Correct container.mounts."
                )
            options.append(bind(source, target))
            for data in {source / DATA_FOLDER, self._game.project / DATA_FOLDER}:
                if data.is_relative_to(source) and (data.is_dir() or data.parent == self._game.project):
                    data.mkdir(exist_ok=True)  # The store may be made later, and must be covered then.
                    (cover := self.shared / "nothing").mkdir(exist_ok=True)
                    options.append(bind(cover, f"{target}/{data.relative_to(source)}"))
        return options

    def options(self) -> list[str]:
        ours = [
            bind(self.shared, OURS),
            *(bind(page, inside, writable=True) for inside, page in self._pages.items()),
        ]
        return [*ours, *(self._engine.tmpfs(*each) for each in self._rooms.items()), *self._users_mounts()]

    def resets(self) -> list[str]:
        """The init process's arguments: each folder, and what it is filled from."""
        seeds = dict.fromkeys((*_EMPTY, *_THE_ENGINES), "") | {
            p: f"{OURS}/{s}" for p, s in self._seeds.items()
        }
        return [word for pair in seeds.items() for word in pair]
