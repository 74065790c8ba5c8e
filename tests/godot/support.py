"""The real engine, and projects to run in it."""

import hashlib
import os
import shutil
from pathlib import Path

import pytest

from playtroupe.drivers import open_driver
from playtroupe.drivers.contract import Patience
from playtroupe.evidence.session import Session
from playtroupe.model.config import Config
from playtroupe.model.game import Setup
from playtroupe.project.games import game_in
from tests.support import GAMES

_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
INSTALLED = _CACHE / "playtroupe-tests" / "godot4"
ENGINE = os.environ.get("GODOT") or str(INSTALLED / "bin" / "godot")


def need_file(path):
    """Without it the test is skipped, or fails under CI=true."""
    if not shutil.which(path):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{path} is missing: make godot")
    return str(path)


def need_godot():
    return need_file(ENGINE)


def copy_of_probe(folder):
    return shutil.copytree(GAMES / "godot_probe", folder, dirs_exist_ok=True)


def private_home(folder, **more):
    """An environment for running the engine directly."""
    folder.mkdir(exist_ok=True)
    return {"PATH": os.defpath, "HOME": str(folder), "GODOT_SILENCE_ROOT_WARNING": "1", **more}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".playtroupe" not in path.parts)
    return {str(path.relative_to(folder)): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


class Rig:
    def __init__(self, folder, **fields):
        self.game = game_in(folder, Config(driver="godot", target=".", **fields))
        self.driver = open_driver(self.game)

    def session(self, seed=1, patience=None):
        config = self.game.config
        return Session(self.driver, config, Setup(seed, config.size), Patience(patience))

    def close(self):
        assert self.driver.close() == 0
