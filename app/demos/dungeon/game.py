"""The rules: moving, fighting and using items."""

from random import Random

from .level import STAIRS, Level
from .things import BREAD, CROWN, GOLD, POTION, PURSES, SCROLL, WHETSTONE, Point


def distance(a: Point, b: Point) -> int:
    return abs(a[0] - b[0]) + abs(a[1] - b[1])


class Game:
    position: Point

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.health = self.max_health = 24
        self.strength = 3
        self.gold = 0
        self.pack = [BREAD]
        self.won = False
        self.messages = ["The Ember Crown lies three levels down. Go and get it."]
        self._enter(1)

    @property
    def over(self) -> bool:
        return self.won or self.health <= 0

    def move(self, dx: int, dy: int) -> None:
        target = (self.position[0] + dx, self.position[1] + dy)
        if target in self.level.monsters:
            self._strike(target, self.rng.randint(self.strength - 1, self.strength + 1))
        elif self.level.is_open(target):
            self.position = target
            self._look_down()
        else:
            self.messages.append("A wall is in the way.")
            return
        self.end_turn()

    def descend(self) -> None:
        if self.level.tiles[self.position] != STAIRS:
            self.messages.append("There are no stairs here.")
            return
        self.max_health += 4
        self._heal(8)
        self._enter(self.level.depth + 1)
        self.messages.append(f"You climb down to level {self.level.depth}. The air grows warmer.")

    def use(self, slot: int) -> None:
        item = self.pack.pop(slot)
        if item == BREAD:
            self._heal(5)
            self.messages.append("You eat the bread. Stale, but filling.")
        elif item == POTION:
            self._heal(14)
            self.messages.append("You drink the potion and your wounds close.")
        elif item == WHETSTONE:
            self.strength += 1
            self.messages.append("You hone your sword to a fine edge.")
        elif item == SCROLL:
            in_sight = [point for point in self.level.monsters if point in self.visible]
            self.messages.append("Lightning leaps from the scroll!")
            self._strike(min(in_sight, key=lambda point: distance(point, self.position)), 12)
        self.end_turn()

    def end_turn(self) -> None:
        self._look_around()
        for point, monster in list(self.level.monsters.items()):
            if self.over:
                return
            if distance(point, self.position) == 1:
                damage = self.rng.randint(0, monster.strength)
                self.health = max(0, self.health - damage)
                self.messages.append(f"The {monster.name} {'hits' if damage else 'misses'} you.")
            elif point in self.visible and not monster.rooted:
                self._chase(point)

    def _enter(self, depth: int) -> None:
        self.level = Level(self.rng, depth)
        self.position = self.level.entrance
        self._look_around()

    def _look_around(self) -> None:
        self.visible = self.level.visible_from(self.position)
        self.level.seen |= self.visible

    def _look_down(self) -> None:
        item = self.level.items.pop(self.position, None)
        if item == GOLD:
            coins = self.rng.randint(5, 15) * self.level.depth
            self.gold += coins
            self.messages.append(f"You pick up {coins} gold.")
        elif item == CROWN:
            self.won = True
        elif item:
            self.pack.append(item)
            self.messages.append(f"You put a {item} in your pack. Press i to use it.")
        elif self.level.tiles[self.position] == STAIRS:
            self.messages.append("Stairs lead down. Press > to descend.")

    def _heal(self, amount: int) -> None:
        self.health = min(self.max_health, self.health + amount)

    def _strike(self, point: Point, damage: int) -> None:
        monster = self.level.monsters[point]
        monster.health -= damage
        if monster.health > 0:
            self.messages.append(f"You hit the {monster.name}.")
            return
        del self.level.monsters[point]
        self.gold += PURSES[monster.name]
        self.messages.append(f"You slay the {monster.name}!")

    def _chase(self, point: Point) -> None:
        x, y = point
        steps = [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]
        free = [step for step in steps if self.level.is_open(step) and step not in self.level.monsters]
        if free:
            nearest = min(free, key=lambda step: distance(step, self.position))
            self.level.monsters[nearest] = self.level.monsters.pop(point)
