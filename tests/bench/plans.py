"""How much a test plan of 20 rules slows a whole run."""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from tests.bench.common import GAMES, print_table, run_command

SEEDS, SECONDS = (1, 2, 3), 5
WALKER = {"gold": "gold", "spot": "[x, y]"}
# name: what runs it, its file, STATE
SUBJECTS = {
    "Python curses game": (sys.executable, "walker.py", WALKER),
    "Python menu game": (sys.executable, "clearing.py", {"gold": "depth", "spot": "[depth, 0]"}),
    "Node game": ("node", "walker.js", WALKER),
}
RULES = (
    'if found := step.says(r"Gold: (\\d+) {n}"):\n        assert step.after.gold == int(found[1])',
    "assert step.after.gold >= -{n}",
    "if step.after.gold > step.before.gold:\n        assert step.after.gold - step.before.gold <= {n}",
    "assert len(step.after.spot) < 2 + {n}",
)


def plan(state):
    rules = (f"@rule\ndef rule_{n}(step):\n    {RULES[n % 4].format(n=n)}\n" for n in range(1, 21))
    return f"from playtroupe.plan import rule\nSTATE = {state!r}\n" + "".join(rules)


def rate(runner, name, state, seed, *options):
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(GAMES / "speed" / name, folder)
        Path(folder, "playtroupe_plan.py").write_text(plan(state))
        limits = ("--seconds", SECONDS, "--workers", 1, "--seed", seed, "--proof-seconds", 0)
        report = run_command([runner, name], *limits, *options, folder=folder)
    assert not any(each["faulty"] for each in report["plan"]), report["plan"]
    actions, seconds = report["stats"]["actions"], report["stats"]["play_seconds"]
    return actions / seconds, (actions - report["search"].get("bursts", {"uses": 0})["uses"]) / seconds


def rows():
    for title, subject in SUBJECTS.items():
        runs = [(*rate(*subject, seed, "--no-plan"), rate(*subject, seed)[0]) for seed in SEEDS]
        plain, stepped, planned = map(statistics.median, zip(*runs, strict=True))
        yield title, round(plain), round(stepped), round(planned), f"{1 - planned / plain:.0%}"


if __name__ == "__main__":
    print_table(("Game", "No plan", "Of those, outside bursts", "20 rules", "Slower by"), rows())
