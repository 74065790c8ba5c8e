"""Distinct proven bugs for a fixed processor time: this checkout beside an earlier commit."""

import argparse
import json
import re
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from platformdirs import user_cache_path

from playtroupe import PlaytroupeError
from tests.bench.bugs import counting, playing, running
from tests.bench.bugs.counting import Row
from tests.bench.bugs.games import NotReady, Prepared, listed_games
from tests.bench.bugs.running import Run
from tests.bench.bugs.seeding import Edit
from tests.bench.common import print_table

FIRST_BASELINE = "027b841"
FULL, QUICK = {"cpu_seconds": 60, "seeds": 3}, {"cpu_seconds": 6, "seeds": 2}


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make bench-bugs", description=__doc__)
    option, cache = parser.add_argument, user_cache_path("playtroupe-tests") / "bugs"
    option("--clones", type=Path, help="a folder of git clones, to check the games out from")
    option("--install-in", type=Path, default=cache, help="where the games and the baseline are kept")
    option("--rows", type=Path, help="a line of JSON for each run; those in it are not played again")
    option("--baseline", default=FIRST_BASELINE, help="the revision to compare with")
    option("--games", default="", help="a pattern for the name, class and `real` or `seeded`")
    option("--tuning", action="store_true", help="leave out the games that are set aside")
    option("--set-aside", action="store_true", help="play only those")
    option("--check", action="store_true", help="only prepare the games, and play each bug's trigger")
    option("--quick", action="store_true", help="{seeds} seeds of {cpu_seconds} s".format(**QUICK))
    option("--cpu-seconds", type=float, help="for each run; by default {cpu_seconds}".format(**FULL))
    option("--seeds", type=int, help="by default {seeds}".format(**FULL))
    option("--at-once", type=int, default=2, help="runs played side by side")
    given = parser.parse_args()
    for name, value in (QUICK if given.quick else FULL).items():
        setattr(given, name, getattr(given, name) or value)
    given.rows = given.rows or given.install_in / "rows.jsonl"
    return given


def prepare(given: argparse.Namespace) -> tuple[list[tuple[Prepared, list[Edit]]], list[str]]:
    """The chosen games that can be played, each with its edits, and what the others lack."""
    ready, lacking = [], []
    for game in listed_games():
        label = f"{game.name} {game.group} {'seeded' if game.edit else 'real'}"
        is_left_out = given.tuning if game.set_aside else given.set_aside
        if is_left_out or not re.search(given.games, label):
            continue
        try:
            prepared = Prepared(game, given.install_in, given.clones)
            if prepared.absent:
                print(f"{game.name}: its clone lacks {', '.join(prepared.absent)}", file=sys.stderr)
            ready.append((prepared, playing.deep_edits(prepared) if game.edit else []))
        except (NotReady, PlaytroupeError) as error:
            lacking.append(f"{game.name} is left out: {error}")
            print(lacking[-1], file=sys.stderr)
    return ready, lacking


def check(ready: list[tuple[Prepared, list[Edit]]]) -> bool:
    passed = True
    for prepared, edits in ready:
        if edits:
            print(f"{prepared.game.name}: {len(edits)} edits that random typing does not meet")
        for bug in prepared.game.bugs:
            outcome = playing.try_trigger(prepared, bug)
            passed = passed and outcome != playing.NOT_SHOWN
            print(f"{prepared.game.name}, {bug.name}: {outcome}", flush=True)
    return passed


def play(runs: list[Run], path: Path, at_once: int) -> dict[str, Row]:
    """Each run's row, by its key. A run that had a problem is played again."""
    path.touch()
    stored = [Row(**json.loads(line)) for line in path.read_text(encoding="utf-8").splitlines()]
    rows = {row.key: row for row in stored if not row.problem}
    wanted = [run for run in runs if run.key not in rows]
    pool = ThreadPoolExecutor(at_once)
    try:
        for count, done in enumerate(as_completed([pool.submit(run.play) for run in wanted]), 1):
            row = done.result()
            rows[row.key] = row
            with path.open("a", encoding="utf-8") as file:
                print(json.dumps(row._asdict()), file=file)
            print(f"{count} of {len(wanted)} runs", end="\r", file=sys.stderr)
    finally:
        pool.shutdown(cancel_futures=True)
    return rows


def measure(ready: list[tuple[Prepared, list[Edit]]], given: argparse.Namespace) -> None:
    builds = running.installed(given.baseline, given.install_in), running.this_checkout()
    # The two builds play a game one after the other, with the same seed and edits, so that load weighs on both.
    paired = [
        [Run(build, prepared, playing.live_edits(edits, seed), seed, given.cpu_seconds) for build in builds]
        for seed in range(1, given.seeds + 1)
        for prepared, edits in ready
    ]
    runs = [run for pair in paired for run in pair]
    rows = play(runs, given.rows, given.at_once)
    pairs = defaultdict(list)
    for before, after in paired:
        pairs[before.prepared.game.name].append((rows[before.key], rows[after.key]))
    games, names = [prepared.game for prepared, _ in ready], [build.name for build in builds]
    print(f"Proven in {given.cpu_seconds:g} s of processor time, with seeds 1 to {given.seeds}.\n")
    print_table(
        ("Game", "Bug", *names, *(f"Actions, {name}" for name in names)), counting.details(games, pairs)
    )
    print_table(
        (
            "Bugs",
            "Part",
            "Class",
            "Games",
            "Out of",
            *(f"{name}: mean (range)" for name in names),
            "Ratio (90%)",
        ),
        counting.totals(games, pairs),
    )
    print_table(
        ("Part", *(f"Lines, {name}" for name in names), "Ratio of actions"), counting.reach(games, pairs)
    )
    for row in (rows[run.key] for run in runs):
        if row.problem:
            print(f"{row.game}, seed {row.seed}, {row.build}: {row.problem}")


def main() -> None:
    given = arguments()
    ready, lacking = prepare(given)
    if not ready:
        sys.exit("No game can be played." if lacking else "No game matches --games.")
    if given.check:
        sys.exit(0 if check(ready) and not lacking else 1)
    measure(ready, given)
    print(*lacking, sep="\n")


if __name__ == "__main__":
    main()
