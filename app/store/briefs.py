"""Every version of each game's brief."""

import time
from typing import NamedTuple

from playtroupe.store.database import Database


class BriefVersion(NamedTuple):
    number: int
    saved_at: float
    text: str


class BriefVersions:
    def __init__(self, store: Database, game_key: str) -> None:
        self._store, self._game = store, game_key

    def all(self) -> list[BriefVersion]:
        rows = self._store.read(
            "SELECT version, saved_at, text FROM briefs WHERE game = ? ORDER BY version", self._game
        )
        return [BriefVersion(*row) for row in rows]

    def record(self, text: str) -> int:
        """Returns its number. The same text twice in a row is one version."""
        latest = "SELECT version, text FROM briefs WHERE game = ?1 ORDER BY version DESC LIMIT 1"
        if (rows := self._store.read(latest, self._game)) and rows[0][1] == text:
            return int(rows[0][0])
        self._store.write(
            (
                "INSERT INTO briefs SELECT ?1, coalesce(max(version), 0) + 1, ?2, ?3 FROM briefs WHERE game = ?1",
                (self._game, time.time(), text),
            )
        )
        return int(self._store.read(latest, self._game)[0][0])
