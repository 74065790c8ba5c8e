"""What a job tells its front end. Events may come from any thread."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from playtroupe.model.actions import Action
from playtroupe.model.findings import Finding, Route, Stats
from playtroupe.model.observation import Observation


class Phase(StrEnum):
    CHECKING = "checking"
    PLAYING = "playing"
    PROVING = "proving"


@dataclass(frozen=True, slots=True)
class PhaseBegan:
    phase: Phase
    conditions: dict[str, str]


@dataclass(frozen=True, slots=True)
class Progressed:
    stats: Stats


@dataclass(frozen=True, slots=True)
class Acted:
    """One step of one player. Fast players are sampled."""

    run: int
    role: str
    objective: str
    action: Action | None
    reason: str
    observation: Observation


@dataclass(frozen=True, slots=True)
class FindingChanged:
    """A finding is new, or has been verified or shrunk. It is already stored."""

    finding: Finding
    replaces: str | None = None
    """A finding that turned out to be this one."""


@dataclass(frozen=True, slots=True)
class Shrinking:
    finding: str
    actions: int


@dataclass(frozen=True, slots=True)
class RouteFound:
    route: Route


@dataclass(frozen=True, slots=True)
class Noted:
    text: str


Event = PhaseBegan | Progressed | Acted | FindingChanged | Shrinking | RouteFound | Noted
Listener = Callable[[Event], None]
