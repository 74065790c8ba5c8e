"""A place for a game whose files last from one process to the next, so that it can load what it saved."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from stat import S_ISREG

from playtroupe.drivers.process.runtimes import is_private
from playtroupe.drivers.sandbox.isolation import Lasting, Staging
from playtroupe.model.game import Game

_LARGEST_FOLDER_BYTES = 200 << 20


def _files(folder: Path | str) -> Iterator[tuple[str, os.stat_result]]:
    """No link is followed: the game may have made it."""
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in (".git", ".playtroupe")]
        for path in (f"{parent}/{name}" for name in names):
            with suppress(OSError):
                if S_ISREG((status := os.lstat(path)).st_mode):
                    yield path, status


class LastingFiles:
    def __init__(self, game: Game, usual: Staging) -> None:
        self._game, self._usual = game, usual
        self._written: dict[str, tuple[int, int]] = {}
        """Each file's inode and time, as the last process but one left it."""

    @cached_property
    def is_possible(self) -> bool:
        """It takes a copy of the game's folder."""
        sizes = (
            () if is_private(self._game.folder) else (each.st_size for _, each in _files(self._game.folder))
        )
        return self._usual.lasting is not None and all(
            size <= _LARGEST_FOLDER_BYTES for size in accumulate(sizes)
        )

    @cached_property
    def _isolation(self) -> Lasting:
        assert self._usual.lasting
        return self._usual.lasting()

    def staging(self, again: bool, cut: bool = False) -> Staging:
        """`again` is for a launch with what the last one wrote."""
        isolation = self._isolation
        isolation.resets = not again
        files = [file for folder in isolation.folders for file in _files(folder)] if again else []
        for path, status in files if cut else ():
            inode, time = self._written.get(path, (0, 0))
            # A file that is written beside the old one and then renamed is never half there.
            if inode == status.st_ino and time != status.st_mtime_ns:
                with suppress(OSError):
                    os.truncate(path, status.st_size // 2)
        self._written = {path: (status.st_ino, status.st_mtime_ns) for path, status in files}
        return self._usual._replace(isolation=isolation)
