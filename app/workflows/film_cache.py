"""The screens of long runs, kept so that any of their steps opens at once."""

import hashlib
import pickle
from contextlib import suppress
from typing import NamedTuple

from playtroupe.model.files import cache_folder
from playtroupe.model.game import Game
from playtroupe.model.replay import Replay
from playtroupe.model.version import __version__
from playtroupe.store.artifacts import write_atomically
from playtroupe.workers.remote_session import Reel

LONG_RUN = 1500
_MOST_BYTES = 300 << 20


class Cached(NamedTuple):
    reels: list[Reel]
    notes: list[str]


class FilmCache:
    """In the user's cache, and never in the project: a pickle from a clone must not be loaded."""

    def __init__(self, game: Game, replay: Replay, build: str) -> None:
        self._is_long = len(replay.actions) >= LONG_RUN
        what = (
            __version__,
            str(game.folder),
            game.config.launch().model_dump_json(),
            build,
            replay.setup,
            replay.actions,
        )
        self._path = (
            cache_folder() / "films" / hashlib.sha256(repr(what).encode(errors="replace")).hexdigest()[:24]
        )

    def read(self) -> Cached | None:
        with suppress(Exception):  # A damaged pickle may raise anything.
            if self._is_long and (cached := Cached(*pickle.loads(self._path.read_bytes()))).reels[0].steps():
                self._path.touch()
                return cached
        return None

    def write(self, cached: Cached) -> None:
        if not self._is_long:
            return
        with suppress(OSError):
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(self._path, pickle.dumps(tuple(cached)))
            total = 0
            for path in sorted(self._path.parent.iterdir(), key=lambda each: -each.stat().st_mtime):
                if (total := total + path.stat().st_size) > _MOST_BYTES:
                    path.unlink()
