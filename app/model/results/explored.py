"""What the bots saw of a graphical game: its places, its scenes, and where the player went."""

from typing import Any, NamedTuple

from playtroupe.model.actions import action_from_data, action_to_data
from playtroupe.model.game import Clock, Pace, Setup
from playtroupe.model.replay import Replay
from playtroupe.model.size import Size

Spot = tuple[int, int, int]
"""Across, down, and how often."""


class View(NamedTuple):
    label: str
    visits: int
    replay: Replay
    """Its picture is taken from this, when one is asked for."""


class Trail(NamedTuple):
    """On a grid of strides. A 3D scene is seen from above."""

    scene: str
    visits: tuple[Spot, ...]
    deaths: tuple[Spot, ...]


class Explored(NamedTuple):
    views: tuple[View, ...] = ()
    trails: tuple[Trail, ...] = ()
    scenes_reached: tuple[str, ...] = ()
    scenes_unreached: tuple[str, ...] = ()

    def as_data(self) -> dict[str, Any]:
        views = []
        for label, visits, replay in self.views:
            setup, steps = replay.setup, [*map(action_to_data, replay.actions)]
            views.append([label, visits, setup.seed, str(setup.size), setup.clock, setup.pace, steps])
        return self._asdict() | {"views": views}

    @staticmethod
    def from_data(data: dict[str, Any]) -> "Explored":
        views = []
        for label, visits, seed, size, clock, pace, steps in data["views"]:
            setup = Setup(seed, Size.parse(size), Clock(clock), Pace(pace))
            views.append(View(label, visits, Replay(setup, tuple(map(action_from_data, steps)))))
        trails = (
            Trail(scene, *(tuple(map(tuple, each)) for each in spots)) for scene, *spots in data["trails"]
        )
        return Explored(
            tuple(views), tuple(trails), tuple(data["scenes_reached"]), tuple(data["scenes_unreached"])
        )
