"""How long and how to play."""

import os
from dataclasses import dataclass
from pathlib import Path

from playtroupe.model.errors import UsageError
from playtroupe.model.replay import Replay
from playtroupe.model.size import Size

STRATEGIES = ("troupe", "coverage", "random", "round-robin")
_MOST_DEFAULT_WORKERS = 8
_BYTES_PER_WORKER = 1 << 30
# Fewer actions than this are better spent by one player who remembers them all.
_ACTIONS_PER_WORKER = 500


@dataclass(frozen=True, slots=True)
class Options:
    seconds: float = 60
    actions: int | None = None
    seed: int | None = None
    workers: int | None = None
    size: str | None = None
    """Fixes the terminal's size, as COLSxROWS."""
    goals: tuple[str, ...] = ()
    stop_on_goal: bool = False
    strategy: str = "troupe"
    proof_seconds: float = 60
    out: Path | None = None
    fresh: bool = False
    """Forgets what earlier runs learned about the game."""
    live: bool = False
    """Asks for samples of the play, for a front end to show."""
    start: Replay | None = None
    """Every player goes on from the end of this."""

    def __post_init__(self) -> None:
        from playtroupe.model.patterns import checked_pattern

        try:
            for goal in self.goals:
                checked_pattern(goal)
            if self.size is not None:
                Size.parse(self.size)
        except ValueError as error:
            raise UsageError(f"{error}.") from None
        if self.strategy not in STRATEGIES:
            raise UsageError(f"{self.strategy!r} is not a strategy.", f"Use one of {', '.join(STRATEGIES)}.")
        for name in ("seconds", "proof_seconds", "actions", "workers"):
            if (value := getattr(self, name)) is not None and not value >= 0:
                raise UsageError(f"{name} is {value}.", "Give a number from 0 up.")

    def worker_count(self) -> int:
        if self.workers:
            return self.workers
        import psutil

        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        limits = [cores, psutil.virtual_memory().available // _BYTES_PER_WORKER, _MOST_DEFAULT_WORKERS]
        if self.actions is not None:
            limits.append(self.actions // _ACTIONS_PER_WORKER)
        return max(1, min(limits))
