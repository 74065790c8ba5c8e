"""Which findings are listed, and in what order."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from playtroupe.model.findings import Status
from playtroupe.model.triage import Entry

_STATUS_RANKS = {str(status): rank for rank, status in enumerate(Status)}

FILTERS: dict[str, Callable[[Entry], bool]] = {
    "all": lambda entry: True,
    "to do": lambda entry: entry.triage.mark.needs_work,
    "verified": lambda entry: entry.status == Status.VERIFIED,
    "unproven": lambda entry: entry.status != Status.VERIFIED,
    "closed": lambda entry: not entry.triage.mark.needs_work,
}
ORDERS: dict[str, Callable[[Entry], Any]] = {
    "status": lambda entry: (_STATUS_RANKS[entry.status], entry.found_at),
    "severity": lambda entry: (-entry.triage.severity.rank, _STATUS_RANKS[entry.status]),
    "newest": lambda entry: -entry.found_at,
    "fewest steps": lambda entry: entry.actions,
    "title": lambda entry: entry.title.casefold(),
}


def after(name: str, names: Iterable[str]) -> str:
    ring = list(names)
    return ring[(ring.index(name) + 1) % len(ring)]


def _words(entry: Entry) -> str:
    triage = entry.triage
    notes = " ".join(triage.notes)
    return f"{entry.id} {entry.title} {entry.kind} {entry.site} {entry.status} {triage.mark} {triage.severity} {notes}"


@dataclass
class Sieve:
    filter: str = "all"
    order: str = "status"
    search: str = ""
    only: frozenset[str] | None = None
    """The ids of one job's findings."""

    def sift(self, entries: Iterable[Entry]) -> list[Entry]:
        kept = [e for e in entries if FILTERS[self.filter](e) and (self.only is None or e.id in self.only)]
        if words := self.search.casefold().split():
            kept = [entry for entry in kept if all(map(_words(entry).casefold().__contains__, words))]
        return sorted(kept, key=ORDERS[self.order])

    @property
    def narrows(self) -> bool:
        return self.filter != "all" or bool(self.search) or self.only is not None
