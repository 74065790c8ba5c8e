"""The latest steps of an agent's play, in a file that the TUI watches."""

import time
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from playtroupe.model.actions import Action, action_from_data, action_to_data
from playtroupe.model.controls import Control
from playtroupe.model.errors import PlaytroupeError
from playtroupe.model.game import DATA_FOLDER, Game
from playtroupe.model.observation import Observation
from playtroupe.model.replay import Replay
from playtroupe.model.size import Size
from playtroupe.store.artifacts import inside, write_atomically

_MOST_ACTIONS, _FRESH_SECONDS = 30, 120


class Latest(BaseModel):
    model_config = ConfigDict(defer_build=True)
    at: float
    step: int
    recent: list[dict[str, object]]
    text: str
    styled: str
    size: str
    cursor: tuple[int, int] | None
    controls: list[str]

    def actions_since(self, step: int) -> list[Action]:
        return [*map(action_from_data, self.recent[max(0, len(self.recent) - self.step + step) :])]

    def observation(self) -> Observation:
        shown = tuple(map(Control, self.controls))
        return Observation(
            self.text,
            self.styled,
            Size.parse(self.size),
            self.cursor or (0, 0),
            bool(self.cursor),
            controls=shown,
        )


def _path(game: Game) -> Path:
    return inside(game.project, DATA_FOLDER, "agent", f"{game.key}.live.json")


def write(game: Game, way: Replay, seen: Observation) -> None:
    latest = Latest(
        at=time.time(),
        step=len(way.actions),
        recent=[*map(action_to_data, way.actions[-_MOST_ACTIONS:])],
        text=seen.text,
        styled=seen.styled,
        size=str(seen.size),
        cursor=seen.cursor if seen.cursor_visible else None,
        controls=[control.name for control in seen.controls],
    )
    with suppress(OSError, ValueError):
        write_atomically(_path(game), latest.model_dump_json())


def read(game: Game, newer_than: float) -> Latest | None:
    """None unless an agent has played since, and lately."""
    with suppress(OSError, ValidationError, ValueError, PlaytroupeError):
        latest = Latest.model_validate_json(_path(game).read_bytes())
        if latest.at > max(newer_than, time.time() - _FRESH_SECONDS) and latest.observation():
            latest.actions_since(0)
            return latest
    return None
