"""The world model: all that the bots know of a game. Each worker has a copy, kept in step by its changes."""

import pickle
from typing import Any

from playtroupe.search.archive import Archive, cells_from
from playtroupe.search.tables import Lists, Notes, Table, Tally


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
        self._tables: dict[str, Table] = {
            name: table for name, table in vars(self).items() if isinstance(table, Tally | Notes | Lists)
        }

    def take_changes(self) -> bytes:
        changes = {name: table.take_changes() for name, table in self._tables.items()}
        return pickle.dumps((changes, self.archive.take_changes()), pickle.HIGHEST_PROTOCOL)

    def merge(self, learned: bytes) -> None:
        """Only for bytes from this job's own workers."""
        changes, cells = pickle.loads(learned)
        for name, table in self._tables.items():
            table.merge(changes[name])
        self.archive.merge(cells)

    def contents(self) -> dict[str, Any]:
        return {name: table.contents() for name, table in self._tables.items()} | {
            "archive": self.archive.contents()
        }

    def load(self, contents: dict[str, Any]) -> None:
        for name, table in self._tables.items():
            table.merge(contents.get(name, {}))
        self.archive.merge(cells_from(contents["archive"]))
