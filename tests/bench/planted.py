"""The gauntlet: how many planted bugs each strategy finds and proves, and whether fixed games raise alarms."""

import argparse
import json
import os
import re
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import playtroupe
from playtroupe.model.results.events import FindingChanged, Phase, PhaseBegan

GAUNTLET = Path(__file__).parent / "gauntlet"


def is_bug(bug, finding):
    return finding.symptom.kind == bug["kind"] and re.search(bug["title"], finding.symptom.title)


def play(part, game, strategy, options):
    """Stops as soon as all of the game's bugs are verified: more play could not raise the count."""
    found, fixed, phases = set(), strategy == "fixed", []

    def watch(event):
        if isinstance(event, PhaseBegan):
            phases.append(event.phase)
        if isinstance(event, FindingChanged) and event.finding.status == "verified":
            found.update(bug["name"] for bug in game["bugs"] if is_bug(bug, event.finding))

    with tempfile.TemporaryDirectory() as project:
        os.chdir(project)
        shutil.copy(GAUNTLET / part / game["file"], project)
        result = playtroupe.playtest(
            command=[sys.executable, game["file"], *["--fixed"] * fixed],
            strategy="troupe" if fixed else strategy,
            seconds=options.seconds,
            actions=options.actions,
            workers=options.workers,
            seed=options.seed,
            on_event=watch,
            should_stop=lambda: not fixed and len(found) == len(game["bugs"]) and Phase.PLAYING in phases,
        )
    others = [f for f in result.findings if fixed or not any(is_bug(bug, f) for bug in game["bugs"])]
    return len(found), result.stats, [f"{f.status} {f.symptom.kind}: {f.symptom.title}" for f in others]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--strategies", default="troupe,random,fixed", help="`fixed` is the troupe on the fixed games"
    )
    parser.add_argument("--parts", default="open,frozen")
    parser.add_argument("--games", default="", help="a pattern for their file names")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--actions", type=int, help="a cap; with ample --seconds, load does not matter")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--at-once", type=int, default=2, help="games played side by side")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with ProcessPoolExecutor(options.at_once) as pool:
        runs = {
            (strategy, part): [
                (game, pool.submit(play, part, game, strategy, options))
                for game in json.loads((GAUNTLET / part / "games.json").read_text())
                if game["bugs"] and re.search(options.games, game["file"])
            ]
            for strategy in options.strategies.split(",")
            for part in options.parts.split(",")
        }
        for (strategy, part), games in runs.items():
            for game, run in games:
                found, stats, others = run.result()
                print(
                    f"  {game['file']}: {found} bugs, {stats.actions} actions in {stats.play_seconds:.0f} s",
                    *others,
                    sep="; ",
                    flush=True,
                )
            total, planted = (
                sum(run.result()[0] for _, run in games),
                sum(len(game["bugs"]) for game, _ in games),
            )
            alarms = sum(other.startswith("verified") for _, run in games for other in run.result()[2])
            print(
                f"{strategy}, {part}: {total} of {planted} planted bugs, {alarms} other verified findings",
                flush=True,
            )


if __name__ == "__main__":
    main()
