"""Bounded tables that workers can merge: each notes its own changes until they are taken."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, Protocol

_LARGEST_TABLE = 80_000
_LONGEST_LIST = 3000


class Table(Protocol):
    def take_changes(self) -> Any: ...

    def merge(self, changes: Any) -> None: ...

    def contents(self) -> Any:
        """Everything, in a form that `merge` takes and JSON holds."""


class Tally(dict[str, int]):
    """Counts, which add up across workers. A missing one is 0."""

    def __init__(self) -> None:
        super().__init__()
        self._changes: dict[str, int] = {}

    def __missing__(self, key: str) -> int:
        return 0

    def add(self, key: str, count: int = 1) -> int:
        """Returns the count before."""
        before = self.get(key, 0)
        self[key] = before + count
        self._changes[key] = self._changes.get(key, 0) + count
        if not before and len(self) > _LARGEST_TABLE:
            self._forget()
        return before

    def _forget(self) -> None:
        """The rarest half goes, oldest first."""
        for key in sorted(self, key=self.__getitem__)[: len(self) // 2]:
            del self[key]

    def take_changes(self) -> dict[str, int]:
        changes, self._changes = self._changes, {}
        return changes

    def merge(self, changes: dict[str, int]) -> None:
        for key, count in changes.items():
            self[key] = self.get(key, 0) + count
        if len(self) > _LARGEST_TABLE:
            self._forget()

    def contents(self) -> dict[str, int]:
        return dict(self)


class Notes(dict[str, str]):
    """Facts, of which the latest holds. A missing one is empty."""

    def __init__(self) -> None:
        super().__init__()
        self._changes: dict[str, str] = {}

    def __missing__(self, key: str) -> str:
        return ""

    def put(self, key: str, value: str) -> None:
        if self.get(key) != value:
            self._changes[key] = value
            self.merge({key: value})

    def take_changes(self) -> dict[str, str]:
        changes, self._changes = self._changes, {}
        return changes

    def merge(self, changes: dict[str, str]) -> None:
        self.update(changes)
        if len(self) > _LARGEST_TABLE:
            for key in list(islice(self, len(self) // 2)):
                del self[key]

    def contents(self) -> dict[str, str]:
        return dict(self)


class Lists:
    """Words under a heading, in the order that they were met. A heading's list stays the same object."""

    def __init__(self) -> None:
        self._lists: dict[str, list[str]] = {}
        self._members: set[tuple[str, str]] = set()
        self._changes: dict[str, list[str]] = {}

    def __getitem__(self, heading: str) -> Sequence[str]:
        return self._lists.get(heading, ())

    def _append(self, heading: str, item: str) -> bool:
        if (heading, item) in self._members or len(self._members) >= _LARGEST_TABLE:
            return False
        if len(items := self._lists.setdefault(heading, [])) >= _LONGEST_LIST:
            return False
        self._members.add((heading, item))
        items.append(item)
        return True

    def add(self, heading: str, item: str) -> bool:
        if added := self._append(heading, item):
            self._changes.setdefault(heading, []).append(item)
        return added

    def take_changes(self) -> dict[str, list[str]]:
        changes, self._changes = self._changes, {}
        return changes

    def merge(self, changes: dict[str, list[str]]) -> None:
        for heading, items in changes.items():
            for item in items:
                self._append(heading, item)

    def contents(self) -> dict[str, list[str]]:
        return self._lists


class RecentSet:
    """Remembers at least the last fifty thousand numbers."""

    def __init__(self) -> None:
        self._new: set[int] = set()
        self._old: set[int] = set()

    def __bool__(self) -> bool:
        return bool(self._new or self._old)

    def add(self, number: int) -> bool:
        """Returns whether it was new."""
        if number in self._new:
            return False
        if len(self._new) >= 50_000:
            self._new, self._old = set(), self._new
        self._new.add(number)
        return number not in self._old
