"""A short search by the bots, from places along a way, for the one bug."""

import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import cycle

from playtroupe.drivers.contract import Driver
from playtroupe.evidence.code_index import CodeIndex
from playtroupe.evidence.replaying import StepWatcher
from playtroupe.model.config import Config
from playtroupe.model.replay import Replay
from playtroupe.model.symptoms import Kind
from playtroupe.rechecking.ways import Walk
from playtroupe.search.batches import Assignment, Batch, Sighting
from playtroupe.search.runner import Runner

_EPISODES, _ACTIONS_PAST_THE_WAY = 24, 50
_MOST_SECONDS, _PATIENCE_SECONDS = 15, 1.5


def search(
    driver: Driver,
    config: Config,
    walk: Walk,
    legs: int,
    index: CodeIndex,
    aim: int | None,
    watcher: StepWatcher,
    watching: frozenset[Kind],
) -> Iterator[Sighting]:
    """It starts after the first `legs` of the walk, or earlier."""
    code, longest = index.code, len(walk.actions_before(legs)) + _ACTIONS_PAST_THE_WAY
    assignment = Assignment(
        0,
        1,
        walk.setup,
        episode_actions=longest,
        code=code.fingerprint * code.can_be_seen,
        aims=frozenset(() if aim is None else (aim,)),
        watching=watching,
    )
    quiet = config.model_copy(update={"vary_size": False, "size": walk.setup.size, "opening": ()})
    # None leaves the bots to choose where they start, from what they have found.
    starts = cycle((max(0, legs - 1), legs, None, legs // 2, max(0, legs - 1), None))
    deadline = time.monotonic() + _MOST_SECONDS
    with closing(Runner(driver, quiet, assignment, watcher)) as runner:
        for episode, start in zip(range(_EPISODES), starts, strict=False):
            if (left := deadline - time.monotonic()) <= 0:
                return
            setup = replace(walk.setup, seed=walk.setup.seed + episode // 2 * (episode % 2))
            leads = () if start is None else (Replay(setup, walk.actions_before(start)),)
            report = runner.run(Batch(left, longest, _PATIENCE_SECONDS, leads=leads))
            runner.close()  # The caller needs the driver to confirm what was seen.
            yield from report.sightings
