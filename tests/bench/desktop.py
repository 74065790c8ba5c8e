"""Games that open a window: actions a second, snapshots and exactness, or with --seconds, what a run finds."""

import argparse
import os
import random
import re
import statistics
import tempfile
import time
import tomllib
from contextlib import closing
from pathlib import Path

from playtroupe.drivers import open_driver
from playtroupe.drivers.contract import FULL_PATIENCE
from playtroupe.model.actions import Click, Hold, Key, Use
from playtroupe.model.game import Setup
from playtroupe.project.games import command_game
from tests.bench.common import print_table, run_command

ACTIONS, MOST_QUITS = 200, 60
KEYS = ("Enter", "Space", "Left", "Right", "Up", "Down")


def random_action(seen, chance):
    buttons = [each.name for each in seen.controls]
    click = Click(chance.randrange(seen.surface.cols), chance.randrange(seen.surface.rows))
    pointed = Use(chance.choice(buttons)) if buttons and chance.random() < 0.5 else click
    return chance.choice([Key(chance.choice(KEYS)), Hold((chance.choice(KEYS[1:]),), 100), pointed])


def play(episode, actions):
    """The hash of its pixels after each action, and the seconds that they took."""
    began = time.perf_counter()
    with closing(episode):
        looks = [episode.act(action).picture for action in actions if not episode.observe().over]
        return looks, time.perf_counter() - began


def walk(start, chance):
    """Random actions, less those that leave the game."""
    actions = []
    for _ in range(MOST_QUITS):
        with closing(start()) as episode:
            for action in actions:
                episode.act(action)
            while len(actions) < ACTIONS and not episode.observe().over:
                actions.append(random_action(episode.observe(), chance))
                episode.act(actions[-1])
            if not episode.observe().over:
                break
        del actions[-chance.randint(1, 6) :]
    return actions


def measure(game, seed):
    """Actions a second as the bots play, a restore's milliseconds, and whether two proofs show the same pixels."""
    with closing(open_driver(game)) as driver:
        setup, driver.rehearses, restores = Setup(seed, game.config.size), True, []
        driver.pictures = False

        def start():
            began = time.perf_counter()
            if snapshot and (episode := driver.resume(snapshot, FULL_PATIENCE)):
                restores.append(1000 * (time.perf_counter() - began))
                return episode
            return driver.start_with_instruments(setup, FULL_PATIENCE, False)

        snapshot = None
        if driver.can_rewind(setup):
            with closing(driver.start_for_snapshots(setup, FULL_PATIENCE, False)) as first:
                snapshot = driver.snapshot(first)
        actions = walk(start, random.Random(seed))
        looks, seconds = play(start(), actions)
        driver.rehearses, driver.pictures = False, True
        one, other = (play(driver.start(setup), actions)[0] for _ in range(2))
        return len(looks), len(looks) / seconds, max(restores, default=None), one == other


def speed_row(command, folder, seeds):
    counts, rates, restores, exact = zip(
        *(measure(command_game(command, project=folder), seed) for seed in range(1, seeds + 1)), strict=True
    )
    restore = "none" if None in restores else f"{statistics.median(restores):.0f}"
    return min(counts), round(statistics.median(rates)), restore, f"{sum(exact)} of {seeds}"


def run_row(command, folder, seconds):
    report = run_command(
        command, "--seconds", seconds, "--seed", 1, "--fresh", "--proof-seconds", 15, folder=folder
    )
    if "findings" not in report:
        return 0, "", str(report)[:200]
    lines = report.get("coverage") or {}
    found = "; ".join(f"{each['status']}: {each['title']} at {each['site']}" for each in report["findings"])
    measured = f"{lines['covered']} of {lines['total']}" if "total" in lines else ""
    return report["stats"]["actions"], measured, found or (report["could_not_test"] or {}).get("cause", "")


def rows(given):
    listed = tomllib.loads(Path(__file__).with_name("desktop_games.toml").read_text(encoding="utf-8"))
    for kind, game in ((kind, game) for kind, games in listed.items() for game in games):
        name = game.get("package") or game["repository"].partition("/")[2]
        name += " (OpenGL)" * game.get("opengl", False) + " (set aside)" * game.get("set_aside", False)
        if not re.search(given.games, f"{kind} {name}"):
            continue
        with tempfile.TemporaryDirectory() as empty:
            folder = Path(empty) if "package" in game else given.clones / name.split()[0]
            command = game.get("command", game.get("package", "")).split()
            figures = (
                run_row(command, folder, given.seconds)
                if given.seconds
                else speed_row(command, folder, given.seeds)
            )
            yield kind, name, *figures


def main():
    parser = argparse.ArgumentParser(prog="make bench-desktop", description=__doc__)
    parser.add_argument(
        "clones", type=lambda name: Path(name).resolve(), help="a folder of checked-out games"
    )
    parser.add_argument("--games", default="", help="a pattern for the kind and the name")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--seconds", type=int, help="of a whole run on each game")
    given = parser.parse_args()
    # Debian's games need Debian's Python.
    os.environ["PATH"] = f"/usr/bin:{os.environ['PATH']}"
    heads = (
        ("Actions", "Lines", "Findings") if given.seconds else ("Actions", "A second", "Restore, ms", "Exact")
    )
    print_table(("Kind", "Game", *heads), rows(given))


if __name__ == "__main__":
    main()
