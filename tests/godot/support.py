"""The real engine, and projects to run in it."""

import hashlib
import os
import shutil
import textwrap
from pathlib import Path

import pytest

from playtroupe.drivers import open_driver
from playtroupe.drivers.contract import Patience
from playtroupe.evidence.session import Inside, Session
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


def write_game(folder, script, actions=(), **files):
    """A project of one scene, whose root has this script. Each action is bound to a key of its own."""
    bound = "".join(
        f'{name}={{"deadzone": 0.5, "events": [Object(InputEventKey,"physical_keycode":{65 + n})]}}\n'
        for n, name in enumerate(actions)
    )
    texts = {
        "project.godot": f'config_version=5\n[application]\nrun/main_scene="res://main.tscn"\n[input]\n{bound}',
        "main.tscn": '[gd_scene format=3]\n[ext_resource type="Script" path="res://main.gd" id="1"]\n'
        '[node name="Main" type="Node2D"]\nscript = ExtResource("1")\n',
        "main.gd": f"extends Node2D\n{textwrap.dedent(script).strip()}\n",
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in (texts | {name.replace("_", "."): text for name, text in files.items()}).items():
        (folder / name).write_text(text)
    return folder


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

    def session(self, seed=1, patience=None, inside=Inside.NOTHING):
        config = self.game.config
        return Session(self.driver, config, Setup(seed, config.size), Patience(patience), inside)

    def close(self):
        assert self.driver.close() == 0
