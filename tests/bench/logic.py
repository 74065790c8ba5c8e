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


def measure(given, folder):
    """The titles of the bug's kind before the fix, and those of them that are still there after it."""
    kind = tomllib.loads((folder / "bug.toml").read_text(encoding="utf-8"))["kind"]
    games = {game.name: game for game in games_in(folder, False)}

    def suspected(name):
        found = suspicions_in(games[name], given.seconds, given.seed)
        return {each.symptom.signature: each.symptom.title for each in found if each.symptom.kind == kind}

    before = suspected("before")
    after = suspected("after") if before and not given.before_only else {}
    return kind, [title for key, title in before.items() if key not in after], list(after.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="each folder in it has bug.toml, before/ and after/")
    parser.add_argument("--set-aside", type=Path, metavar="FOLDER", help="likewise, seen only as totals")
    parser.add_argument("--games", default="", help="a pattern for their names")
    parser.add_argument("--before-only", action="store_true", help="do not play the fixed versions")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--at-once", type=int, default=2, help="games played side by side")
    given = parser.parse_args()
    os.environ["GODOT"] = ENGINE
    for root in filter(None, (given.folder, given.set_aside)):
        bugs = [
            path.parent
            for path in sorted(root.glob("*/bug.toml"))
            if re.search(given.games, path.parent.name)
        ]
        with ProcessPoolExecutor(given.at_once) as pool:
            results = list(pool.map(partial(measure, given), bugs))
        if root == given.folder:
            rows = zip(bugs, results, strict=True)
            print_table(
                ("Bug", "Kind", "Only before the fix", "After it"),
                ((bug.name, kind, "; ".join(gone), "; ".join(left)) for bug, (kind, gone, left) in rows),
            )
        found, left = (sum(bool(each[column]) for each in results) for column in (1, 2))
        print(
            f"{root.name}: {found} of {len(bugs)} found, {left} with a suspicion of that kind after the fix."
        )


if __name__ == "__main__":
    main()
