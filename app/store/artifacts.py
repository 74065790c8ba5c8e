"""Files beside the database. When room runs out, bulky evidence goes and findings stay."""

import fcntl
import json
import os
import re
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from playtroupe.model.errors import StoreError

_RESERVE_BYTES, _SECONDS_TO_WRITE = 1 << 20, 10
_SCREENS_FIELD = re.compile(r',\n  "screens": "[^"]*"')


def without_screens(replay_text: str) -> str:
    return _SCREENS_FIELD.sub("", replay_text)


def inside(folder: Path, *parts: str) -> Path:
    """Names come from files that anyone may have written, so they may lead out by neither `..` nor a link."""
    path = folder.joinpath(*parts)
    if "\0" in str(path) or not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder)):
        raise StoreError(f"{path} leads outside {folder}.", "Remove that link or name. Nothing was written.")
    return path


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Waits until no other thread or process holds the folder."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)


def _write_nameless(partial: Path, data: bytes) -> bool:
    """It gets a name only when it is whole, so a kill in mid-write leaves nothing behind."""
    with suppress(AttributeError, OSError), ExitStack() as stack:
        stack.callback(os.close, folder := os.open(partial.parent, os.O_RDONLY))
        file = stack.enter_context(
            os.fdopen(os.open(".", os.O_TMPFILE | os.O_WRONLY, 0o666, dir_fd=folder), "wb")
        )
        file.write(data)
        file.flush()
        os.link(f"/proc/self/fd/{file.fileno()}", partial.name, dst_dir_fd=folder)
        return True
    return False


def write_atomically(path: Path, text: str | bytes) -> None:
    partial = path.with_name(f".{path.name}.{threading.get_native_id()}.partial")
    data = text.encode() if isinstance(text, str) else text
    try:
        path.parent.mkdir(exist_ok=True)
        partial.unlink(missing_ok=True)
        if not _write_nameless(partial, data):
            partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


class Artifacts:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._reserve = folder / "reserve"
        self.trimmed = False

    def keep_reserve(self) -> None:
        """Room set aside for findings, for the day that the disk is full."""
        with suppress(OSError):
            if not self._reserve.exists():
                self._reserve.write_bytes(os.urandom(_RESERVE_BYTES))

    def _files(self, pattern: str) -> list[Path]:
        folders = (folder for folder in self.folder.iterdir() if not folder.is_symlink())
        return [path for folder in folders for path in folder.glob(pattern) if not path.is_symlink()]

    def sweep(self) -> None:
        """Half-written files that a kill or a power cut has left."""
        with suppress(OSError):
            for path in self._files(".*.partial"):
                if time.time() - path.stat().st_mtime > _SECONDS_TO_WRITE:
                    path.unlink()

    def _replays(self) -> list[Path]:
        return sorted(self._files("*.json"), key=lambda path: path.stat().st_size, reverse=True)

    def make_room(self) -> None:
        self._reserve.unlink(missing_ok=True)
        self.trim_to(0)

    def trim_to(self, quota_bytes: float) -> None:
        """Screenshots go first, then the screens of the largest replays. Those still play and check their hashes."""
        with suppress(OSError):
            replays, pictures = self._replays(), self._files("*.png")
            used = sum(path.stat().st_size for path in (*replays, *pictures))
            for path in pictures:
                if used > quota_bytes:
                    used -= path.stat().st_size
                    path.unlink()
                    self.trimmed = True
            for path in replays:
                if used <= quota_bytes:
                    break
                text = path.read_text(encoding="utf-8", errors="replace")
                if (lean := without_screens(text)) != text:
                    write_atomically(path, lean)
                    used -= len(text) - len(lean)
                    self.trimmed = True

    def read(self, path: Path) -> object | None:
        with suppress(OSError, ValueError):
            data: object = json.loads(path.read_bytes())
            return data
        return None
