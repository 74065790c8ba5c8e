"""Where the player of a graphical game is, on a grid of strides, and what has just happened to it."""

import math
from typing import NamedTuple

from playtroupe.model.scene import Position, Scene, Thing
from playtroupe.search import tuning

Square = tuple[int, ...]


def square_name(scene: str, square: Square) -> str:
    return f"{','.join(map(str, square))} {scene}"


class Whereabouts(NamedTuple):
    scene: Scene = Scene()
    stride: float = 0
    """A little more than a step from rest takes the player, in the game's own units. 0 until that is known."""
    moved: Position = ()
    """By the last step. Empty if the player was not there both before and after it."""
    square: Square = ()
    died_at: str = ""
    """The name of a square."""
    gathered: int = 0
    """How many areas have gone once the player had been near them."""
    touched: frozenset[Thing] = frozenset()

    def square_of(self, position: Position) -> Square:
        if not self.stride or not all(map(math.isfinite, position)):
            return ()
        return tuple(int(axis // self.stride) for axis in position)

    def distance(self, thing: Thing) -> float:
        comparable = len(thing.position) == len(self.scene.player)
        return math.dist(thing.position, self.scene.player) if comparable else math.inf

    def after(self, scene: Scene, stride: float, speaks_of_death: bool) -> "Whereabouts":
        before, now = self.scene, self._replace(scene=scene, stride=stride, moved=(), died_at="")
        now = now._replace(square=now.square_of(scene.player))
        same = before.name == scene.name and len(before.player) == len(scene.player)
        moved = tuple(new - old for new, old in zip(scene.player, before.player, strict=True)) if same else ()
        put_back = stride and math.hypot(*moved) > tuning.FAR * stride
        gone = before.name == scene.name and not scene.player
        if self.square and (speaks_of_death or put_back or gone):
            now = now._replace(died_at=square_name(before.name, self.square))
        if put_back:
            return now
        if not (now.square and same):
            return now._replace(moved=moved)
        areas = {thing._replace(at=None) for thing in scene.things if thing.kind == "area"}
        near = {each for each in areas if now.distance(each) < tuning.TOUCHING * stride}
        # One that has only moved is still there.
        fewer = sum(each.kind == "area" for each in before.things) - len(areas)
        gathered = self.gathered + min(len(self.touched - areas), max(0, fewer))
        return now._replace(moved=moved, gathered=gathered, touched=self.touched & areas | near)
