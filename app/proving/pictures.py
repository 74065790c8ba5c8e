"""Pictures of the places that a job's bots saw. Each is taken by a replay when it is first asked for."""

from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path

from playtroupe.drivers import open_driver
from playtroupe.drivers.contract import Driver
from playtroupe.evidence.replaying import Trial, play
from playtroupe.model.actions import Wait
from playtroupe.model.errors import Interrupted, PlaytroupeError
from playtroupe.model.game import DATA_FOLDER, Game
from playtroupe.model.results.explored import View
from playtroupe.model.results.findings import Result
from playtroupe.store.artifacts import inside, write_atomically

# A place is first reached in the middle of its fade.
_SETTLE = Wait(600)


class Pictures(ExitStack):
    def __init__(
        self, game: Game, result: Result, should_stop: Callable[[], bool], just_played: bool = False
    ) -> None:
        """A job's own output may lie in the game's folder, and change its build."""
        super().__init__()
        self._just_played = just_played
        self._game, self._result, self._should_stop = game, result, should_stop
        self._driver: Driver | None = None

    def _path(self, view: View) -> Path:
        number = self._result.explored.views.index(view) if self._result.explored else 0
        return inside(self._game.project, DATA_FOLDER, "places", f"{self._result.job}-{number}.png")

    def of(self, view: View) -> bytes | None:
        """None if the game has changed since the job, or cannot be drawn here."""
        with suppress(OSError, PlaytroupeError):
            return self._path(view).read_bytes()
        picture = None
        with suppress(OSError, PlaytroupeError, Interrupted):
            if picture := self._take(view):
                write_atomically(self._path(view), picture)
        return picture

    def _take(self, view: View) -> bytes | None:
        if self._should_stop():
            return None
        self._driver = self._driver or self.enter_context(closing(open_driver(self._game, self._should_stop)))
        if not self._just_played and self._driver.build() != self._result.provenance.get("game_hash"):
            return None
        replay = replace(view.replay, actions=(*view.replay.actions, _SETTLE))
        return play(self._driver, self._game.config, Trial(replay, screenshot=True, rendered=True)).screenshot
