"""Logic bugs that real games have fixed: is each suspected before its fix, and not after it?"""

import argparse
import os
import re
import tomllib
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from tests.bench.common import print_table
from tests.bench.real_games import games_in
from tests.bench.suspicions import suspicions_in
from tests.godot.support import ENGINE

LISTED = Path(__file__).with_name("logic_bugs.toml")


def measure(given, bug):
    """The titles of the bug's kind before the fix, and those of them that are still there after it."""
    kind, folder = bug["kind"], given.folder / bug["name"]
    games = {game.name: game for game in games_in(folder, False)}

    def suspected(name):
        found = suspicions_in(games[name], given.seconds, given.seed)
        return {each.symptom.signature: each.symptom.title for each in found if each.symptom.kind == kind}

    before = suspected("before")
    after = suspected("after") if before and not given.before_only else {}
    return [title for key, title in before.items() if key not in after], list(after.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help=f"holds the bugs in {LISTED.name}")
    parser.add_argument("--games", default="", help="a pattern for their names")
    parser.add_argument("--before-only", action="store_true", help="do not play the fixed versions")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--at-once", type=int, default=2, help="games played side by side")
    given = parser.parse_args()
    os.environ["GODOT"] = ENGINE
    bugs = [
        bug
        for bug in tomllib.loads(LISTED.read_text(encoding="utf-8"))["bug"]
        if re.search(given.games, bug["name"]) and (given.folder / bug["name"]).is_dir()
    ]
    with ProcessPoolExecutor(given.at_once) as pool:
        results = list(zip(bugs, pool.map(partial(measure, given), bugs), strict=True))
    print_table(
        ("Bug", "Kind", "Only before the fix", "After it"),
        (
            (bug["name"], bug["kind"], "; ".join(gone), "; ".join(left))
            for bug, (gone, left) in results
            if not bug["set_aside"]
        ),
    )
    for name, aside in (("Tuned on", False), ("Set aside", True)):
        group = [result for bug, result in results if bug["set_aside"] == aside]
        found, left = (sum(bool(each[column]) for each in group) for column in (0, 1))
        print(f"{name}: {found} of {len(group)} found, {left} with a suspicion of that kind after the fix.")


if __name__ == "__main__":
    main()
