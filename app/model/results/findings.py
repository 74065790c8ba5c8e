"""What a playtest returns."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from playtroupe.model.code.signals import FailedFrame
from playtroupe.model.errors import ExitCode
from playtroupe.model.obstacle import Obstacle
from playtroupe.model.replay import Replay
from playtroupe.model.results.balance import Balance, Frequency
from playtroupe.model.results.coverage import Coverage, meets
from playtroupe.model.results.explored import Explored
from playtroupe.model.results.opinions import Claim, Impression, PersonaRun, Summary
from playtroupe.model.results.rule_checks import RuleResult
from playtroupe.model.results.triage import Entry, Mark, Triage
from playtroupe.model.results.yields import Yields
from playtroupe.model.symptoms import Symptom


class Status(StrEnum):
    VERIFIED = "verified"
    FLAKY = "flaky"
    UNCONFIRMED = "unconfirmed"


class Needs(StrEnum):
    """How much of our instrumentation it takes to reproduce a finding."""

    UNTRIED = "untried"
    NOTHING = "nothing"
    SEED = "seed"
    SEED_AND_CLOCK = "seed-and-clock"


@dataclass(frozen=True, slots=True)
class Finding:
    id: str
    game: str
    symptom: Symptom
    replay: Replay
    screen: str
    status: Status = Status.UNCONFIRMED
    reproduced: int = 0
    attempts: int = 0
    minimal: bool = False
    """Shrinking ran to its end."""
    original_actions: int = 0
    needs: Needs = Needs.UNTRIED
    sightings: int = 1
    other_sites: tuple[str, ...] = ()
    """Where else the same cause struck."""
    remark: str = ""
    path: Path | None = None
    """The replay file."""
    screenshot: Path | None = None
    picture: bytes | None = field(default=None, repr=False, compare=False)
    """The screenshot on its way to the store."""
    triage: Triage = field(default_factory=Triage)
    known: bool = False
    """It is kept in the project, and the job was asked to fail only on what is new."""
    found_by: tuple[str, ...] = field(default=(), compare=False)
    """`bots`, and personas' names."""
    frame: FailedFrame | None = None
    """The line of the game's own code that failed."""
    reported_by: str = ""
    """`an agent`, `a person`, or personas' names. Empty for what a job found."""
    frequency: Frequency | None = field(default=None, compare=False)
    """In the latest simulation."""

    @property
    def is_bug(self) -> bool:
        return self.stands and self.triage.mark is not Mark.INTENDED and not self.known

    @property
    def stands(self) -> bool:
        """It is verified, or is a suspicion that replays and that a person has confirmed."""
        return self.status is Status.VERIFIED or (self.always_replays and self.triage.mark is Mark.CONFIRMED)

    @property
    def is_proven(self) -> bool:
        """It is verified, or will be as soon as its rule is accepted."""
        if self.replay.cheats:
            return False
        return self.status is Status.VERIFIED or bool(self.symptom.rule_name and self.always_replays)

    @property
    def entry(self) -> Entry:
        symptom, replay = self.symptom, self.replay
        words = (symptom.kind, symptom.title, symptom.site, self.status)
        met = self.frequency.share if self.frequency else 0
        return Entry(self.id, *words, len(replay.actions), 0, self.triage, met, replay.fixed, replay.oddities)

    @property
    def standing(self) -> str:
        return self.entry.standing

    @property
    def always_replays(self) -> bool:
        return 0 < self.attempts == self.reproduced


def ranked(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: finding.entry.rank))


@dataclass(frozen=True, slots=True)
class Route:
    name: str
    replay: Replay
    path: Path | None = None


@dataclass(frozen=True, slots=True)
class Stats:
    actions: int = 0
    episodes: int = 0
    states: int = 0
    play_seconds: float = 0.0
    cost_usd: float = 0.0
    persona_actions: int = 0
    """Personas have a limit of their own, so `actions` leaves these out."""


class Place(NamedTuple):
    """A screen, room or menu on the bots' map."""

    id: str
    label: str
    depth: int
    visits: int
    exits: tuple[str, ...]


class Experiment(NamedTuple):
    kind: str
    runs: int
    why_not: str = ""


class ProposedRule(NamedTuple):
    check: str
    evidence: str


class Stop(StrEnum):
    """Why play ended."""

    TIME = "time"
    ACTIONS = "actions"
    GOAL = "goal"
    PLAYS = "plays"
    WHOLE = "whole"
    """Every choice of a story has been made at every point."""
    UNPLAYABLE = "unplayable"
    STOPPED = "stopped"
    """Every player was told to stop. What they found was still proven."""
    CANCELLED = "cancelled"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Result:
    job: str
    game: str
    seed: int
    stop: Stop
    stats: Stats
    findings: tuple[Finding, ...] = ()
    routes: tuple[Route, ...] = ()
    conditions: dict[str, str] = field(default_factory=dict)
    """The sandbox, emulator, settling, clock and pace that were really in force."""
    not_tested: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    processes_left: int | None = 0
    """How many of the game's processes outlived their episode; None if that could not be checked."""
    personas: tuple[PersonaRun, ...] = ()
    claims: tuple[Claim, ...] = ()
    summary: Summary | None = None
    provenance: dict[str, str] = field(default_factory=dict)
    """The tool's version and the game's hash; with personas, the pack's identity and the brief's version."""
    model_exit: ExitCode | None = None
    """Set when the budget, the key or the model cut the personas short."""
    curve: tuple[tuple[float, int, int], ...] = ()
    """Seconds, actions and states, as the bots went."""
    places: tuple[Place, ...] = ()
    yields: Yields = field(default_factory=Yields)
    coverage: Coverage | None = None
    """None where it could not be measured. `not_tested` then says why."""
    unmeasured: str = ""
    """Why a game that was played has no coverage, as a clause. Empty where none was wanted."""
    min_coverage: float | None = None
    obstacle: Obstacle | None = None
    """Set when the game was not really played. Such a result does not pass."""
    explored: Explored | None = None
    """Of a graphical game."""
    experiments: tuple[Experiment, ...] = ()
    rules: tuple[ProposedRule, ...] = ()
    plan: tuple[RuleResult, ...] = ()
    """The parts of the test plan, and the config's rules, with their counts."""
    balance: Balance | None = None
    """Of a simulation, or what a job with personas measured for their summary."""

    @property
    def is_a_simulation(self) -> bool:
        return self.balance is not None and not self.personas

    @property
    def impressions(self) -> tuple[Impression, ...]:
        return tuple(impression for run in self.personas for impression in run.impressions)

    @property
    def covers_too_little(self) -> bool:
        """What was not measured has not met the minimum either."""
        if not (least := self.min_coverage):
            return False
        seen = self.coverage
        return not (seen and meets(least, seen.covered, seen.total, seen.lines_left_out))

    @property
    def exit_code(self) -> ExitCode:
        if self.stop is Stop.CANCELLED:
            return ExitCode.CANCELLED
        if self.model_exit:
            return self.model_exit
        if any(finding.is_bug for finding in self.findings):
            return ExitCode.FINDINGS
        if self.is_a_simulation and self.balance and self.balance.is_out_of_bounds:
            return ExitCode.FINDINGS
        if self.stop is Stop.FAILED or self.obstacle:
            return ExitCode.ENVIRONMENT
        return ExitCode.FINDINGS if self.covers_too_little else ExitCode.CLEAN
