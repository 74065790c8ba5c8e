"""Playtests each of Debian's terminal games with no config, and lists what was found."""

import argparse
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from playtroupe.model.actions import action_from_data
from tests.bench.common import debian_games, run_command


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*")
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--proof-seconds", type=float, default=60)
    parser.add_argument("--at-once", type=int, default=2, help="games played side by side, one worker each")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="where the projects and their replays go")
    options = parser.parse_args()
    keep = options.keep or Path(tempfile.mkdtemp(prefix="debian-games-"))

    def play(game):
        (keep / game).mkdir(parents=True)
        budget = ("--seconds", options.seconds, "--proof-seconds", options.proof_seconds)
        return game, run_command([game], *budget, "--workers", 1, "--seed", options.seed, folder=keep / game)

    with ThreadPoolExecutor(options.at_once) as pool:
        for game, result in pool.map(play, options.games or debian_games()):
            if "error" in result:
                print(f"{game}: {result['error']}", flush=True)
                continue
            stats, conditions = result["stats"], result["conditions"]
            counts = f"{stats['actions']} actions, {stats['episodes']} episodes, {stats['states']} states"
            print(f"{game}: {counts}, {conditions['clock']}, {conditions['pace']}")
            for finding in result["findings"]:
                steps = ", ".join(str(action_from_data(step)) for step in finding["steps"][-12:])
                print("  {id} {status}, needs {needs}: {title} {site}".format(**finding))
                print(f"    {finding['size']}, {finding['actions']} actions: {steps}")
            for text in (*result["not_tested"], *result["notes"]):
                print(f"  ({text[:400]})")
            print(end="", flush=True)
    print(f"The replays are in {keep}")


if __name__ == "__main__":
    main()
