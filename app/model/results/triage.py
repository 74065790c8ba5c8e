"""What a person has decided about a finding."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Mark(StrEnum):
    OPEN = "open"
    CONFIRMED = "confirmed"
    INTENDED = "intended"
    DUPLICATE = "duplicate"
    NOT_REPRODUCIBLE = "not-reproducible"
    FIXED = "fixed"

    @property
    def needs_work(self) -> bool:
        return self in (Mark.OPEN, Mark.CONFIRMED)


class Severity(StrEnum):
    UNRATED = "unrated"
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    CRITICAL = "critical"

    @property
    def rank(self) -> int:
        return _RANKS[self]


_RANKS = {severity: rank for rank, severity in enumerate(Severity)}


@dataclass(frozen=True, slots=True)
class Triage:
    mark: Mark = Mark.OPEN
    severity: Severity = Severity.UNRATED
    notes: tuple[str, ...] = ()
    revision: int = 0
    """A change names the revision that it was made from, and is refused if there is a later one."""


class Entry(NamedTuple):
    """As much of a finding as a list shows. Thousands of these load at once."""

    id: str
    kind: str
    title: str
    site: str
    status: str
    actions: int
    found_at: float
    triage: Triage
    met: float = 0.0
    """The share of the latest simulation's plays that met it."""
