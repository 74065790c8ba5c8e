"""What a job tells its front end. Events may come from any thread."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from playtroupe.model.actions import Action
from playtroupe.model.observation import Observation
from playtroupe.model.results.balance import Balance
from playtroupe.model.results.coverage import Coverage
from playtroupe.model.results.findings import Finding, Route, Stats
from playtroupe.model.results.opinions import Claim, Impression
from playtroupe.model.results.rule_checks import RuleResult


class Phase(StrEnum):
    CHECKING = "checking"
    PLAYING = "playing"
    PROVING = "proving"


class PlayerState(StrEnum):
    PLAYING = "playing"
    PAUSED = "paused"
    STOPPED = "stopped"
    FINISHED = "finished"


def player_name(role: str, persona: bool = False) -> str:
    return f"{'persona' if persona else 'bot'}:{role}"


@dataclass(frozen=True, slots=True)
class PhaseBegan:
    phase: Phase
    conditions: dict[str, str]


@dataclass(frozen=True, slots=True)
class Awaited:
    """What the trial launch is now waiting for."""

    what: str


@dataclass(frozen=True, slots=True)
class Progressed:
    stats: Stats


@dataclass(frozen=True, slots=True)
class Sampled:
    """A simulation has got further."""

    doing: str
    done: int
    total: int
    balance: Balance | None = None
    """The figures so far. They come now and then, and only to a front end that shows play."""


@dataclass(frozen=True, slots=True)
class CoverageChanged:
    coverage: Coverage | None
    """None once play has shown that most of the game cannot be measured."""


@dataclass(frozen=True, slots=True)
class RulesCounted:
    """Of the config's rules and the test plan's parts, so far in this job."""

    results: tuple[RuleResult, ...]


@dataclass(frozen=True, slots=True)
class Acted:
    """One step of one player. Fast players are sampled."""

    run: int
    role: str
    objective: str
    action: Action | None
    reason: str
    observation: Observation
    persona: bool = False
    """Then `role` is the persona's name, `reason` its commentary, and no step is left out."""

    @property
    def player(self) -> str:
        return player_name(self.role, self.persona)


@dataclass(frozen=True, slots=True)
class PlayerChanged:
    """Each player is announced with one of these before it acts."""

    player: str
    state: PlayerState
    detail: str = ""
    """Why it finished."""


@dataclass(frozen=True, slots=True)
class Consulted:
    """A persona has begun to wait for its model, or has had the answer."""

    player: str
    waiting: str
    """What for, such as `thinking`. Empty once the answer is in."""
    cost_usd: float
    """What this player has spent so far."""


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
class ClaimChanged:
    """It is already stored."""

    claim: Claim


@dataclass(frozen=True, slots=True)
class Impressed:
    impression: Impression


@dataclass(frozen=True, slots=True)
class PlannerActed:
    """One thing that the planner has done, or learned."""

    verb: str
    """Such as `reads`, `writes` or `judges`."""
    text: str
    commentary: str = ""
    """The model's own words."""


@dataclass(frozen=True, slots=True)
class Noted:
    text: str


Event = (
    PhaseBegan
    | Awaited
    | Progressed
    | Sampled
    | CoverageChanged
    | RulesCounted
    | Acted
    | PlayerChanged
    | Consulted
    | FindingChanged
    | Shrinking
    | RouteFound
    | ClaimChanged
    | Impressed
    | PlannerActed
    | Noted
)
Listener = Callable[[Event], None]
