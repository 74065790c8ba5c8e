"""Files beside the database. When room runs out, bulky evidence goes and findings stay."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

_RESERVE_BYTES = 1 << 20
_SCREENS_FIELD = re.compile(r',\n  "screens": "[^"]*"')


def without_screens(replay_text: str) -> str:
    return _SCREENS_FIELD.sub("", replay_text)


def write_atomically(path: Path, text: str | bytes) -> None:
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(exist_ok=True)
        partial.write_bytes(text.encode() if isinstance(text, str) else text)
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

    def _replays(self) -> list[Path]:
        return sorted(self.folder.glob("*/*.json"), key=lambda path: path.stat().st_size, reverse=True)

    def make_room(self) -> None:
        self._reserve.unlink(missing_ok=True)
        self.trim_to(0)

    def trim_to(self, quota_bytes: float) -> None:
        """Takes the screens out of the largest replays first. They still play and check their hashes."""
        with suppress(OSError):
            replays = self._replays()
            used = sum(path.stat().st_size for path in replays)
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
