"""A short, free play in this thread, to see what kind of game it is. Nothing of it is stored."""

from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

from playtroupe.drivers import open_driver
from playtroupe.evidence.calibration import Calibration, calibrate
from playtroupe.evidence.replaying import StepWatcher
from playtroupe.model.errors import LaunchError
from playtroupe.model.game import Game, Setup
from playtroupe.model.symptoms import Symptom
from playtroupe.search.batches import Assignment, Batch, Report
from playtroupe.search.runner import Runner
from playtroupe.workers.preflight import refuse_if_not_the_games_fault
from playtroupe.workers.worker import Machine

_SEED, _PATIENCE_SECONDS = 1, 1.5


class Sample(NamedTuple):
    machine: Machine
    trial: Calibration
    report: Report


def sample(
    game: Game, seconds: float, actions: int, watcher: StepWatcher, should_stop: Callable[[], bool]
) -> Sample:
    with closing(open_driver(game, should_stop)) as driver:
        trial = calibrate(driver, game.config, Setup(_SEED, game.config.size))
        refuse_if_not_the_games_fault(game, trial)
        if trial.failure and isinstance(trial.failure.expects, Symptom):
            raise LaunchError(
                f"{game.name}: {trial.failure.expects.title}", "Fix that or the command, and try again."
            )
        if trial.obstacle:
            raise LaunchError(
                f"Could not test {game.name}: {trial.obstacle.cause}.", trial.obstacle.next_step
            )
        config = game.config.model_copy(update={"vary_size": False})
        with closing(Runner(driver, config, Assignment(0, 1, trial.setup), watcher)) as runner:
            report = runner.run(Batch(seconds, actions, _PATIENCE_SECONDS))
        return Sample(
            Machine(driver.conditions(), driver.caveats(), driver.clocks(), driver.build()), trial, report
        )
