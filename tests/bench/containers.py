"""What a container costs beside bubblewrap, on a Debian game."""

import os
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from playtroupe.drivers import open_driver
from playtroupe.model.actions import Text
from playtroupe.model.config import Config
from playtroupe.model.game import Setup
from playtroupe.project.games import game_in
from tests.bench.common import print_table
from tests.podman import Podman

GAME, EPISODES, ACTIONS = "/usr/games/battlestar", 30, 100


def measure(project, container):
    began = time.monotonic()
    with closing(open_driver(game_in(project, Config(command=[GAME], container=container)))) as driver:
        opening, launches, steps = time.monotonic() - began, [], []
        for seed in range(EPISODES):
            began = time.monotonic()
            with closing(driver.start(Setup(seed))) as episode:
                launches.append(time.monotonic() - began)
                steps += [episode.act(Text("score")).seconds for _ in range(ACTIONS)]
        figures = (
            f"{opening * 1000:.0f}",
            f"{statistics.median(launches) * 1000:.1f}",
            int(len(steps) / sum(steps)),
        )
        return driver.conditions()["sandbox"], *figures


with tempfile.TemporaryDirectory() as folder:
    podman, project = Podman(Path(folder)), Path(folder, "project")
    project.mkdir()
    podman.make_image("localhost/bench", {GAME: GAME})
    os.environ |= podman.env
    print_table(
        ["Sandbox", "Opening it, ms", "An episode's launch, ms", "Actions a second"],
        [measure(project, each) for each in (None, {"image": "localhost/bench"})],
    )
