"""The parts of a running job that all of its players share."""

from collections.abc import Callable
from dataclasses import dataclass

from playtroupe.jobs.coverage import CoverageTracker
from playtroupe.jobs.exchange import Exchange
from playtroupe.jobs.player_switches import PlayerSwitches
from playtroupe.model.results.events import Listener
from playtroupe.proving.findings_log import FindingsLog
from playtroupe.proving.prover import Prover
from playtroupe.store.store import Store
from playtroupe.workers.pool import Pool


@dataclass(frozen=True, slots=True)
class JobContext:
    job: str
    pool: Pool
    store: Store
    log: FindingsLog
    prover: Prover
    switches: PlayerSwitches
    exchange: Exchange
    coverage: CoverageTracker
    listener: Listener
    cancelled: Callable[[], bool]
