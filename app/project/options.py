"""How long and how to play."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from playtroupe.model.errors import UsageError
from playtroupe.model.size import Size

if TYPE_CHECKING:  # `--help` imports this module.
    from playtroupe.model.game import Game
    from playtroupe.model.replay import Replay

STRATEGIES = ("troupe", "coverage", "random", "round-robin")
MOST_PLAYS, USUAL_PLAY, LONGEST_PLAY = 10_000_000, 1000, 100_000
_MOST_DEFAULT_WORKERS = 8
_BYTES_PER_WORKER = 1 << 30
_DEAREST_RATE = 100_000
# Fewer actions than this are better spent by one player who remembers them all.
_ACTIONS_PER_WORKER = 500


@dataclass(frozen=True, slots=True)
class Sampling:
    """What a simulation is to play."""

    plays: int = 1000
    player: str = "casual"
    by: str = ""
    against: str = ""
    actions: int | None = None
    """The most in one play."""
    choices: bool = True
    """The options of the main questions are judged too."""

    def __post_init__(self) -> None:
        if not 1 <= self.plays <= MOST_PLAYS:
            raise UsageError(f"plays is {self.plays}.", f"Give a number from 1 to {MOST_PLAYS:,}.")
        if not 1 <= self.most_actions <= LONGEST_PLAY or self.actions == 0:
            raise UsageError(f"actions is {self.actions}.", f"Give a number from 1 to {LONGEST_PLAY:,}.")

    @property
    def most_actions(self) -> int:
        return self.actions or USUAL_PLAY


@dataclass(frozen=True, slots=True)
class Options:
    seconds: float = 60
    actions: int | None = None
    seed: int | None = None
    workers: int | None = None
    cluster: str | None = None
    """The address of a Dask scheduler, whose workers play in place of this machine's."""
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
    start: "Replay | None" = None
    """Every player goes on from the end of this."""
    roles: tuple[str, ...] = ()
    """The troupe's roles that play. By default, all."""
    from_frontier: bool = False
    """Personas wait for the bots, and go on from the furthest place that those reached."""
    personas: tuple[str, ...] = ()
    persona_actions: int = 100
    supervisor: bool = False
    brief: Path | None = None
    model: str | None = None
    summary_model: str | None = None
    base_url: str | None = None
    price: tuple[float, float] | None = None
    """US dollars a million tokens in and out, for `model` at `base_url`."""
    budget: float | None = None
    hub: bool = True
    """If the project is linked to a hub, the job is shared there, and its allowance pays."""
    baseline: bool = False
    """Findings that are kept in the project do not set the exit code."""
    resumes: str | None = None
    """The job whose findings, claims and personas' runs this one takes over."""
    restart_interrupted: bool = False
    black_box: bool = False
    """No instruments: the bots see only the screen, and nothing is known of coverage."""
    guided: bool = True
    """Otherwise the instruments only measure. A benchmark sees from that what black-box play reaches."""
    changed: str | None = None
    """A git revision. Play is aimed at the lines that differ from it."""
    lines: tuple[str, ...] = ()
    """Each is `FILE:LINE`. Play is aimed at these too."""
    min_coverage: float | None = None
    cheats: bool = True
    """The bots may cheat once they are stuck, if the config lets them too."""
    plan: bool = True
    """Otherwise the test plan is left out."""
    sampling: Sampling | None = None
    """Makes the job a simulation."""

    @property
    def uses_a_model(self) -> bool:
        return bool(self.personas or self.supervisor)

    def paid_by_hub(self, game: "Game") -> bool:
        return bool(game.config.hub and self.hub and not self.base_url)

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
        for name in ("seconds", "proof_seconds", "actions", "workers", "budget"):
            if (value := getattr(self, name)) is not None and not value >= 0:
                raise UsageError(f"{name} is {value}.", "Give a number from 0 up.")
        if self.cluster is not None and not (isinstance(self.cluster, str) and self.cluster.strip()):
            raise UsageError("The cluster has no address.", "Give its scheduler's, like tcp://HOST:8786.")
        if self.persona_actions < 1 or not all(0 <= rate <= _DEAREST_RATE for rate in self.price or ()):
            raise UsageError("persona_actions is at least 1, and a price is a number from 0 up.")
        if self.min_coverage is not None and not 0 <= self.min_coverage <= 100:
            raise UsageError(f"min_coverage is {self.min_coverage}.", "Give a percentage from 0 to 100.")
        if self.black_box and (self.changed is not None or self.min_coverage):
            raise UsageError(
                "--changed and --min-coverage need to see the game's code.", "Leave out --black-box."
            )
        if self.cluster and self.sampling and self.sampling.against:
            raise UsageError("A cluster's workers have only one build.", "Leave out --cluster or --against.")
        if self.from_frontier and not self.personas:
            raise UsageError("Only personas can start from the bots' frontier.", "Add --personas.")
        if self.supervisor and self.strategy != "troupe":
            raise UsageError("Only the troupe takes a supervisor's advice.", "Leave out --strategy.")

    def worker_count(self) -> int:
        """On this machine. With a cluster, they only make the trial launch and the proofs."""
        if self.cluster:
            return 1
        if self.workers:
            return self.workers
        import psutil

        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        room = psutil.virtual_memory().available // _BYTES_PER_WORKER
        return self.player_count(min(cores, room, _MOST_DEFAULT_WORKERS))

    def player_count(self, places: int) -> int:
        """How many of these places are worth filling."""
        wanted = self.workers or (places if self.actions is None else self.actions // _ACTIONS_PER_WORKER)
        return max(1, min(places, wanted))


def with_options(game: "Game", options: Options) -> "Game":
    from playtroupe.oracles.adapters import adapter_of

    goals = adapter_of(game.config).goals | game.config.goals | {goal: goal for goal in options.goals}
    changes: dict[str, object] = {"goals": goals}
    if options.size:
        changes |= {"size": Size.parse(options.size), "vary_size": False}
    if start := options.start:
        setup = start.setup
        changes |= {"opening": start.actions, "size": setup.size, "vary_size": False}
        changes |= {"clock": str(setup.clock), "pace": str(setup.pace)}
    if not options.plan:
        game = replace(game, config=game.config.model_copy(), plan_file=None)
    return replace(game, config=game.config.model_copy(update=changes))
