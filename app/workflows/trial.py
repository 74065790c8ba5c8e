"""A trial launch by itself, to learn whether and how a game can be played before anyone plays it."""

import secrets
from collections.abc import Callable

from playtroupe.evidence.calibration import Calibration
from playtroupe.model.game import Game
from playtroupe.model.observation import Observation
from playtroupe.model.replay import Replay
from playtroupe.workers.pool import Pool
from playtroupe.workers.preflight import preflight


def _trial(game: Game, should_stop: Callable[[], bool]) -> Calibration:
    with Pool(game, should_stop) as pool:
        return preflight(pool, pool.start_worker(), secrets.randbelow(2**31 - 1))


def first_screen(game: Game, should_stop: Callable[[], bool]) -> Observation:
    """Raises what a job would. A game that fails through its own bug is no error: a job will report that."""
    return _trial(game, should_stop).first_screen


def opening(game: Game, should_stop: Callable[[], bool]) -> Replay:
    """A new game, on the clock and at the pace that suit it."""
    return Replay(_trial(game, should_stop).setup, ())
