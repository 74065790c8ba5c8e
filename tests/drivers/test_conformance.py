"""What every driver does, on a game of its own that behaves as docs/drivers.md says."""

import re
import shutil
import sys
from contextlib import closing

import pytest

from playtroupe.drivers import open_driver
from playtroupe.drivers.contract import Patience
from playtroupe.evidence.minimize import Minimizer
from playtroupe.evidence.replaying import Trial, play
from playtroupe.evidence.session import Session
from playtroupe.model.actions import Click, Drag, Key, Reload, Resize, Text, Use, Wait
from playtroupe.model.config import Config
from playtroupe.model.errors import Interrupted, ToolFault
from playtroupe.model.game import Setup
from playtroupe.model.replay import Replay
from playtroupe.model.size import Size
from playtroupe.project.games import game_in
from tests.godot.support import need_godot
from tests.support import GAMES

# Each driver's config, and how a move is made in its game.
DRIVERS = {
    "terminal": ({"command": [sys.executable, "-S", "counter.py"]}, Text),
    "bridge": ({"command": [sys.executable, "-S", "counter.py", "--bridge"]}, Use),
    "web": ({"target": "."}, Use),
    "godot": ({"target": "godot"}, Use),
}


class Rig:
    def __init__(self, name, folder):
        fields, self.move = DRIVERS[name]
        if name == "godot":
            need_godot()
        self.folder = shutil.copytree(GAMES / "conformance", folder / "game")
        self.game, self.stopping = game_in(self.folder, Config(driver=name, **fields)), False
        self.driver = open_driver(self.game, lambda: self.stopping)

    def setup(self, seed=1):
        return Setup(seed, self.game.config.size)

    def session(self, seed=1, patience=None):
        return Session(self.driver, self.game.config, self.setup(seed), Patience(patience))

    def files(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module", params=[pytest.param(n, marks=pytest.mark.xdist_group(n)) for n in DRIVERS])
def rig(request, tmp_path_factory):
    rig = Rig(request.param, tmp_path_factory.mktemp(request.param))
    before = rig.files()
    yield rig
    assert rig.driver.close() == 0
    assert rig.files() == before


def shown(session, name):
    return re.search(rf"{name}: (\w+)", session.latest.text)[1]


def test_each_action_is_settled_before_it_is_observed(rig):
    with rig.session() as session:
        for count in range(1, 21):
            assert session.act(rig.move("add")) is session.episode.observe()
            assert (shown(session, "Count"), session.symptom) == (str(count), None)


def test_a_seed_decides_the_game_and_looking_changes_nothing(rig):
    def screens(seed, peek):
        with rig.session(seed) as session:
            looks = [session.latest.look]
            for _ in range(3):
                if peek:
                    picture = session.episode.screenshot()
                    assert picture is None or picture.startswith(b"\x89PNG")
                    session.episode.freeze()
                looks.append(session.act(rig.move("add")).look)
            return looks

    assert screens(1, peek=False) == screens(1, peek=True) != screens(2, peek=False)


def test_what_an_episode_saves_is_gone_in_the_next(rig):
    for _ in range(2):
        with rig.session() as session:
            assert shown(session, "Saved") == "no"
            session.act(rig.move("save"))
            assert shown(session, "Saved") == "yes"


def test_any_action_is_taken_without_harm(rig):
    actions = (Key("F9"), Key("z", 200), Wait(500), Click(1, 1), Click(9000, 9000), Click(1, 1, "wheel-down"))
    actions += (Use("no such thing"), Drag(1, 1, 5, 5), Drag(1, 1, 5, 5, touch=True), Text("é漢"), Reload())
    with rig.session() as session:
        for action in (*actions, Resize(Size(100, 30))):
            assert not session.act(action).over and session.symptom is None, action
        assert shown(session, "Count") == "0"


def test_an_error_is_a_value_that_replays_and_shrinks(rig):
    moves = tuple(map(rig.move, ("add", "save", "add", "add", "fail")))
    with rig.session() as session:
        for move in moves:
            session.act(move)
    symptom = session.symptom
    assert symptom.kind == "exception" and "planted" in symptom.title
    assert re.search(r"counter\.\w+:\d+", symptom.site) and str(rig.folder) not in symptom.site

    def replayer(trial):
        return play(rig.driver, rig.game.config, trial)

    replay = Replay(rig.setup(), moves, symptom)
    assert not replayer(Trial(Replay(rig.setup(), moves[2:3] + moves[4:], symptom))).reproduced
    shrunk = Minimizer(replay, replayer, lambda: True).run(rig.game.config.size)
    assert shrunk.replay.actions == moves[2:]


def test_a_hang_ends_its_episode_and_no_other(rig):
    with rig.session(patience=1) as session:
        session.act(rig.move("hang"))
        while session.probe:
            session.act(session.probe)
        assert session.symptom.kind == "hang" and session.latest.over
        with pytest.raises(ToolFault):
            session.act(rig.move("add"))
    with rig.session() as session:
        session.act(rig.move("add"))
        assert shown(session, "Count") == "1"


def test_a_long_step_can_be_interrupted(rig):
    with closing(rig.driver.start(rig.setup(), Patience(200))) as episode:
        rig.stopping = True
        try:
            with pytest.raises(Interrupted):
                episode.act(rig.move("hang"))
        finally:
            rig.stopping = False
    episode.close()


def test_it_says_what_is_in_force_and_which_build_it_played(rig):
    assert rig.driver.conditions()["sandbox"] and rig.driver.clocks()[0] == "virtual"
    changed = shutil.copytree(rig.folder, rig.folder.parent / "changed")
    for path in changed.rglob("counter.*"):
        path.write_text(path.read_text() + "\n")
    with closing(open_driver(game_in(changed, rig.game.config.model_copy()))) as driver:
        assert driver.build() != rig.driver.build()
