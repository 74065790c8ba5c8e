"""How far the bots get with no config: an unseen adventure, Colossal Cave, nethack and trek.

The patterns here only watch. The bots are given no goal.
"""

import argparse
import re
import sys
import time
from pathlib import Path

from playtroupe.evidence.calibration import calibrate
from playtroupe.model.game import Setup
from playtroupe.search.batches import Assignment, Batch
from playtroupe.search.runner import Runner
from tests.bench.common import driver_for

ADVENTURE = Path(__file__).parent / "gauntlet" / "frozen" / "game_e.py"


def play(command, seconds, seed, watch, done=lambda: False):
    """One worker. `watch` gets each step's action, its observation and the seconds so far."""
    with driver_for(command) as (driver, config):
        setup, began = calibrate(driver, config, Setup(seed)).setup, time.monotonic()
        runner = Runner(
            driver,
            config,
            Assignment(0, 1, setup),
            lambda action, seen: watch(action, seen, time.monotonic() - began),
        )
        while time.monotonic() - began < seconds and not done():
            runner.run(Batch(0.5, 10**9, 1.5))
        runner.close()


def first_sight(command, pattern, seconds, seed):
    times = []
    play(
        command,
        seconds,
        seed,
        lambda _, seen, now: re.search(pattern, seen.text) and times.append(now),
        lambda: times,
    )
    return f"after {times[0]:.0f} s" if times else f"not in {seconds} s"


def adventure(seed):
    return "won " + first_sight([sys.executable, str(ADVENTURE)], "You have won", 300, seed)


def nethack(seed):
    return "dungeon level 3 " + first_sight(["nethack"], r"Dlvl:3\b", 120, seed)


def advent(seed, seconds=600):
    rooms, scores, arrivals = set(), [0], []

    def watch(_, seen, now):
        # A room has a long and a short description. Only long ones are counted, so mazes count once.
        rooms.update(
            re.findall(r"^You are (?:in|at|on|inside|standing|crawling) .*", seen.output, re.MULTILINE)
        )
        scores.extend(map(int, re.findall(r"(?:scored|garnered) (\d+) out of", seen.output)))
        # In the dark, the hall is not described.
        if re.search(r"vast hall stretching|You're in Hall of Mists", seen.output):
            arrivals.append(now)

    play(["advent"], seconds, seed, watch)
    hall = f"after {arrivals[0]:.0f} s" if arrivals else "never"
    return f"lit Hall of Mists {hall}; at {seconds} s, {len(rooms)} rooms and a best score of {max(scores)}"


def trek(seed):
    lives = []

    def watch(action, seen, _):
        if action is None:
            lives.append(False)
        lives[-1] |= "Command:" in seen.text

    play(["trek"], 30, seed, watch)
    later = lives[5:-1]
    return f"in play in {sum(later)} of {len(later)} episodes after the first five"


def main():
    trials = {trial.__name__: trial for trial in (adventure, nethack, trek, advent)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="*", default=list(trials))
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    for name in options.trials:
        print(f"{name}: {trials[name](options.seed)}", flush=True)


if __name__ == "__main__":
    main()
