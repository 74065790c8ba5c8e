"""The world model: all that the bots know of a game. Each worker has a copy, kept in step by its changes."""

import json
import pickle
import zlib
from typing import Any

from playtroupe.model.errors import StoreError
from playtroupe.model.schema import refuse_newer_format
from playtroupe.search.archive import Archive, as_old_routes, cells_from
from playtroupe.search.tables import Lists, Notes, Table, Tally

WORLD_FORMAT = 3
WORDS, KEYS = "words", "keys"
"""The lists that hold for any build of the game."""
_WORDS_BEFORE_FORMAT_3 = ("verbs", "likely verbs", "stated", "suggested", "listed", "arguments", "words")


class World:
    def __init__(self) -> None:
        self.archive = Archive()
        self.seen = Tally()
        """How often each feature has been met, by its kind and name."""
        self.counts = Tally()
        """Of everything else, such as the returns to a cell."""
        self.notes = Notes()
        self.lists = Lists()
        """Words, the moves that are kept for each prompt, and where each place leads."""
        # These names are stored, whatever the attributes come to be called.
        self._tables: dict[str, Table] = {
            "seen": self.seen,
            "counts": self.counts,
            "notes": self.notes,
            "lists": self.lists,
        }

    def take_changes(self) -> bytes:
        changes = {name: table.take_changes() for name, table in self._tables.items()}
        return pickle.dumps((changes, self.archive.take_changes()), pickle.HIGHEST_PROTOCOL)

    def forget_changes(self) -> None:
        self.archive.take_changes()
        for table in self._tables.values():
            table.take_changes()

    def merge(self, learned: bytes) -> None:
        """Only for bytes from this job's own workers."""
        changes, cells = pickle.loads(learned)
        for name, table in self._tables.items():
            table.merge(changes[name])
        self.archive.merge(cells)

    def packed(self) -> bytes:
        """JSON, not pickle: a project's files may have come from anyone."""
        contents = {name: table.contents() for name, table in self._tables.items()}
        contents |= {"format": WORLD_FORMAT, "archive": self.archive.contents()}
        return zlib.compress(json.dumps(contents, separators=(",", ":")).encode(), 1)

    def inherit(self, packed: bytes, changed: bool, code: str = "") -> None:
        """`code` is the fingerprint of the code that is measured now. Its features mean nothing in another."""
        try:
            contents = json.loads(zlib.decompress(packed))
            refuse_newer_format(contents, WORLD_FORMAT, "What earlier runs learned")
            if contents["format"] < WORLD_FORMAT:
                self._take_routes_and_words(contents, _lists_before_format_3(contents["vocabulary"]))
            elif changed or contents["notes"].get("code", "") != code:
                self._take_routes_and_words(contents, contents["lists"])
            else:
                self._take_all(contents)
        except (zlib.error, ValueError, LookupError, TypeError, OverflowError) as error:
            raise StoreError(
                f"What earlier runs learned about this game is damaged: {error!r}.",
                "Pass --fresh to start anew. The findings are kept.",
            ) from error

    def _take_routes_and_words(self, contents: dict[str, Any], lists: dict[str, list[str]]) -> None:
        """What is no longer true would mislead, and what is known would not count as new."""
        self.lists.merge({name: lists.get(name, []) for name in (WORDS, KEYS)})
        self.archive.merge(as_old_routes(cells_from(contents["archive"])))

    def _take_all(self, contents: dict[str, Any]) -> None:
        for name, table in self._tables.items():
            known = contents[name]
            if isinstance(table, Tally):  # Two jobs' worlds share their past, so counts do not add up.
                known = {key: max(0, count - table[key]) for key, count in known.items()}
            table.merge(known)
        self.archive.merge(cells_from(contents["archive"]))


def _lists_before_format_3(vocabulary: dict[str, list[str]]) -> dict[str, list[str]]:
    words = [word for name in _WORDS_BEFORE_FORMAT_3 for word in vocabulary.get(name, ())]
    return {WORDS: words, KEYS: vocabulary.get("keys", [])}
