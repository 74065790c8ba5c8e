"""What goes to a worker that simulates, and what comes back. It all pickles."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from playtroupe.model.expressions import Value
from playtroupe.model.game import Setup
from playtroupe.model.replay import Replay
from playtroupe.model.results.events import Acted
from playtroupe.model.symptoms import Symptom
from playtroupe.search.batches import Sighting

SAMPLE, PRACTICE, FORK = "sample", "practice", "fork"
FINISHED = "finished"
PLAYS_IN_DETAIL = 1000
"""Only so many give their curves and their ways. Any plays are as fair a sample as any others."""
Weights = Mapping[tuple[str, str], float]
"""By a move's label, and something that the screen shows."""
Question = tuple[str, ...]
"""An offer's identity."""
Square = tuple[str, int, int]


def seed_of(first_seed: int, purpose: str, number: int) -> int:
    digest = hashlib.sha256(f"{first_seed} {purpose} {number}".encode()).digest()
    return int.from_bytes(digest[:4]) >> 1


class Orders(NamedTuple):
    setup: Setup
    player: str
    most_actions: int
    groupings: tuple[str, ...] = ()
    inside: bool = False
    live: bool = False
    weights: Weights | None = None
    unlearned: str = ""
    """The question that decides a play's group. The skilled player answers it by chance, so each gets plays."""


class Batch(NamedTuple):
    orders: Orders
    purpose: str
    numbers: range
    questions: tuple[Question, ...] = ()
    """Those to fork at."""


@dataclass(slots=True)
class Played:
    state: str = FINISHED
    """Or `cut short`, or `crashed`."""
    why: str = ""
    """Of one that was cut short."""
    values: dict[str, Value] = field(default_factory=dict)
    """As they stood at the end: `won`, `actions`, the plan's `STATE` and its goals."""
    counters: dict[str, float] = field(default_factory=dict)
    """As the screen last showed them."""
    outdated: tuple[str, ...] = ()
    """The counters that it had not shown for long."""
    stale: tuple[str, ...] = ()
    """The names in `STATE` that could not be read at the last step."""
    groups: dict[str, str] = field(default_factory=dict)
    variables: tuple[str, ...] = ()
    """If it fell in no group: those that held a word, and might have served."""
    picks: dict[str, str] = field(default_factory=dict)
    """The last answer to each question that lists its options."""
    questions: tuple[Question, ...] = ()
    passed: frozenset[str] = frozenset()
    """The words of victory or defeat after which it played on."""
    stalled_at: frozenset[str] = frozenset()
    """Such words, if it was taken to have ended only because no move led on from them."""
    place: str = ""
    stage: tuple[str, int] | None = None
    """The level, floor or wave that it got to."""
    lines_heard: int = 0
    peaks: dict[str, float] = field(default_factory=dict)
    curves: dict[int, dict[str, float]] = field(default_factory=dict)
    squares: Counter[Square] = field(default_factory=Counter)
    last_square: Square | None = None
    symptoms: tuple[Symptom, ...] = ()
    has_cheated: bool = False
    replay: Replay | None = None
    """Only if it has set a new peak in its worker."""
    gradient: dict[tuple[str, str], float] = field(default_factory=dict)
    branches: tuple[Question, dict[str, "Played"]] | None = None
    """Of a fork: the rest of the play after each option."""


@dataclass(slots=True)
class Report:
    plays: list[Played] = field(default_factory=list)
    """Of the batch's first numbers. The rest were interrupted."""
    actions: int = 0
    sightings: list[Sighting] = field(default_factory=list)
    steps: list[Acted] = field(default_factory=list)
    faults: dict[str, str] = field(default_factory=dict)
    """Errors in the plan."""
    notes: set[str] = field(default_factory=set)
