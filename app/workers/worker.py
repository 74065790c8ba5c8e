"""The calls that run in a worker. Their arguments and results all pickle."""

from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

from playtroupe.drivers import open_driver
from playtroupe.drivers.contract import Driver, SeesInside, renders
from playtroupe.evidence import calibration, marking, replaying
from playtroupe.evidence.checkpoints import Checkpoints
from playtroupe.evidence.session import Inside, Session
from playtroupe.model.actions import Action
from playtroupe.model.code.signals import PlanState
from playtroupe.model.code.source import Code
from playtroupe.model.game import Clock, Game, Setup
from playtroupe.model.observation import Observation
from playtroupe.model.replay import Replay
from playtroupe.model.symptoms import Kind
from playtroupe.oracles.plan.facts import state_of
from playtroupe.perception.news import news
from playtroupe.rechecking.attempts import Recheck
from playtroupe.rechecking.recheck import recheck as run_recheck
from playtroupe.search import loading
from playtroupe.search.batches import Assignment, Batch, Conclusion, Report
from playtroupe.search.runner import Runner
from playtroupe.simulation import records
from playtroupe.simulation.playing import Simulator
from playtroupe.workers.lane_process import should_stop

_MOST_STATES = 30


@dataclass
class _Seat:
    game: Game
    driver: Driver
    checkpoints: replaying.Marks
    runner: Runner | None = None
    simulator: Simulator | None = None


class Machine(NamedTuple):
    """What the worker's driver can do for this game."""

    conditions: dict[str, str]
    caveats: list[str]
    clocks: tuple[Clock, ...]
    build: str
    renders: bool = False
    """Its pictures take a replay of their own."""


_seats: dict[str, _Seat] = {}


def open_seat(seat: str, game: Game) -> Machine:
    driver = open_driver(game, should_stop)
    _seats[seat] = _Seat(game, driver, Checkpoints(driver, game.config, rehearses=True))
    return Machine(driver.conditions(), driver.caveats(), driver.clocks(), driver.build(), renders(driver))


def calibrate(seat: str, setup: Setup) -> calibration.Calibration:
    return calibration.calibrate(_seats[seat].driver, _seats[seat].game.config, setup)


def load_the_rest(seat: str, setup: Setup, reached: tuple[str, ...], seconds: float) -> loading.Loaded:
    return loading.load_the_rest(_seats[seat].driver, _seats[seat].game.config, setup, reached, seconds)


def language(seat: str, trial: calibration.Calibration) -> str:
    driver = _seats[seat].driver
    return driver.code(trial.setup).language if trial.trial and isinstance(driver, SeesInside) else ""


def find_code(seat: str, trial: calibration.Calibration) -> Code:
    return calibration.find_code(_seats[seat].driver, _seats[seat].game.config, trial)


def code(seat: str, setup: Setup) -> Code:
    return marking.code_of(_seats[seat].driver, Replay(setup, ()))


def replay(seat: str, trial: replaying.Trial) -> replaying.Outcome:
    return replaying.play(
        _seats[seat].driver, _seats[seat].game.config, trial, None, _seats[seat].checkpoints
    )


def said(seat: str, recorded: Replay) -> list[tuple[str, str]]:
    """Of the first screen and each step: all that it shows, and the words that are new."""
    steps: list[tuple[Action | None, Observation]] = []
    trial = replaying.Trial(recorded.until(len(recorded.actions)))
    replaying.play(_seats[seat].driver, _seats[seat].game.config, trial, lambda *step: steps.append(step))
    earlier = (None, *(seen for _, seen in steps))
    return [
        (seen.said, news(action, before, seen))
        for (action, seen), before in zip(steps, earlier, strict=False)
    ]


def states(seat: str, recorded: Replay) -> list[PlanState]:
    """The plan's `STATE` at each of the last steps."""
    config, found = _seats[seat].game.config, deque[PlanState](maxlen=_MOST_STATES)
    if plan := config.test_plan:
        trial = replaying.Trial(recorded.until(len(recorded.actions)), inside=Inside.SIGNALS)
        replaying.play(_seats[seat].driver, config, trial, lambda _, seen: found.append(state_of(seen, plan)))
    return list(found)


def first_break(seat: str, recorded: Replay, rule: str) -> Replay | None:
    """As much of the play as it takes to break that rule of the plan."""
    driver, config = _seats[seat].driver, _seats[seat].game.config
    inside = Inside.SIGNALS if config.state_expressions else Inside.NOTHING
    with Session(driver, config, recorded.setup, inside=inside, watching=frozenset({Kind.RULE})) as session:
        for action in (None, *recorded.actions):
            if action and session.takes(action):
                session.act(action)
            for symptom in (*session.symptoms, *session.suspicions):
                if symptom.rule_name == rule:
                    return Replay(recorded.setup, tuple(session.actions), symptom)
    return None


def mark(seat: str, recorded: Replay, inside: bool) -> tuple[Replay, replaying.Outcome]:
    return marking.marked(_seats[seat].driver, _seats[seat].game.config, recorded, inside)


def recheck(seat: str, recorded: Replay, inside: bool) -> Recheck:
    return run_recheck(_seats[seat].driver, _seats[seat].game.config, recorded, inside)


def begin_play(seat: str, assignment: Assignment) -> None:
    _seats[seat].runner = Runner(_seats[seat].driver, _seats[seat].game.config, assignment)


def play(seat: str, batch: Batch) -> Report:
    runner = _seats[seat].runner
    assert runner is not None
    return runner.run(batch)


def conclude(seat: str, learned: tuple[bytes, ...]) -> Conclusion:
    runner = _seats[seat].runner
    assert runner is not None
    runner.close()
    for changes in learned:
        runner.player.absorb(changes)
    return runner.player.conclude()


def simulate(seat: str, batch: records.Batch) -> records.Report:
    own = _seats[seat]
    own.simulator = own.simulator or Simulator(own.driver, own.game.config, batch.orders.inside)
    return own.simulator.run(batch)


def end_play(seat: str) -> None:
    if runner := _seats[seat].runner:
        runner.close()
    _seats[seat].runner = None


def close_seat(seat: str) -> int | None:
    if seat not in _seats:
        return 0
    end_play(seat)
    return _seats.pop(seat).driver.close()
