"""What a survey has worked out about each file, kept so that only changed files are read again."""

import hashlib
import os
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path

from playtroupe.model.files import cache_folder
from playtroupe.model.game import Game


@cache
def _edition() -> bytes:
    files = sorted(path for path in Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).digest()


class Cache:
    """Each game has its own, so that none can read another's code or leave any for it."""

    def __init__(self, game: Game) -> None:
        name = hashlib.sha256(f"{game.folder} {game.key}".encode(errors="replace")).hexdigest()[:16]
        self._of_the_game = cache_folder() / "code" / name
        self.folder = self._of_the_game / _edition().hex()[:8]

    def read(self, name: str) -> bytes | None:
        with suppress(OSError):
            return (self.folder / name).read_bytes()
        return None

    def keep_only(self, entries: dict[str, bytes | None]) -> None:
        """None stands for an entry that is there already. A cache that cannot be written only costs time."""
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            for other in set(self._of_the_game.iterdir()) - {self.folder}:
                shutil.rmtree(other, ignore_errors=True)
            for path in self.folder.iterdir():
                if path.name not in entries and not path.name.startswith("."):
                    path.unlink(missing_ok=True)
            for name, content in entries.items():
                if content is not None:
                    # Another worker may be reading it.
                    (partial := self.folder / f".{name}.{os.getpid()}").write_bytes(content)
                    partial.replace(self.folder / name)
