"""The best score that a whole run reaches with no config. Each argument is a game's command, in quotes."""

import argparse
import json
import shlex
import tempfile
from pathlib import Path

from tests.bench.common import run_command

USUAL = ("2048", "tetris-bsd", "bsdgames-adventure")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="*", default=USUAL)
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="where the projects and their routes go")
    options = parser.parse_args()
    keep = options.keep or Path(tempfile.mkdtemp(prefix="scores-"))
    for number, command in enumerate(options.commands):
        (folder := keep / str(number)).mkdir(parents=True)
        bounds = ("--seconds", options.seconds, "--seed", options.seed, "--proof-seconds", 10)
        result = run_command(shlex.split(command), *bounds, folder=folder)
        routes = [route for route in result["routes"] if route["name"] == "best score"]
        goals = [json.loads((folder / route["replay"]).read_text())["goal"]["pattern"] for route in routes]
        print(f"{command}: {result['stats']['actions']} actions; best score shown as {goals}", flush=True)
    print(f"The routes are in {keep}")


if __name__ == "__main__":
    main()
