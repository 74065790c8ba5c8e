"""Other people's web and Godot games: lines reached in a set time, actions a second, and exact replays."""

import argparse
import os
import re
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

from playtroupe.drivers import open_driver
from playtroupe.evidence.session import Session
from playtroupe.jobs.job import Job
from playtroupe.model.game import Pace, Setup
from playtroupe.model.symptoms import SUSPICIONS
from playtroupe.project.games import game_in
from playtroupe.project.options import Options
from playtroupe.search.batches import Assignment, Batch
from playtroupe.search.runner import Runner
from tests.bench.common import print_table
from tests.bench.real_games import graphical_games
from tests.bench.suspicions import described
from tests.godot.support import ENGINE

REPLAYED = 200


def sight(seen):
    return seen.look, seen.controls, seen.scene and (seen.scene.player, seen.scene.things)


def identical_steps(game, seed):
    """Of the bots' first episodes, played again: how many steps come before the first that differs."""
    setup, episodes = Setup(seed, game.config.size, pace=Pace.REALTIME), []
    with closing(open_driver(game)) as driver:
        runner = Runner(driver, game.config, Assignment(0, 1, setup, one_seed=True))
        while sum(map(len, episodes)) < REPLAYED:
            runner.run(Batch(600, 1, 30))
            if session := runner._session:
                same = episodes and session.actions[: len(episodes[-1])] == episodes[-1]
                episodes[len(episodes) - bool(same) :] = [list(session.actions)]
        runner.close()
        plays = []
        for _ in range(2):
            plays.append([])
            left = [action for episode in episodes for action in episode][:REPLAYED]
            while left:
                with Session(driver, game.config, setup, draws=False) as session:
                    while left and not session.latest.over:
                        plays[-1].append(sight(session.act(left.pop(0), draws=False)))
    return next(
        (step for step, (one, other) in enumerate(zip(*plays, strict=False)) if one != other), REPLAYED
    )


def measure(given, real):
    with tempfile.TemporaryDirectory() as project:
        game = game_in(Path(project), real.config)
        if given.replays:
            return identical_steps(game, given.seed)
        options = Options(
            seconds=given.seconds, seed=given.seed, workers=1, proof_seconds=given.proof_seconds
        )
        return Job(game, options).run()


def row(real, result):
    found = (f"{each.status} {each.symptom.kind}: {each.symptom.title}" for each in result.findings)
    percent = f"{result.coverage.percent:.0f}% of {result.coverage.total}" if result.coverage else "–"
    rate = round(result.stats.actions / result.stats.play_seconds)
    return real.name + " (set aside)" * real.set_aside, percent, rate, "; ".join(found)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="holds the games in graphical_games.toml")
    parser.add_argument("--replays", action="store_true", help=f"only replay {REPLAYED} actions of each")
    parser.add_argument("--games", default="", help="a pattern for their names")
    parser.add_argument("--tuning", action="store_true", help="leave out the games that are set aside")
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--proof-seconds", type=float, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--at-once", type=int, default=1, help="games played side by side")
    given = parser.parse_args()
    os.environ["GODOT"] = ENGINE
    games = [each for each in graphical_games(given.folder) if re.search(given.games, each.name)]
    games = [each for each in games if not (given.tuning and each.set_aside)]
    with ProcessPoolExecutor(given.at_once) as pool:
        results = list(pool.map(partial(measure, given), games))
    if given.replays:
        print_table(("Game", "Identical steps"), zip((each.name for each in games), results, strict=True))
        return
    print_table(("Game", "Lines reached", "Actions a second", "Findings"), map(row, games, results))
    percents = [each.coverage.percent if each.coverage else 0 for each in results]
    for game, result in zip(games, results, strict=True):
        suspected = [each for each in result.findings if each.symptom.kind in SUSPICIONS]
        print(*(f"{game.name}{described(each)}\n" for each in suspected), sep="", end="")
    print(f"Median {median(percents):.0f}%, least {min(percents):.0f}%.")


if __name__ == "__main__":
    main()
