"""What the benchmarks share."""

import json
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from playtroupe.drivers import open_driver
from playtroupe.model.config import Config
from playtroupe.project.games import game_in

GAMES = Path(__file__).parents[1] / "games"

# Package: the commands that it gives.
DEBIAN = {
    "bsdgames": [
        *(
            "arithmetic",
            "atc",
            "backgammon",
            "battlestar",
            "boggle",
            "bsdgames-adventure",
            "canfield",
            "cribbage",
        ),
        *("go-fish", "gomoku", "hack", "hangman", "mille", "monop", "phantasia", "robots", "sail", "snake"),
        *("tetris-bsd", "trek", "worm", "wump"),
    ],
    "2048": ["2048"],
    "open-adventure": ["advent"],
    "nethack-console": ["nethack"],
    "nudoku": ["nudoku"],
    "moon-buggy": ["moon-buggy"],
    "ninvaders": ["ninvaders"],
    "greed": ["greed"],
    "robotfindskitten": ["robotfindskitten"],
}


def debian_games():
    games = [game for games in DEBIAN.values() for game in games]
    if missing := [game for game in games if not shutil.which(game, path="/usr/games")]:
        sys.exit(f"Missing: {' '.join(missing)}. Install them: sudo apt install {' '.join(DEBIAN)}")
    return games


@contextmanager
def driver_for(command):
    with tempfile.TemporaryDirectory() as folder:
        game = game_in(Path(folder), Config(command=command))
        driver = open_driver(game)
        try:
            yield driver, game.config
        finally:
            driver.close()


def run_command(command, *options, folder=None):
    """A whole `playtroupe run` in an empty project. Returns its JSON."""
    with tempfile.TemporaryDirectory() as empty:
        arguments = [sys.executable, "-m", "playtroupe", "run", "--json", *map(str, options), "--", *command]
        done = subprocess.run(arguments, cwd=folder or empty, capture_output=True, text=True, check=False)
    return json.loads(done.stdout)


def print_table(heads, rows):
    print("| " + " | ".join(heads) + " |\n|" + "---|" * len(heads))
    for row in rows:
        print(
            "| " + " | ".join(f"{cell:,}" if type(cell) is int else str(cell) for cell in row) + " |",
            flush=True,
        )
    print()
