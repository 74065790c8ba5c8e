"""Snapshots: how much faster a return is than a replay, and whether it shows the same."""

import os
import statistics
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from unittest.mock import patch

from playtroupe.drivers.contract import FULL_PATIENCE
from playtroupe.model.actions import Key, Text
from playtroupe.model.game import Pace, Setup
from tests.bench.common import driver_for, print_table, run_command
from tests.bench.speed import SUBJECTS
from tests.drivers.test_rewinding import check_restores, write_the_writer

DEPTH, RESTORES = 2000, 1000


def speed(name):
    command, opening, actions, *_ = SUBJECTS[name]
    with driver_for(command) as (driver, _):
        began = time.perf_counter()
        episode = driver.start_for_snapshots(Setup(1), FULL_PATIENCE, None)
        for action in (*opening, *islice(cycle(actions), DEPTH)):
            episode.act(action)
        replayed, snapshot, times = time.perf_counter() - began, driver.snapshot(episode), []
        episode.close()
        for _ in range(50):
            began = time.perf_counter()
            driver.resume(snapshot, FULL_PATIENCE).close()
            times.append(time.perf_counter() - began)
    back = statistics.median(times)
    return name, f"{replayed * 1000:.0f}", f"{back * 1000:.1f}", round(replayed / back)


def exactness():
    with tempfile.TemporaryDirectory() as folder:
        write_the_writer(Path(folder))
        script = f"import os; os.chdir({folder!r}); exec(open('game.py').read())"
        games = {
            "Python, writing files": (
                [sys.executable, "-c", script, folder],
                Pace.TURNS,
                map(Text, "abcdefgh"),
            ),
            "2048": (["2048"], Pace.TURNS, map(Key, "wasd")),
            "ninvaders": (["ninvaders"], Pace.REALTIME, map(Key, ("Left", "Right", "Space"))),
        }
        for name, (command, pace, inputs) in games.items():
            with driver_for(command) as (driver, _):
                yield (
                    name,
                    f"{check_restores(driver, Setup(pace=pace), list(inputs), RESTORES, 20)} of {RESTORES}",
                )


def new_actions(name):
    """A whole run, with snapshots and without. Actions that only lead back to a frontier are not counted."""
    rates = []
    for snapshots in ("on", "off"):
        with patch.dict(os.environ, PLAYTROUPE_SNAPSHOTS=snapshots):
            result = run_command(
                SUBJECTS[name][0], "--seconds", 10, "--proof-seconds", 0, "--workers", 1, "--seed", 1
            )
        new = result["stats"]["actions"] - result["search"].get("returning", {"uses": 0})["uses"]
        rates.append(round(new / result["stats"]["play_seconds"]))
    return name, *rates, f"{rates[0] / rates[1]:.1f}"


if __name__ == "__main__":
    heads = ("Game", f"Replaying {DEPTH} actions, ms", "Returning, ms", "Times faster")
    print_table(heads, map(speed, ("nethack", "Python curses game")))
    print_table(("Game", "Restores with the same screens as a replay"), exactness())
    names = ("2048", "bsdgames-adventure", "nethack", "Python curses game")
    print_table(
        ("Game", "New actions a second", "Without snapshots", "Times as many"), map(new_actions, names)
    )
