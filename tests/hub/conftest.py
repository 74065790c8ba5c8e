from contextlib import closing
from pathlib import Path

import pytest

from tests.hub.desks import GameContext
from tests.hub.harness import HubProcess, Relay, Team
from tests.model_server import KEY, Answer, ModelServer


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """They share one hub process."""
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.xdist_group("hub"))


@pytest.fixture(scope="session")
def _upstream():
    with ModelServer() as server:
        yield server


@pytest.fixture
def upstream(_upstream):
    """The scripted model behind the hub."""
    _upstream.answer, _upstream.key, _upstream.billed_usd = (lambda _: Answer(text="Yes.")), KEY, 0.0
    _upstream.requests.clear()
    yield _upstream
    assert _upstream.objections == []


@pytest.fixture(scope="session")
def _hub(tmp_path_factory, _upstream):
    process = HubProcess(tmp_path_factory.mktemp("hub"), _upstream.url)
    with closing(process.records):
        yield process
        process.kill()


@pytest.fixture
def hub(_hub):
    yield _hub
    assert _hub.log == ""


@pytest.fixture
def team(hub):
    with closing(Team(hub)) as made:
        yield made


@pytest.fixture
def relay(hub):
    with closing(Relay(hub)) as made:
        yield made


@pytest.fixture
def desk(tmp_path, monkeypatch, capsys):
    """Makes a person's machine, with a clone of the doors game."""
    monkeypatch.setattr("playtroupe.team.shared_job.BEAT_SECONDS", 0.05)
    return lambda name: GameContext(tmp_path / name, monkeypatch, capsys)


@pytest.fixture
def alice(desk, team, relay):
    """Linked and logged in through the relay."""
    return desk("alice").join(team, "alice", relay.url)
