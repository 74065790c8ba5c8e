"""The files in the game's folder, as they are now."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from playtroupe.model.game import KEPT_FOLDER
from playtroupe.model.plan import PLAN_NAME

_LARGEST_FILE, _MOST_FOLDERS, _MOST_TEXT = 4 << 20, 2000, 64 << 20
_SECONDS_TO_TRUST_A_LISTING = 10
# Docs quote a game, and media are large. Neither holds what it prints.
_NOT_PRINTED = frozenset(
    ".md .rst .png .jpg .jpeg .gif .webp .ogg .mp3 .wav .ttf .otf .woff2 .zip .pyc .o".split()
)


@lru_cache(maxsize=8)
def _listing(folder: Path, moment: int) -> dict[str, list[str]]:
    """The paths below a folder, by their last parts."""
    paths: dict[str, list[str]] = {}
    for count, (parent, folders, names) in enumerate(os.walk(folder)):
        installed = "pyvenv.cfg" in names or count > _MOST_FOLDERS
        own = (each for each in folders if each[0] != "." and each not in ("node_modules", KEPT_FOLDER))
        folders[:] = [] if installed else sorted(own)
        for name in names:
            paths.setdefault(name, []).append(str(Path(parent, name).relative_to(folder)))
    return paths


class GameFiles:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder

    def _by_name(self) -> dict[str, list[str]]:
        if self._folder is None:
            return {}
        return _listing(self._folder, int(time.monotonic() / _SECONDS_TO_TRUST_A_LISTING))

    def ending_in(self, name: str) -> list[str]:
        paths = self._by_name().get(name.rpartition("/")[2], ())
        return [path for path in paths if f"/{path}".endswith(f"/{name}")]

    def text(self, path: str) -> str:
        """Empty for a file that is not the game's, or cannot be read."""
        if self._folder and path in self.ending_in(path):
            file = self._folder / path
            with suppress(OSError):
                if file.is_file() and not file.is_symlink() and file.stat().st_size <= _LARGEST_FILE:
                    return file.read_text("utf-8-sig", "replace")
        return ""

    def paths(self) -> list[str]:
        """Nearest first."""
        paths = (path for each in self._by_name().values() for path in each)
        return sorted(paths, key=lambda each: (each.count("/"), each))

    def texts(self) -> Iterator[tuple[str, str]]:
        """Each path that may hold the game's words, with its text, nearest first."""
        room = _MOST_TEXT
        for path in self.paths():
            if (
                room > 0
                and Path(path).name != PLAN_NAME
                and Path(path).suffix.lower() not in _NOT_PRINTED
                and (text := self.text(path))
            ):
                room -= len(text)
                yield path, text
