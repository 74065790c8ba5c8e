"""Keeps a game's bug, edits the game at random, and asks `check` what became of the bug."""

import random
from typing import NamedTuple

import playtroupe
from playtroupe.model.results.events import FindingChanged
from tests.edits.games import FIXES, GAMES


class Trial(NamedTuple):
    game: str
    edits: tuple[str, ...]
    standing: str
    detail: str
    seconds: float

    @property
    def is_fixed(self):
        return not set(FIXES).isdisjoint(self.edits)

    @property
    def is_definite(self):
        return self.standing != "not-judged"

    @property
    def is_wrong(self):
        return self.is_definite and (self.standing == "fixed") != self.is_fixed


def keep_its_bug(project, name, seed=1):
    game, proven = GAMES[name], []
    game.write(project)
    project.configure(**game.config, vary_size=False, clock="virtual", pace="turns")

    def hear(event):
        if isinstance(event, FindingChanged) and event.finding.replay.origin:
            proven.append(event.finding)

    bounds = {"seconds": 200, "seed": seed, "workers": 1}
    playtroupe.playtest(project.folder, on_event=hear, should_stop=lambda: bool(proven), **bounds)
    assert project.cli("keep", proven[0].id).code == 0
    return proven[0]


def random_edits(name, count, seed=1):
    """One to three at a time, and with a true fix in two of five."""
    chance = random.Random(f"{name} {seed}")
    for _ in range(count):
        fix = [chance.choice(FIXES)] * (chance.random() < 0.4)
        yield (*sorted(chance.sample(GAMES[name].edits, chance.randint(1, 3))), *fix)


def tried(project, name, edits):
    GAMES[name].write(project, edits)
    (check,) = playtroupe.check(project.folder)
    return Trial(name, tuple(edits), str(check.standing), check.detail, check.seconds)
