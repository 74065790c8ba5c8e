"""What one batch costs the coordinator and the scheduler. The arguments are numbers of players."""

import os
import pickle
import statistics
import sys
import tempfile
import time
from contextlib import chdir, closing, nullcontext
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import psutil

import playtroupe
from playtroupe.drivers import open_driver
from playtroupe.jobs.play import CLUSTER_BATCH_SECONDS as BATCH_SECONDS
from playtroupe.model.game import Setup
from playtroupe.model.results.events import Progressed
from playtroupe.model.results.findings import Stop
from playtroupe.project.games import load_game
from playtroupe.search.batches import Assignment, Batch
from playtroupe.search.explorer import Explorer
from playtroupe.search.runner import Runner
from playtroupe.workers import worker
from tests.bench import recorded_play
from tests.bench.common import print_table
from tests.dask_cluster import DaskCluster

GAME, SECONDS, THREADS = "demo:dungeon", 10, 16


def record():
    """Real reports, without the findings, whose proofs are a cost of their own."""
    game = load_game(GAME)
    with (
        closing(open_driver(game)) as driver,
        closing(Runner(driver, game.config, Assignment(0, 1, Setup(1)))) as runner,
    ):
        reports = [runner.run(Batch(BATCH_SECONDS, 2**62, 1.5)) for _ in range(8)]
    other, began = Explorer(game.config, Assignment(1, 2, Setup(1))), time.process_time()
    for report in reports:
        other.absorb(report.learned)
    absorbing = (time.process_time() - began) / len(reports)
    print(
        f"A batch of {GAME}: {statistics.mean(each.actions for each in reports):.0f} actions, and "
        f"{statistics.mean(len(each.learned) for each in reports) / 1000:.1f} kB learned, "
        f"which each other player takes {absorbing * 1000:.2f} ms to absorb.\n"
    )
    return [replace(each, sightings=[], routes={}) for each in reports]


def measure(cluster, players, real):
    scheduler, marks = psutil.Process(cluster.scheduler.pid), []

    def hear(event):
        if isinstance(event, Progressed):
            # The scheduler's time is read only at the two ends, since reading it costs us some.
            edge = len(marks) == players or event.stats.play_seconds >= SECONDS - 2 * BATCH_SECONDS
            marks.append(
                (time.monotonic(), time.process_time(), sum(scheduler.cpu_times()[:2]) if edge else None)
            )

    with nullcontext() if real else patch.object(worker, "play", recorded_play.play):
        settings = {"seconds": SECONDS, "proof_seconds": 0, "workers": players, "seed": 1, "fresh": True}
        result = playtroupe.playtest(GAME, cluster=cluster.address, on_event=hear, **settings)
    assert result.conditions["cluster"].startswith(f"{players} player") and result.stop is Stop.TIME, (
        result.notes
    )
    first, last = [index for index, mark in enumerate(marks) if mark[2] is not None][:2]
    wall, ours, theirs = (
        (after - before) / (last - first) for before, after in zip(marks[first], marks[last], strict=True)
    )
    busy = BATCH_SECONDS / wall / players
    return (
        players,
        "real" if real else "recorded",
        f"{1 / wall:.1f}",
        f"{ours * 1000:.1f}",
        f"{theirs * 1000:.1f}",
        f"{busy:.0%}",
    )


def main():
    counts = [int(word) for word in sys.argv[1:]] or [1, 8, 16, 32, 64]
    paths = os.pathsep.join(map(os.path.abspath, sys.path))
    with tempfile.TemporaryDirectory() as folder, chdir(folder), DaskCluster(Path(folder)) as cluster:
        (reports := Path(folder, "reports")).write_bytes(pickle.dumps(record()))
        for number in range(-(-max(counts) // THREADS)):
            cluster.add(f"worker-{number}", THREADS, RECORDED_REPORTS=str(reports), PYTHONPATH=paths)
        cluster.wait()
        print_table(
            [
                "Players",
                "Play",
                "Batches a second",
                "Coordinator, ms a batch",
                "Scheduler, ms a batch",
                "Time in play",
            ],
            (measure(cluster, players, real=players == 1) for players in counts),
        )


if __name__ == "__main__":
    main()
