"""Recorded play and past jobs."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from playtroupe.model.results.findings import Stats, Stop

HUMAN = "human"
"""The player at the keyboard."""
AGENT_PLAYER = "agent"
"""A program that plays through a session."""
RUNNING, INTERRUPTED = "running", "interrupted"
_CUT_SHORT = (INTERRUPTED, Stop.CANCELLED, Stop.STOPPED, Stop.FAILED)


class Run(NamedTuple):
    """A node of a game's timeline. It never changes once it is stored."""

    id: str
    player: str
    """As in events, or `human`, or `finding` or `route` for a copy of one's replay."""
    label: str
    steps: int
    at: float
    job: str | None = None
    parent: str | None = None
    fork: int = 0
    """How many of its steps it shares with its parent."""


class Feedback(NamedTuple):
    """A person's answer after playing. It is never mixed with a model's opinions."""

    run: str
    question: str
    answer: str
    at: float


@dataclass(frozen=True, slots=True)
class PastJob:
    id: str
    game: str
    seed: int
    started_at: float
    state: str
    """Why play ended, or `running`, or `interrupted` when its process died."""
    stats: Stats
    findings: int
    options: dict[str, Any] = field(default_factory=dict)
    resumed_by: str | None = None
    personas_left: tuple[str, ...] = ()
    """Those that did not get to finish."""
    summary_left: bool = False
    bots_finished: bool = False

    @property
    def is_a_simulation(self) -> bool:
        return "simulates" in self.options

    @property
    def bots_left(self) -> bool:
        most = self.options.get("actions")
        seconds_left: float = self.options.get("seconds", 0) - self.stats.play_seconds
        unspent = seconds_left >= 1 and (most is None or most > self.stats.actions)
        return self.state in _CUT_SHORT and unspent and not self.bots_finished

    @property
    def can_resume(self) -> bool:
        if self.state == RUNNING or self.resumed_by or not self.options or self.is_a_simulation:
            return False
        proofs_left = self.state in (INTERRUPTED, Stop.CANCELLED)
        return self.bots_left or proofs_left or self.summary_left or bool(self.personas_left)
