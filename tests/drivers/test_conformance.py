"""Our own drivers, under the suite that we ship for other people's."""

import sys

import pytest

from playtroupe.model.actions import Text
from playtroupe.testing import DriverConformance
from tests.godot.support import need_godot
from tests.support import GAMES


class Ours(DriverConformance):
    folder = GAMES / "conformance"


@pytest.mark.xdist_group("terminal")
class TestTerminal(Ours):
    config = {"driver": "terminal", "command": [sys.executable, "-S", "counter.py"]}
    move = Text


@pytest.mark.xdist_group("bridge")
class TestBridge(Ours):
    config = {"driver": "bridge", "command": [sys.executable, "-S", "counter.py", "--bridge"]}


@pytest.mark.xdist_group("web")
class TestWeb(Ours):
    config = {"driver": "web", "target": "."}


@pytest.fixture(scope="module")
def engine():
    need_godot()


@pytest.mark.xdist_group("godot")
@pytest.mark.usefixtures("engine")
class TestGodot(Ours):
    config = {"driver": "godot", "target": "godot"}
