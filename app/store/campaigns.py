"""World models, kept per game.

A job replaces only the chapters that it read. Two jobs at once thus leave a chapter each, and the next reads both.
"""

import secrets
from typing import NamedTuple

from playtroupe.model.game import Game
from playtroupe.store.store import Store


class Chapter(NamedTuple):
    id: str
    edition: str
    """Changes with the game and with the settings that shape play."""
    world: bytes


class Campaigns:
    def __init__(self, store: Store) -> None:
        self._store = store

    def chapters(self, game: Game) -> list[Chapter]:
        rows = self._store.read(
            "SELECT id, edition, world FROM campaigns WHERE game = ? ORDER BY rowid", game.key
        )
        return [Chapter(*row) for row in rows]

    def replace(self, game: Game, read: list[str], edition: str, world: bytes) -> str:
        """Returns the new chapter's id."""
        new = secrets.token_hex(8)
        self._store.write(
            *(("DELETE FROM campaigns WHERE id = ?", (chapter,)) for chapter in read),
            ("INSERT INTO campaigns VALUES (?, ?, ?, ?)", (new, game.key, edition, world)),
        )
        return new
