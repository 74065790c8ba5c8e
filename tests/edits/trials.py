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
    config = game.config | {"vary_size": False, "clock": "virtual", "pace": "turns"}
    # Finding the bug is not what is tried, so the bots are given its words. `check` is not.
    project.configure(**config, inputs=[{"line": line} for line in game.words])

    def hear(event):
        if isinstance(event, FindingChanged) and event.finding.replay.origin:
            proven.append(event.finding)

    bounds = {"seconds": 90, "seed": seed, "workers": 1}
    playtroupe.playtest(project.folder, on_event=hear, should_stop=lambda: bool(proven), **bounds)
    assert project.cli("keep", proven[0].id).code == 0
    project.configure(**config)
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
