"""Torn frames under load, identical replays, and real-time games against the real clock."""

import subprocess
import sys
import time

from playtroupe.evidence.calibration import calibrate
from playtroupe.evidence.replaying import Trial, play
from playtroupe.model.actions import Key, Wait
from playtroupe.model.game import Pace, Setup
from playtroupe.model.replay import Replay
from playtroupe.search.batches import Assignment, Batch
from playtroupe.search.runner import Runner
from tests.bench.common import GAMES, debian_games, driver_for, print_table

KEYS, REPLAYED_ACTIONS = 10_000, 200
REAL_TIME = {"moon-buggy": [Key("Space")], "ninvaders": [Key("Space")], "tetris-bsd": []}


def torn_frames():
    load = subprocess.Popen([sys.executable, "-c", "while True: pass"])
    try:
        with driver_for([sys.executable, str(GAMES / "speed" / "frames.py")]) as (driver, _):
            episode = driver.start(Setup())
            return sum(
                episode.act(Key("x")).text != f"top {n}\nmiddle {n}\nbottom {n}" for n in range(1, KEYS + 1)
            )
    finally:
        load.kill()
        load.wait()


def bots_play(driver, config, setup):
    """The bots' first 200 actions, as one replay for each life of the game that they took."""
    lives, setups = [], []

    def watch(action, _):
        if action is None:
            lives.append([])
        else:
            lives[-1].append(action)

    runner = Runner(driver, config, Assignment(0, 1, setup), watch)
    plan = runner.player.plan
    runner.player.plan = lambda: setups.append(plan()) or setups[-1]
    runner.run(Batch(120, REPLAYED_ACTIONS, 20))
    runner.close()
    return [Replay(each, tuple(actions)) for each, actions in zip(setups, lives, strict=True)]


def replays_identically(game):
    with driver_for([game]) as (driver, config):
        trial = calibrate(driver, config, Setup(1))
        for replay in bots_play(driver, config, trial.setup):
            first, second, third = (play(driver, config, Trial(replay, frames=True)).frames for _ in range(3))
            if not first == second == third:
                return f"differs on the {trial.setup.clock} clock {trial.fallback}"
    return "identical"


def times_real_time(game, opening):
    """Steps of 100 ms, each settled and observed, for the game's first 20 seconds."""
    with driver_for([game]) as (driver, _):
        played, seconds = 0, 0.0
        for seed in range(5):
            episode = driver.start(Setup(seed, pace=Pace.REALTIME))
            for action in opening:
                episode.act(action)
            began = time.perf_counter()
            for _ in range(200):
                before = episode.observe().styled
                if episode.act(Wait(100)).timer_ms is None and episode.observe().styled == before:
                    break  # The game is over, and waits for a key.
                played += 0.1
            seconds += time.perf_counter() - began
            episode.close()
    return played / seconds


def main():
    print(f"Torn or stale frames: {torn_frames()} in {KEYS:,} keys\n", flush=True)
    print_table(
        ("Game", "Times real time"),
        ((game, round(times_real_time(game, keys))) for game, keys in REAL_TIME.items()),
    )
    results = {game: replays_identically(game) for game in debian_games()}
    print(
        f"Identical over {REPLAYED_ACTIONS} actions: {list(results.values()).count('identical')} of {len(results)}"
    )
    for game, result in results.items():
        if result != "identical":
            print(f"  {game}: {result}")


if __name__ == "__main__":
    main()
