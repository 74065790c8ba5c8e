"""The world model: all that the bots know of a game. Each worker has a copy, kept in step by its changes."""

import json
import pickle
import zlib
from typing import Any

from playtroupe.model.errors import StoreError
from playtroupe.model.schema import refuse_newer_format
from playtroupe.search.memory.archive import OF_THE_CODE, Archive, cells_from
from playtroupe.search.memory.outcomes import FAILED
from playtroupe.search.memory.tables import Lists, Notes, Table, Tally

# 2 added the `code`, `positions` and `scenes` tables and their frontiers. A world of format 1 is one that has none.
WORLD_FORMAT = 2
_OF_ANY_BUILD = ("verbs", "likely verbs", "keys")


def square_name(scene: str, square: tuple[int, ...]) -> str:
    return f"{','.join(map(str, square))} {scene}"


class World:
    def __init__(self) -> None:
        self.archive = Archive()
        self.seen = Tally()
        """How often each line and place has come up."""
        self.returns = Tally()
        """How often a cell was set out from, a failed return counting several times."""
        self.tries = Tally()
        """By place and move."""
        self.outcomes = Notes()
        """By place and move: where it last led, or that it did nothing, or ended the game."""
        self.habits = Tally()
        """What holds across places: how keys, verbs, tiles and kinds of answer fare."""
        self.replies = Notes()
        """What a command last brought about, and what each kind of prompt and line has turned out to be."""
        self.words = Lists()
        """By place: its nouns, exits, answers, the commands that worked, and those that were blocked."""
        self.vocabulary = Lists(longest=600)
        self.roles = Tally()
        self.code = Tally()
        """The hits and distances that have been met, in the edition of the code that `replies` names."""
        self.positions = Tally()
        """By `square_name`: how often the player has been there, and after `died ` how often it has died."""
        self.scenes = Lists(longest=2000)
        # These names are stored, whatever the attributes come to be called.
        self._tables: dict[str, Table] = {
            "seen": self.seen,
            "returns": self.returns,
            "tries": self.tries,
            "outcomes": self.outcomes,
            "habits": self.habits,
            "replies": self.replies,
            "words": self.words,
            "vocabulary": self.vocabulary,
            "roles": self.roles,
            "code": self.code,
            "positions": self.positions,
            "scenes": self.scenes,
        }

    def belongs_to_code(self, fingerprint: str) -> None:
        """Forgets what was learned of any other edition."""
        if self.replies["code"] != fingerprint:
            self.replies.put("code", fingerprint)
            self.code.clear()
            for cell in [cell for kind in OF_THE_CODE for cell in self.archive.of(kind)]:
                self.archive.drop(cell)

    def take_changes(self) -> bytes:
        changes = {name: table.take_changes() for name, table in self._tables.items()}
        return pickle.dumps((changes, self.archive.take_changes()), pickle.HIGHEST_PROTOCOL)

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

    def inherit(self, packed: bytes, changed: bool) -> None:
        try:
            contents = json.loads(zlib.decompress(packed))
            refuse_newer_format(contents, WORLD_FORMAT, "What earlier runs learned")
            self._take_over(contents, changed)
        except (zlib.error, ValueError, LookupError, TypeError) as error:
            raise StoreError(
                f"What earlier runs learned about this game is damaged: {error!r}.",
                "Pass --fresh to start anew. The findings are kept.",
            ) from error

    def _take_over(self, contents: dict[str, Any], changed: bool) -> None:
        """Two jobs' worlds share their past, so counts take the larger of the two and do not add up."""
        if changed:
            # What is no longer true would mislead, and what is known would not count as new. Words and routes
            # cannot: each route is played as new before it is believed.
            contents = {name: contents[name] for name in ("vocabulary", "archive")}
            contents["vocabulary"] = {name: contents["vocabulary"].get(name, []) for name in _OF_ANY_BUILD}
        # Moves that failed are made again, so that this job sees for itself.
        for key in [key for key, outcome in contents.get("outcomes", {}).items() if outcome == FAILED]:
            contents["tries"].pop(key, None)
            del contents["outcomes"][key]
        for name, table in self._tables.items():
            known = contents.get(name, {})
            table.merge(
                {key: max(0, n - table[key]) for key, n in known.items()}
                if isinstance(table, Tally)
                else known
            )
        self.archive.merge(cells_from(contents["archive"], changed))
