import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest

from playtroupe.drivers import open_driver
from playtroupe.model.config import Config
from playtroupe.model.game import Clock, Game, Setup
from tests.drivers.harness import GAMES, NO_SANDBOX
from tests.support import need


@pytest.fixture(autouse=True)
def default_driver(monkeypatch):
    for name in ("PLAYTROUPE_BWRAP", "PLAYTROUPE_EMULATOR", "PLAYTROUPE_SETTLE"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def folder(tmp_path):
    """The game's folder."""
    (tmp_path / "game").mkdir()
    return tmp_path / "game"


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """Where drivers keep their temporary folders."""
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    return tmp_path / "scratch"


@pytest.fixture
def unsandboxed(monkeypatch):
    monkeypatch.setenv("PLAYTROUPE_BWRAP", NO_SANDBOX)


@pytest.fixture(params=["sandbox", "open"])
def stage(request):
    if request.param == "open":
        request.getfixturevalue("unsandboxed")
    else:
        need("bwrap", "bubblewrap")
    return request.param


@pytest.fixture
def cleanup(scratch):
    with ExitStack() as stack:
        yield stack
    assert not list(scratch.iterdir())


@pytest.fixture
def driver_for(folder, cleanup):
    """Opens a driver, and checks at the end that nothing outlived it."""

    def close(driver):
        assert driver.close() == 0

    def opened(*command, folder=folder, trusted=True, should_stop=lambda: False, **fields):
        config = Config(command=tuple(map(str, command)), **fields)
        driver = open_driver(Game(config, folder, folder, trusted=trusted), should_stop)
        cleanup.callback(close, driver)
        return driver

    return opened


@pytest.fixture
def start(driver_for, cleanup):
    """Starts one episode. `setup` may be just a clock."""

    def started(*command, setup=Clock.VIRTUAL, **fields):
        episode = driver_for(*command, **fields).start(
            setup if isinstance(setup, Setup) else Setup(clock=setup)
        )
        cleanup.callback(episode.close)
        return episode

    return started


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Compiles a fixture, once."""

    @cache
    def build(source, *flags):
        compiler = need({".c": "gcc", ".cpp": "g++"}[Path(source).suffix])
        program = tmp_path_factory.mktemp("built") / Path(source).stem
        subprocess.run([compiler, "-O1", "-pthread", *flags, GAMES / source, "-o", program], check=True)
        return program

    return build


@pytest.fixture
def old_bubblewrap(tmp_path, monkeypatch):
    """The real one, refusing overlays and sizes as version 0.6.1 does."""
    wrapper = tmp_path / "bwrap"
    need("bwrap", "bubblewrap")
    wrapper.write_text(
        f'#!/bin/sh\ncase "$*" in *--overlay-src*|*--size*) exit 1;; esac\nexec {shutil.which("bwrap")} "$@"\n'
    )
    wrapper.chmod(0o755)
    monkeypatch.setenv("PLAYTROUPE_BWRAP", str(wrapper))
