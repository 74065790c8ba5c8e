import pytest

from playtroupe.project.games import command_game
from tests.tui.driving import DOORS


@pytest.fixture(autouse=True)
def in_a_project(project, monkeypatch, tmp_path):
    monkeypatch.chdir(project.folder)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.delenv("NO_COLOR", raising=False)
    # Pilot waits for the message queues after each key, and needs no long sleep on top.
    monkeypatch.setattr("textual._wait.SLEEP_GRANULARITY", 0.001)
    project.write("doors.sh", DOORS)


@pytest.fixture
def game(in_a_project):
    return command_game(["sh", "doors.sh"])
