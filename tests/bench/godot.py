"""Godot: speed, exactness and false findings, on a checkout of godotengine/godot-demo-projects.

python -m tests.bench.godot FOLDER [speed] [replay] [play] [PROJECT...]
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil

from playtroupe.drivers.godot.inputs import FRAME_RATE
from playtroupe.model.actions import Click, Key, Use
from tests.bench.common import print_table
from tests.godot.support import ENGINE, Rig, contents

TIMED = "2d/dodge_the_creeps"
PROJECTS = (
    *(TIMED, "2d/pong", "2d/platformer", "2d/kinematic_character", "2d/role_playing_game"),
    *("2d/finite_state_machine", "3d/squash_the_creeps", "gui/control_gallery"),
)
ROUNDS, TIMED_STEPS, REPLAYED_FRAMES, REPLAYS = 3, 3000, 1000, 3


def cpu_seconds():
    us = psutil.Process()
    return sum(sum(process.cpu_times()[:2]) for process in (us, *us.children(recursive=True)))


def timed_round(folder, start_at=0.0):
    """Game seconds for each real one and each CPU one, with an observation and the oracles every six frames."""
    chance = random.Random(1)
    with closing(Rig(folder)) as rig, rig.session() as session:
        time.sleep(max(0, start_at - time.time()))
        began, spent, first = time.perf_counter(), cpu_seconds(), session.episode.window.frames
        for _ in range(TIMED_STEPS):
            # A button is the way into a new round. Otherwise it would time the title screen.
            controls = session.latest.controls
            session.act(Use(chance.choice([each for each in controls if each.box] or controls).name))
        played = (session.episode.window.frames - first) / FRAME_RATE
        return played / (time.perf_counter() - began), played / (cpu_seconds() - spent)


def playtest(folder, *options):
    with tempfile.TemporaryDirectory() as empty:
        command = [sys.executable, "-m", "playtroupe", "run", "--json", *map(str, options), folder]
        return json.loads(subprocess.run(command, cwd=empty, stdout=subprocess.PIPE, check=False).stdout)


def speed(root, _):
    folder, rows = root / TIMED, []
    Rig(folder).close()
    for workers in (1, 2):
        with ProcessPoolExecutor(workers) as pool:
            rounds = [
                list(pool.map(timed_round, [folder] * workers, [time.time() + 3] * workers))
                for _ in range(ROUNDS)
            ]
        each = [f"{statistics.median(real for real, _ in rates):.0f}" for rates in zip(*rounds, strict=True)]
        by_cpu = round(statistics.median(cpu for rates in rounds for _, cpu in rates))
        stats = playtest(folder, "--seconds", 15, "--proof-seconds", 0, "--seed", 1, "--workers", workers)[
            "stats"
        ]
        rows.append((workers, " and ".join(each), by_cpu, round(stats["actions"] / stats["play_seconds"])))
    print_table(("Workers", "Times real time, each", "By CPU time", "Actions a second in a run"), rows)
    print(f"Load average: {os.getloadavg()[0]:.1f}\n")


def steps_seen(rig, seed):
    chance, steps = random.Random(seed), []
    with rig.session(seed) as session:
        while session.episode.window.frames < REPLAYED_FRAMES and not (seen := session.latest).over:
            offered = [control for control in seen.controls if control.name.lower() not in ("quit", "exit")]
            actions = [Use(control.name, chance.choice((0, 300))) for control in offered]
            point = Click(chance.randrange(seen.surface.cols), chance.randrange(seen.surface.rows))
            seen = session.act(chance.choice([*actions, point, Key("Enter")]))
            steps.append((seen.look, seen.state, seen.controls))
        return steps, session.episode.window.frames


def replay(root, projects):
    def row(name):
        with closing(Rig(root / name)) as rig:
            plays = [[steps_seen(rig, seed) for _ in range(REPLAYS)] for seed in (1, 2, 3)]
            alike = sum(all(play == same[0] for play in same) for same in plays)
            named = next((each.partition(": ")[2] for each in rig.driver.caveats() if "seed" in each), "")
        return name, min(same[0][1] for same in plays), f"{alike} of {len(plays)}", named

    print_table(
        ("Project", "Frames", "Seeds that replay identically", "Said to defeat the seed"), map(row, projects)
    )


def play(root, projects):
    def row(name):
        before = contents(root / name)
        run = playtest(root / name, "--seconds", 60, "--seed", 1, "--workers", 1)
        assert contents(root / name) == before
        print(json.dumps(run), file=sys.stderr)
        found = "; ".join(f"{each['status']}: {each['title']}" for each in run["findings"]) or "none"
        return name, run["stats"]["actions"], run["stats"]["states"], found

    print_table(("Project", "Actions", "States", "Findings"), map(row, projects))


def main(arguments):
    if not arguments or not (Path(arguments[0]) / TIMED).is_dir():
        sys.exit("Name a checkout of godotengine/godot-demo-projects: make bench-godot ARGS=FOLDER")
    os.environ["GODOT"] = ENGINE
    parts = {"speed": speed, "replay": replay, "play": play}
    projects = [name for name in arguments[1:] if name not in parts] or PROJECTS
    for name in [name for name in arguments if name in parts] or parts:
        parts[name](Path(arguments[0]).resolve(), projects)


if __name__ == "__main__":
    main(sys.argv[1:])
