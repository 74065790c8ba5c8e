"""Shrinking a real game in bursts."""

import sys
from contextlib import closing
from dataclasses import replace

import pytest

from playtroupe.drivers import open_driver
from playtroupe.drivers.contract import Patience
from playtroupe.drivers.terminal.episode import TerminalEpisode
from playtroupe.evidence.checkpoints import Checkpoints
from playtroupe.evidence.minimize import Minimizer
from playtroupe.evidence.replaying import Trial, play
from playtroupe.evidence.verify import verify
from playtroupe.model.actions import Text
from playtroupe.model.config import Config
from playtroupe.model.game import Game, Setup
from playtroupe.model.replay import Replay
from playtroupe.model.results.findings import Status
from playtroupe.model.size import STANDARD_SIZE, Size
from tests.support import GAMES

NEEDED = tuple(map(Text, ("take", "fill", "light")))
LONG_WAY = tuple(map(Text, "look light take sing take look wait fill look fill sing light".split()))
HASTY = Patience(step=0.2)


class Rig:
    def __init__(self, driver, config):
        self.driver, self.config, self.checkpoints = driver, config, Checkpoints(driver, config)

    def play(self, trial):
        return play(self.driver, self.config, trial, checkpoints=self.checkpoints)

    def sighting(self, actions=LONG_WAY, size=STANDARD_SIZE):
        replay = Replay(Setup(size=size), actions)
        outcome = self.play(Trial(replay, HASTY))
        return replace(replay, actions=outcome.actions, expects=outcome.symptom)

    def shrink(self, replay, replayer=None):
        shrunk = Minimizer(replay, replayer or self.play, lambda: True, patience=HASTY).run(STANDARD_SIZE)
        assert shrunk.finished
        return shrunk.replay


@pytest.fixture
def rig(request, tmp_path):
    config = Config(command=(sys.executable, "-S", str(GAMES / "lantern.py"), request.param))
    with closing(open_driver(Game(config, tmp_path, tmp_path, trusted=True))) as driver:
        yield Rig(driver, config)


@pytest.fixture
def glances(monkeypatch):
    actions, glance = [], TerminalEpisode.glance
    monkeypatch.setattr(
        TerminalEpisode, "glance", lambda episode, action: actions.append(action) or glance(episode, action)
    )
    return actions


@pytest.mark.parametrize("rig", ["crash", "raise", "hang"], indirect=True)
def test_bursts_shrink_to_the_same_steps_and_verifying_plays_none(rig, glances):
    seen = rig.sighting()
    step_by_step = rig.shrink(seen, lambda trial: rig.play(replace(trial, bursts=False)))
    assert step_by_step.actions[:3] == NEEDED and not glances
    shortest = rig.shrink(seen)
    assert shortest == step_by_step and glances
    glances.clear()
    verdict = verify(shortest, rig.config, lambda trials: [*map(rig.play, trials)], HASTY)
    assert verdict.status is Status.VERIFIED and not glances
    assert len(verdict.replay.screens) == len(shortest.actions) + 1


@pytest.mark.parametrize("rig", ["print"], indirect=True)
def test_an_error_that_the_game_survives_is_looked_for_at_every_step(rig, glances):
    assert rig.shrink(rig.sighting()).actions == NEEDED and not glances


@pytest.mark.parametrize("rig", ["raise"], indirect=True)
def test_a_trial_that_needs_every_step_does_not_go_on_from_a_burst(rig, monkeypatch):
    seen = rig.sighting()
    ticks = iter(range(10**6))
    # Every other step is then kept.
    monkeypatch.setattr(
        "playtroupe.evidence.replaying.time", type("", (), {"monotonic": lambda: next(ticks) / 100})
    )
    assert rig.play(Trial(seen, rewinds=True, bursts=True)).marks == ()
    assert rig.play(Trial(seen, rewinds=True)).marks == rig.play(Trial(seen)).marks


@pytest.mark.parametrize("rig", ["crash"], indirect=True)
def test_a_crash_at_an_odd_size_ends_at_the_usual_one_without_its_paging(rig):
    shortest = rig.shrink(rig.sighting((Text(""), *LONG_WAY), Size(40, 12)))
    assert (shortest.actions, shortest.setup.size) == (NEEDED, STANDARD_SIZE)
