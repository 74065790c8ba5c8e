"""Where the player of a graphical game is, on a grid of strides, and what has just happened to it."""

import math
from statistics import median

from playtroupe.model.scene import Position, Scene, Thing
from playtroupe.search import tuning
from playtroupe.search.memory.world import World

Square = tuple[int, ...]
_STRIDE, _STEPS = "stride", "first steps"


class Whereabouts:
    def __init__(self, world: World) -> None:
        self._world = world
        self.scene = Scene()
        self.moved: Position = ()
        """By the last step. Empty if the player was not there both before and after it."""
        self.square: Square = ()
        self.square_before: tuple[str, Square] = ("", ())
        """With its scene."""
        self.died = False
        self.gathered = 0
        """How many areas have gone once the player had been near them."""
        self.just_gathered: list[Thing] = []
        self.touched: set[Thing] = set()

    @property
    def stride(self) -> float:
        """A little less than a step takes the player, in the game's own units. 0 until that is known."""
        return float(self._world.replies[_STRIDE] or 0)

    def square_of(self, position: Position) -> Square:
        stride = self.stride
        return tuple(int(axis // stride) for axis in position) if stride else ()

    def measure(self) -> None:
        """After a step of the usual length."""
        if not self.stride and (length := math.hypot(*self.moved)):
            self._world.words.add(_STEPS, repr(length))
            if len(lengths := self._world.words[_STEPS]) >= tuning.STEPS_TO_KNOW_THE_STRIDE:
                self._world.replies.put(_STRIDE, f"{tuning.STRIDE * median(map(float, lengths)):.2g}")

    def follow(self, scene: Scene, speaks_of_death: bool) -> None:
        before, self.scene, stride = self.scene, scene, self.stride
        self.square_before, self.just_gathered = (before.name, self.square), []
        self.square = self.square_of(scene.player) if all(map(math.isfinite, scene.player)) else ()
        same = before.name == scene.name and len(before.player) == len(scene.player)
        self.moved = (
            tuple(now - was for now, was in zip(scene.player, before.player, strict=True)) if same else ()
        )
        put_back = stride and math.hypot(*self.moved) > tuning.STRIDES_OF_A_RESPAWN * stride
        gone = before.name == scene.name and not scene.player
        self.died = bool(self.square_before[1] and (speaks_of_death or put_back or gone))
        if not (self.square and same) or put_back:
            self.moved = () if put_back else self.moved
            return
        areas = {thing._replace(at=None) for thing in scene.things if thing.kind == "area"}
        near = {each for each in areas if self.distance(each) < tuning.STRIDES_TO_TOUCH * stride}
        # One that has only moved is still there.
        fewer = sum(each.kind == "area" for each in before.things) - len(areas)
        self.just_gathered = sorted(self.touched - areas)[: max(0, fewer)]
        self.gathered += len(self.just_gathered)
        self.touched = self.touched & areas | near

    def distance(self, thing: Thing) -> float:
        comparable = len(thing.position) == len(self.scene.player)
        return math.dist(thing.position, self.scene.player) if comparable else math.inf
