"""Loads each file that play did not reach, since one that does not parse fails wherever a player does reach it."""

import time
from collections.abc import Collection
from typing import NamedTuple

from playtroupe.drivers.contract import Driver, Loads
from playtroupe.evidence.session import Session
from playtroupe.model.actions import LOAD, Cheat
from playtroupe.model.config import Config
from playtroupe.model.game import Setup
from playtroupe.model.replay import Replay
from playtroupe.search.batches import Sighting


class Loaded(NamedTuple):
    sightings: list[Sighting]
    left: int = 0
    """How many files there was no time for."""


def load_the_rest(
    driver: Driver, config: Config, setup: Setup, reached: Collection[str], seconds: float
) -> Loaded:
    waiting = (
        [path for path in reversed(driver.loadable()) if path not in reached]
        if isinstance(driver, Loads)
        else []
    )
    deadline, sightings = time.monotonic() + seconds, []
    while waiting and time.monotonic() < deadline:
        with Session(driver, config, setup, draws=False, pictures=False) as session:
            if session.latest.over:
                break
            while waiting and not session.latest.over and time.monotonic() < deadline:
                seen = session.act(cheat := Cheat(LOAD, waiting.pop()), draws=False)
                for each in session.symptoms if seen.errors else ():
                    sightings.append(Sighting(each, Replay(setup, (cheat,), each), seen.text))
    return Loaded(sightings, len(waiting))
