"""Throwaway copies of folders, for where there is no overlay to write on."""

import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path

from playtroupe.model.errors import LaunchError

LARGEST_COPY_BYTES = 2 << 30
_NEVER_COPIED = frozenset({".playtroupe", ".git"})

Stamp = tuple[int, int, int, int]


def remove(path: str | Path) -> None:
    """Removes a file or a tree, also one that a game has made read-only. Links are not followed."""
    path = Path(path)
    with suppress(OSError):
        if path.is_symlink() or not path.is_dir():
            path.unlink()
            return
        path.chmod(0o700)
        for child in list(path.iterdir()):
            remove(child)
        path.rmdir()


def _stamp(status: os.stat_result) -> Stamp:
    if stat.S_ISDIR(status.st_mode):
        return status.st_ino, status.st_mode, 0, 0
    # The modified time is the original's, so any write changes it, however coarse the clock.
    return status.st_ino, status.st_mode, status.st_mtime_ns, status.st_ctime_ns


class Copy:
    """`restore` undoes what the game did to the copy, and touches only what it changed."""

    def __init__(self, original: Path, path: Path, leave_out: frozenset[Path] = frozenset()) -> None:
        self.original, self.path = original, path
        self._leave_out = leave_out | {path.parent}
        self._stamps: dict[str, dict[str, Stamp]] = {}
        self._bytes = 0
        self._copy(original, path)

    def restore(self) -> None:
        self._bytes = 0
        if self.path.is_symlink() or not self.path.is_dir():
            remove(self.path)
            self._copy(self.original, self.path)
        else:
            self.path.chmod(0o755)
            self._restore(str(self.original), str(self.path))

    def _restore(self, original: str, folder: str) -> None:
        stamps = self._stamps[folder]
        missing = set(stamps)
        for entry in list(os.scandir(folder)):
            if stamps.get(entry.name) != _stamp(entry.stat(follow_symlinks=False)):
                remove(entry.path)
                continue
            missing.remove(entry.name)
            if entry.is_dir(follow_symlinks=False):
                self._restore(f"{original}/{entry.name}", entry.path)
        for name in missing:
            self._copy(Path(original, name), Path(folder, name))

    def _copy(self, source: Path, target: Path) -> None:
        try:
            self._copy_entry(source, target)
            if target != self.path and os.path.lexists(target):
                self._stamps[str(target.parent)][target.name] = _stamp(target.lstat())
        except OSError as error:
            raise LaunchError(
                f"A temporary copy of {source} could not be made: {error.strerror}.",
                "Free some room in the temporary folder, or point TMPDIR at a larger one.",
            ) from None

    def _copy_entry(self, source: Path, target: Path) -> None:
        if source.is_symlink():
            # A link back into the original would let the game write there.
            aim = Path(os.path.normpath(source.parent / source.readlink()))
            if aim.is_relative_to(self.original):
                aim = Path(os.path.relpath(aim, source.parent))
            target.symlink_to(aim)
        elif source.is_dir():
            target.mkdir()
            self._stamps[str(target)] = {}
            for child in source.iterdir() if os.access(source, os.R_OK | os.X_OK) else ():
                if child.name not in _NEVER_COPIED and child not in self._leave_out:
                    self._copy(child, target / child.name)
        elif source.is_file():
            self._copy_file(source, target)

    def _copy_file(self, source: Path, target: Path) -> None:
        status = source.stat()
        self._bytes += status.st_size
        if self._bytes > LARGEST_COPY_BYTES:
            raise LaunchError(
                f"{self.original} holds over {LARGEST_COPY_BYTES >> 30} GB, too much to copy for the game.",
                "Run from a folder that holds only the game, or install bubblewrap 0.11 or later.",
            )
        if os.access(source, os.R_OK):
            shutil.copyfile(source, target)
        else:
            target.touch()
        target.chmod(status.st_mode & 0o777 | 0o600)
        os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))
