"""A run ten times as long: does it keep its rate, and how large does a worker grow?"""

import os
import sys
import tempfile

import psutil

import playtroupe
from playtroupe.model.results.events import Progressed
from tests.bench.common import print_table


def measure(game, seconds):
    largest = 0

    def watch(event):
        nonlocal largest
        if isinstance(event, Progressed):
            largest = max(largest, *(worker.memory_info().rss for worker in psutil.Process().children()))

    with tempfile.TemporaryDirectory() as project:
        os.chdir(project)
        stats = playtroupe.playtest(
            command=[game], seconds=seconds, workers=1, seed=1, proof_seconds=0, on_event=watch
        ).stats
    return round(stats.actions / stats.play_seconds), round(largest / 1e6)


def main():
    game = sys.argv[1] if len(sys.argv) > 1 else "nethack"
    (short, short_mb), (long, long_mb) = measure(game, 60), measure(game, 600)
    heads = ("Game", "60 s", "600 s", "Rate kept", "Worker at 60 s", "Worker at 600 s")
    print_table(heads, [(game, short, long, f"{long / short:.0%}", f"{short_mb} MB", f"{long_mb} MB")])


if __name__ == "__main__":
    main()
