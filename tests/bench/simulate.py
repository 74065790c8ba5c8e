"""How fast `playtroupe simulate` plays, and how often its intervals and its comparisons are right."""

import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

import playtroupe
from playtroupe.model.results.events import Sampled
from tests.bench.common import GAMES, print_table

SAMPLES, PLAYS = 40, 50
WALK = """import random
gold = 0
for day in range(1, 51):
    print(f"Gold: {gold}\\nWhat now?\\n1) Dig\\n2) Fish")
    gold += random.randint(0, 2 * int(input("> ")))
print(f"Gold: {gold}\\n" + ("You win!" if gold > 75 else "You lose."))
"""
KNIGHT, BARD = 0.45, 0.25
TRUTHS = {
    "won": (KNIGHT**2 + BARD**2) / 2,
    "gold": 3.5 * (KNIGHT + KNIGHT**2 + BARD + BARD**2) / 2,
    "actions": 2 + (KNIGHT + BARD) / 2,
}


def project(folder, source):
    Path(folder, "game.py").write_text(source)
    Path(folder, "playtroupe.toml").write_text(f'command = ["{sys.executable}", "game.py"]\n')
    return folder


def megabytes():
    total = 0
    for process in (psutil.Process(), *psutil.Process().children()):
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total >> 20


def speed(folder):
    held = []

    def watch(event):
        if isinstance(event, Sampled):
            held.append(megabytes())

    result = playtroupe.simulate(
        project(folder, WALK), plays=10**6, seconds=60, choices=False, on_event=watch
    )
    yield "Plays of 50 actions in 60 s", f"{result.balance.plays:,}"
    yield "Memory halfway, and at the end", f"{held[len(held) // 2]} MB, {held[-1]} MB"


def honesty(folder):
    """The other build draws one more random number, so it has other luck and the same odds."""
    arena = (GAMES / "arena.py").read_text()
    project(folder, arena)
    other = shutil.copytree(folder, Path(folder, "other"), ignore=shutil.ignore_patterns(".playtroupe"))
    project(other, arena.replace("\nODDS", "\nrandom.random()\nODDS"))
    held = alarms = 0
    for seed in range(SAMPLES):
        balance = playtroupe.simulate(folder, plays=PLAYS, seed=seed, by="class", against=str(other)).balance
        alarms += any(each.moved for each in balance.changes)
        for change in balance.changes:
            if change.group == "all" and change.name in TRUTHS:
                held += sum(
                    each.low <= TRUTHS[change.name] <= each.high for each in (change.before, change.after)
                )
    yield "Intervals that hold the true value", f"{held} of {SAMPLES * 2 * len(TRUTHS)}"
    yield "Comparisons with a false change", f"{alarms} of {SAMPLES}"


if __name__ == "__main__":
    for measure in (speed, honesty):
        with tempfile.TemporaryDirectory() as scratch:
            print_table(("Measure", "Result"), measure(scratch))
