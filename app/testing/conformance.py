"""What every driver does, on a game of its own. docs/reference/drivers.md describes that game."""

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, ClassVar

import pytest

from playtroupe.drivers import open_driver
from playtroupe.drivers.contract import Patience
from playtroupe.evidence.minimize import Minimizer
from playtroupe.evidence.replaying import Outcome, Trial, play
from playtroupe.evidence.session import Session
from playtroupe.model.actions import Action, Click, Drag, Key, Reload, Resize, Text, Use, Wait
from playtroupe.model.config import Config
from playtroupe.model.errors import Interrupted, ToolFault
from playtroupe.model.game import Clock, Setup
from playtroupe.model.replay import Replay
from playtroupe.model.size import Size
from playtroupe.project.games import game_in

_EVERY_KIND_OF_ACTION: tuple[Action, ...] = (
    *(Key("F9"), Key("z", 200), Wait(500), Click(1, 1), Click(9000, 9000), Click(1, 1, "wheel-down")),
    *(Use("no such thing"), Drag(1, 1, 5, 5), Drag(1, 1, 5, 5, touch=True), Text("é漢"), Reload()),
    Resize(Size(100, 30)),
)


class _Rig:
    def __init__(self, folder: Path, config: Config, move: Callable[[str], Action], clock: Clock) -> None:
        self.folder, self.move, self._clock = folder, move, clock
        self.game, self.stopping = game_in(folder, config), False
        self.driver = open_driver(self.game, lambda: self.stopping)

    def setup(self, seed: int = 1) -> Setup:
        return Setup(seed, self.game.config.size, self._clock)

    def session(self, seed: int = 1, patience: float | None = None) -> Session:
        return Session(self.driver, self.game.config, self.setup(seed), Patience(patience))


def _files(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def _shown(session: Session, name: str) -> str:
    match = re.search(rf"{name}: (\w+)", session.latest.text)
    assert match, f"The screen has no “{name}:” line:\n{session.latest.text}"
    return match[1]


class DriverConformance:
    """Subclass it under a name that starts with `Test`, and set `folder` and `config`."""

    folder: ClassVar[Path]
    """Holds the game. It is copied."""
    config: ClassVar[dict[str, Any]]
    """The fields of the game's `playtroupe.toml`."""
    move: ClassVar[type[Use] | type[Text]] = Use
    """Makes one of the game's four moves from its name."""
    clock: ClassVar[Clock] = Clock.VIRTUAL
    """The most controlled one that the driver offers."""

    @pytest.fixture(scope="class")
    @classmethod
    def rig(cls, tmp_path_factory: pytest.TempPathFactory) -> Iterator[_Rig]:
        folder = shutil.copytree(cls.folder, tmp_path_factory.mktemp("conformance") / "game")
        before, rig = _files(folder), _Rig(folder, Config(**cls.config), cls.move, cls.clock)
        yield rig
        assert rig.driver.close() == 0, "Processes outlived their episodes."
        assert _files(folder) == before, "The game's own files were changed."

    def test_each_action_is_settled_before_it_is_observed(self, rig: _Rig) -> None:
        with rig.session() as session:
            for count in range(1, 21):
                assert session.act(rig.move("add")) is session.episode.observe()
                assert (_shown(session, "Count"), session.symptom) == (str(count), None)

    def test_a_seed_decides_the_game_and_looking_changes_nothing(self, rig: _Rig) -> None:
        if self.clock is Clock.REAL:
            pytest.skip("On the real clock, a game has its own randomness.")

        def screens(seed: int, peek: bool) -> list[object]:
            with rig.session(seed) as session:
                looks: list[object] = [session.latest.look]
                for _ in range(3):
                    if peek:
                        picture = session.episode.screenshot()
                        assert picture is None or picture.startswith(b"\x89PNG")
                        session.episode.freeze()
                    looks.append(session.act(rig.move("add")).look)
                return looks

        assert screens(1, peek=False) == screens(1, peek=True) != screens(2, peek=False)

    def test_what_an_episode_saves_is_gone_in_the_next(self, rig: _Rig) -> None:
        for _ in range(2):
            with rig.session() as session:
                assert _shown(session, "Saved") == "no"
                session.act(rig.move("save"))
                assert _shown(session, "Saved") == "yes"

    def test_any_action_is_taken_without_harm(self, rig: _Rig) -> None:
        with rig.session() as session:
            for action in _EVERY_KIND_OF_ACTION:
                assert not session.act(action).over and session.symptom is None, action
            assert _shown(session, "Count") == "0"

    def test_an_error_is_a_value_that_replays_and_shrinks(self, rig: _Rig) -> None:
        moves = tuple(map(rig.move, ("add", "save", "add", "add", "fail")))
        with rig.session() as session:
            for move in moves:
                session.act(move)
        symptom = session.symptom
        assert symptom and symptom.kind == "exception" and "planted" in symptom.title
        assert re.search(r"counter\.\w+:\d+", symptom.site) and str(rig.folder) not in symptom.site

        def replayer(trial: Trial) -> Outcome:
            return play(rig.driver, rig.game.config, trial)

        replay = Replay(rig.setup(), moves, symptom)
        assert not replayer(Trial(Replay(rig.setup(), moves[2:3] + moves[4:], symptom))).reproduced
        shrunk = Minimizer(replay, replayer, lambda: True).run(rig.game.config.size)
        assert shrunk.replay.actions == moves[2:]

    def test_a_hang_ends_its_episode_and_no_other(self, rig: _Rig) -> None:
        with rig.session(patience=1) as session:
            session.act(rig.move("hang"))
            while session.probe:
                session.act(session.probe)
            assert session.symptom and session.symptom.kind == "hang" and session.latest.over
            with pytest.raises(ToolFault):
                session.act(rig.move("add"))
        with rig.session() as session:
            session.act(rig.move("add"))
            assert _shown(session, "Count") == "1"

    def test_a_long_step_can_be_interrupted(self, rig: _Rig) -> None:
        with closing(rig.driver.start(rig.setup(), Patience(200))) as episode:
            rig.stopping = True
            try:
                with pytest.raises(Interrupted):
                    episode.act(rig.move("hang"))
            finally:
                rig.stopping = False
        episode.close()

    def test_it_says_what_is_in_force_and_which_build_it_played(self, rig: _Rig) -> None:
        assert rig.driver.conditions()["sandbox"] and rig.driver.clocks()[0] == self.clock
        changed = shutil.copytree(rig.folder, rig.folder.parent / "changed")
        for path in changed.rglob("counter.*"):
            path.write_text(path.read_text() + "\n")
        with closing(open_driver(game_in(changed, rig.game.config.model_copy()))) as driver:
            assert driver.build() != rig.driver.build()
