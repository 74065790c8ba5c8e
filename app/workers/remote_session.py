"""One life of a game, stepped from outside. The game is driven by a process of its own."""

import pickle
import time
import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from contextlib import closing, suppress
from dataclasses import replace
from types import TracebackType
from typing import Any, NamedTuple, Self, TypeVar

from playtroupe.drivers import open_driver
from playtroupe.drivers.contract import FULL_PATIENCE, Driver
from playtroupe.evidence.checkpoints import Checkpoints
from playtroupe.evidence.session import Session
from playtroupe.model.actions import Action
from playtroupe.model.errors import Interrupted, PlaytroupeError
from playtroupe.model.game import Clock, Game, Setup
from playtroupe.model.observation import Observation
from playtroupe.model.symptoms import Symptom
from playtroupe.workers.lane_process import should_stop
from playtroupe.workers.lanes import ProcessLane

T = TypeVar("T")
_POLL_SECONDS, _REEL_SECONDS = 0.05, 0.1


class Step(NamedTuple):
    seen: Observation
    symptom: Symptom | None = None
    probe: Action | None = None


class Opening(NamedTuple):
    step: Step
    setup: Setup
    """On the real clock, if this machine lacks the one that was asked for."""
    build: str


class Reel(NamedTuple):
    """Consecutive steps, compressed: neighbouring screens are nearly the same."""

    length: int
    packed: bytes
    last: Step

    @classmethod
    def of(cls, steps: Sequence[Step]) -> "Reel":
        return cls(len(steps), zlib.compress(pickle.dumps(steps), 1), steps[-1])

    def steps(self) -> list[Step]:
        return list(pickle.loads(zlib.decompress(self.packed)))


class _FarEnd:
    driver: Driver | None = None
    session: Session | None = None
    checkpoints: Checkpoints[None] | None = None
    build = ""
    spacing = 0
    """The steps between two snapshots, if any are taken."""


def _step(session: Session, pictures: bool) -> Step:
    picture = session.episode.screenshot() if pictures and session.latest.surface else None
    return Step(replace(session.latest, printed="", screenshot=picture), session.symptom, session.probe)


def _open(game: Game, setup: Setup, spacing: int) -> Opening:
    _FarEnd.driver = driver = open_driver(game, should_stop)
    setup = setup if setup.clock in driver.clocks() else replace(setup, clock=Clock.REAL)
    _FarEnd.session = Session(driver, game.config, setup, rewindable=bool(spacing))
    _FarEnd.checkpoints, _FarEnd.spacing, _FarEnd.build = (
        Checkpoints(driver, game.config),
        spacing,
        driver.build(),
    )
    return Opening(_step(_FarEnd.session, pictures=True), setup, _FarEnd.build)


def _play(actions: Sequence[Action], pictures: bool) -> Reel:
    session, steps, deadline = _FarEnd.session, [], time.monotonic() + _REEL_SECONDS
    assert session is not None
    for action in actions:
        session.act(action)
        steps.append(_step(session, pictures))
        if _FarEnd.checkpoints and _FarEnd.spacing and len(session.actions) % _FarEnd.spacing == 0:
            _FarEnd.checkpoints.keep(session, lambda: None)
        if session.latest.over or time.monotonic() > deadline:
            break
    return Reel.of(steps)


def _can_go_back() -> bool:
    return bool(_FarEnd.checkpoints and _FarEnd.checkpoints.setups())


def _go_back(game: Game, actions: Sequence[Action]) -> tuple[Opening, int] | None:
    driver, session, checkpoints = _FarEnd.driver, _FarEnd.session, _FarEnd.checkpoints
    assert driver and session and checkpoints
    with closing(open_driver(game, should_stop)) as fresh:
        if fresh.build() != _FarEnd.build:
            return None
    session.close()
    _FarEnd.session, _FarEnd.spacing = checkpoints.start(session.setup, actions, FULL_PATIENCE)[0], 0
    return Opening(_step(_FarEnd.session, pictures=True), session.setup, _FarEnd.build), len(
        _FarEnd.session.actions
    )


def _close() -> None:
    if _FarEnd.session:
        _FarEnd.session.close()
    if _FarEnd.driver:
        _FarEnd.driver.close()


class RemoteSession:
    """Its calls raise `Interrupted` once `should_stop` returns True."""

    def __init__(self, game: Game, should_stop: Callable[[], bool]) -> None:
        self._game, self._should_stop = game, should_stop
        self._lane = ProcessLane()

    def _call(self, call: Callable[..., T], *arguments: Any) -> T:
        if self._should_stop():
            raise Interrupted
        future = self._lane.submit(call, *arguments)
        while not wait([future], _POLL_SECONDS).done:
            if self._should_stop():
                self._lane.interrupt()
        return future.result()

    def open(self, setup: Setup, spacing: int = 0) -> Opening:
        """With `spacing`, a snapshot is taken every so many steps, where the game allows it."""
        return self._call(_open, self._game, setup, spacing)

    def can_go_back(self) -> bool:
        return self._call(_can_go_back)

    def go_back(
        self, game: Game, actions: Sequence[Action], should_stop: Callable[[], bool]
    ) -> tuple[Opening, int] | None:
        """To the last snapshot on that way, and how many of the actions that is. None if the game has changed since."""
        self._should_stop = should_stop
        return self._call(_go_back, game, actions) if game == self._game else None

    def play(self, actions: Sequence[Action], pictures: bool = True) -> Reel:
        """Plays the first of the actions, and as many more as a moment allows."""
        return self._call(_play, actions, pictures)

    def close(self) -> None:
        with suppress(PlaytroupeError, Interrupted):
            self._lane.submit(_close).result()
        self._lane.shutdown()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()
