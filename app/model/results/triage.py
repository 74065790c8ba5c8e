"""What a person has decided about a finding."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from playtroupe.model.symptoms import SUSPICIONS

_BY_PROOF = ("verified", "flaky", "unconfirmed")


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


def standing_of(status: str, mark: str, fixed: bool) -> str:
    """The one word for where a finding stands. What a person or a check has said outranks its replays."""
    if fixed and mark in (Mark.OPEN, Mark.CONFIRMED):
        return Mark.FIXED
    return status if mark == Mark.OPEN else mark.replace("-", " ")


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
    fixed: bool = False
    """A check has shown that it is gone."""
    oddities: int = 0

    @property
    def standing(self) -> str:
        return standing_of(self.status, self.triage.mark, self.fixed)

    @property
    def needs_work(self) -> bool:
        return self.triage.mark.needs_work and not self.fixed

    @property
    def rank(self) -> tuple[bool, int, float, int, int, int, float, str]:
        """Open and proven ones first, and of those the ones that players would meet soonest.

        That is by simulated plays where there were any, then by how little it takes that a player would not do,
        and then by how few steps. Suspicions go by how much they would harm a player.
        """
        proof = _BY_PROOF.index(self.status)
        harm = SUSPICIONS.index(self.kind) if self.kind in SUSPICIONS else len(SUSPICIONS)
        return (
            not self.needs_work,
            0 if self.triage.mark is Mark.CONFIRMED else proof,
            -self.met,
            harm if self.status == "unconfirmed" else -1,
            self.oddities,
            self.actions,
            self.found_at,
            self.id,
        )
