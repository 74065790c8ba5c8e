import gc
import os
import subprocess
import sys
from functools import cache
from itertools import count
from multiprocessing import resource_tracker

import pytest

from tests import warm_workers
from tests.godot.support import ENGINE
from tests.model_server import KEY, ModelServer
from tests.support import GAMES, Project, need

# As the command does. With all that the tests import, collections would take much of the time.
gc.set_threshold(50_000, 50, 1000)
# xdist puts the current folder here. A test game's secrets.py would be imported in place of Python's own.
sys.path[:] = filter(None, sys.path)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """Builds a C fixture in tests/games once for each set of flags, and returns the program."""

    @cache
    def build(name, *flags):
        program = tmp_path_factory.mktemp("built") / name
        subprocess.run([need("cc"), "-O0", *flags, GAMES / f"{name}.c", "-o", program], check=True)
        return program

    return build


@pytest.fixture(scope="session", autouse=True)
def nothing_of_the_users(tmp_path_factory):
    """No test sees a real key, server, keyring or setting."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("ANTHROPIC_")]:
            patch.delenv(name)
        patch.setenv("BROWSER", "true")
        patch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        patch.setenv("PLAYTROUPE_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("GODOT", ENGINE)
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(autouse=True)
def patient_reports(monkeypatch):
    """A loaded machine would get fewer pictures."""
    monkeypatch.setattr("playtroupe.proving.reporting._SECONDS_TO_FILM", 300)


@pytest.fixture(autouse=True)
def same_seeds(monkeypatch):
    """A job that is given no seed draws the same ones in every run of a test."""
    seeds = count(1)
    monkeypatch.setattr("playtroupe.jobs.job.secrets.randbelow", lambda _: next(seeds))


@pytest.fixture(scope="session", autouse=True)
def quick_workers():
    # It needs a real stderr to start with, which a running TUI does not have.
    resource_tracker.ensure_running()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("playtroupe.workers.lanes.start_helper", warm_workers.start_helper)
        yield


@pytest.fixture
def model(monkeypatch):
    """The scripted model, as the default server. Set its `answer`."""
    with ModelServer() as server:
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        yield server
    assert server.objections == []
