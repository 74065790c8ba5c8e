"""`playtroupe init`: tries a game, and writes a commented config for it."""

import re
from pathlib import Path

import tomlkit

from playtroupe.evidence.calibration import Calibration
from playtroupe.model.config import CONFIG_FORMAT, CONFIG_NAME
from playtroupe.model.errors import InputError, LaunchError
from playtroupe.model.game import Game
from playtroupe.model.symptoms import Symptom
from playtroupe.model.text import counted
from playtroupe.project.config_edits import launch_settings
from playtroupe.reports.export import write_new
from playtroupe.workers.pool import Pool
from playtroupe.workers.preflight import conditions, limitations, preflight

_HEAD = """\
# Remove the # before a setting to use it.
format = {format}
{launch}
# {found}

# name = "my game"
"""
_OF_A_COMMAND = """\
# cwd = "."                         # the game's folder, from this file's
# show = ["../assets"]              # what else the sandboxed game may read
# inherit_env = ["MY_VARIABLE"]     # the game gets few of your variables unless you name them
# normal_exit_codes = [0]           # any other code is then a finding
"""
_IN_A_TERMINAL = """\
# size = "{size}"
# vary_size = true                  # bots also try small and resized terminals

# opening = ["Enter", {{ line = "Ada" }}]   # played at the start of every episode
# inputs = [{{ line = "xyzzy" }}]           # worth trying, though no screen shows them
# keys = ["Up", "Down", "Enter"]          # press these and `inputs`, and nothing else
# never_press = ["Q"]
"""
_IN_A_WINDOW = """\
# size = "{size}"                   # in cells of 10 by 20 pixels

# opening = [{{ use = "New game" }}, "Enter"]   # played at the start of every episode
# keys = ["Left", "Right", "Space"]           # press these, and nothing else
# never_press = ["Escape"]
"""
_OF_ANY_GAME = """
# volatile = ['\\d\\d:\\d\\d']          # text that changes by itself
# invariants = ["gold >= 0"]        # over the counters on screen, and the state that the game exposes
# clock = "{clock}"
# pace = "{pace}"
"""
_TABLES_OF_A_COMMAND = """
# [env]
# DIFFICULTY = "hard"

# [seed]                            # if the game takes a seed of its own
# flag = "--seed"
# variable = "GAME_SEED"
"""
_TAIL = """
# [timeouts]                        # in seconds
# startup = {timeouts.startup:g}
# hang = {timeouts.hang:g}

# [goals]                           # the shortest route to each is kept
# victory = 'You win'

# [[ignore]]
# title = 'KeyError'
# reason = "Known, and fixed on another branch"
"""


def _found(trial: Calibration) -> str:
    if trial.obstacle:
        said = f"On a trial run, it could not be played: {trial.obstacle.cause}. {trial.obstacle.next_step}"
        return " ".join(said.split())  # It also goes in a comment of one line.
    seen = trial.first_screen
    reads = f"read {'whole lines' if seen.reads_lines else 'single keys'}"
    reads = f"showed {counted(len(seen.controls), 'control')}" if seen.surface else reads
    reads = f"offered {counted(len(seen.controls), 'choice')}" if seen.story else reads
    runs = "runs in real time" if trial.setup.pace == "realtime" else "waits for the player"
    return f"On a trial run, it {reads} at the start, {runs}, and worked on the {trial.setup.clock} clock."


def write_starter_config(game: Game) -> tuple[Path, list[str]]:
    """Returns the file, and what the trial showed."""
    path = game.project / CONFIG_NAME
    if game.demo:
        raise InputError("A demo has its own config.", f"Try it: playtroupe run demo:{game.demo}")
    if path.exists() or path.is_symlink():
        raise InputError(f"{path} already exists.", "Edit it, or move it away first.")
    config = game.config
    if re.search("[\ud800-\udfff]", "".join([*config.command, config.target or ""])):
        raise InputError(
            "The game's path or command is not UTF-8 text, so a config cannot hold it.", "Rename that file."
        )
    with Pool(game, lambda: False) as pool:
        trial = preflight(pool, pool.start_worker(), seed=1)
        findings = [
            _found(trial),
            ", ".join(f"{name}: {value}" for name, value in conditions(pool, trial).items()),
        ]
        findings += limitations(pool, trial)
    if trial.failure and isinstance(trial.failure.expects, Symptom):
        raise LaunchError(
            f"{game.name}: {trial.failure.expects.title}", "Fix that or the command, and try again."
        )
    body = (
        _IN_A_WINDOW if trial.first_screen.surface or not config.command else _IN_A_TERMINAL
    ) + _OF_ANY_GAME
    if config.command:
        body = _OF_A_COMMAND + body + _TABLES_OF_A_COMMAND
    text = (_HEAD + body + _TAIL).format(
        format=CONFIG_FORMAT,
        launch=tomlkit.dumps(launch_settings(config)).strip(),
        found=findings[0],
        size=game.config.size,
        clock=trial.setup.clock,
        pace=trial.setup.pace,
        timeouts=game.config.timeouts,
    )
    try:
        write_new(path, text)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}.", "Run from a folder you can write to."
        ) from None
    return path, findings
