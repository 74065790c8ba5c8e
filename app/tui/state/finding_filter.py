"""Which findings are listed, and in what order."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from playtroupe.model.results.findings import Status
from playtroupe.model.results.triage import Entry
from playtroupe.reports.alike import told_apart

FILTERS: dict[str, Callable[[Entry], bool]] = {
    "all": lambda entry: True,
    "to do": lambda entry: entry.needs_work,
    "verified": lambda entry: entry.status == Status.VERIFIED,
    "unproven": lambda entry: entry.status != Status.VERIFIED,
    "closed": lambda entry: not entry.needs_work,
}
ORDERS: dict[str, Callable[[Entry], Any]] = {
    "status": lambda entry: entry.rank,
    "severity": lambda entry: (-entry.triage.severity.rank, entry.rank),
    "newest": lambda entry: -entry.found_at,
    "fewest steps": lambda entry: entry.actions,
    "title": lambda entry: entry.title.casefold(),
}


def after(name: str, names: Iterable[str]) -> str:
    ring = list(names)
    return ring[(ring.index(name) + 1) % len(ring)]


def _words(entry: Entry) -> str:
    triage = entry.triage
    facts = (entry.id, entry.title, entry.kind, entry.site, entry.standing, triage.mark, triage.severity)
    return " ".join((*facts, *triage.notes)).casefold()


class Catalogue:
    """The findings, with what a search needs worked out once and not at each key."""

    def __init__(self, entries: Iterable[Entry] = (), order: str = "status") -> None:
        self._listed = {entry.id: (_words(entry), entry) for entry in entries}
        self._sorted: dict[str, list[tuple[str, Entry]]] = {}
        self.tags = told_apart(entry for _, entry in self._listed.values())
        self.in_order(order)

    def __len__(self) -> int:
        return len(self._listed)

    def get(self, finding_id: str) -> Entry | None:
        return self._listed[finding_id][1] if finding_id in self._listed else None

    def put(self, entry: Entry) -> None:
        """A mark moves no row until the list is read again, so that the cursor can go on to the next."""
        self._listed[entry.id] = (_words(entry), entry)
        ranked = self._sorted.get("status")
        self._sorted = {"status": [self._listed[each.id] for _, each in ranked]} if ranked else {}

    def in_order(self, order: str) -> list[tuple[str, Entry]]:
        """Each with the words that it is found by."""
        if order not in self._sorted:
            self._sorted[order] = sorted(self._listed.values(), key=lambda pair: ORDERS[order](pair[1]))
        return self._sorted[order]


@dataclass
class FindingFilter:
    filter: str = "all"
    order: str = "status"
    search: str = ""
    only: frozenset[str] | None = None
    """The ids of one job's findings."""

    def sift(self, catalogue: Catalogue) -> list[Entry]:
        listed = catalogue.in_order(self.order)
        for word in self.search.casefold().split():
            listed = [pair for pair in listed if word in pair[0]]
        wanted = FILTERS[self.filter]
        return [e for _, e in listed if wanted(e) and (self.only is None or e.id in self.only)]

    @property
    def narrows(self) -> bool:
        return self.filter != "all" or bool(self.search) or self.only is not None
