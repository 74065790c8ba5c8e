"""One level: six rooms on a grid, joined by corridors."""

from itertools import pairwise
from random import Random

from .things import CROWN, GOLD, POTION, SCROLL, WHETSTONE, Monster, Point, monsters_for

DEEPEST = 3
PLOT_WIDTH, PLOT_HEIGHT = 26, 10
FLOOR, WALL, CORRIDOR, DOOR, STAIRS = ".", "#", ":", "+", ">"


class Room:
    def __init__(self, rng: Random, column: int, row: int) -> None:
        width, height = rng.randint(9, 17), rng.randint(4, 6)
        self.left = column * PLOT_WIDTH + rng.randint(3, PLOT_WIDTH - width - 2)
        self.top = row * PLOT_HEIGHT + rng.randint(2, PLOT_HEIGHT - height - 2)
        self.right, self.bottom = self.left + width - 1, self.top + height - 1
        self.centre = (self.left + width // 2, self.top + height // 2)

    def cells(self, margin: int = 0) -> list[Point]:
        return [
            (x, y)
            for y in range(self.top - margin, self.bottom + margin + 1)
            for x in range(self.left - margin, self.right + margin + 1)
        ]


class Level:
    def __init__(self, rng: Random, depth: int) -> None:
        self.depth = depth
        self.tiles: dict[Point, str] = {}
        self.items: dict[Point, str] = {}
        self.monsters: dict[Point, Monster] = {}
        self.seen: set[Point] = set()
        plots = [(0, 0), (1, 0), (2, 0), (2, 1), (1, 1), (0, 1)]
        self.rooms = [Room(rng, column, row) for column, row in plots]
        for room in self.rooms:
            self.tiles.update(dict.fromkeys(room.cells(margin=1), WALL))
            self.tiles.update(dict.fromkeys(room.cells(), FLOOR))
        for first, second in [*pairwise(self.rooms), (self.rooms[4], self.rooms[1])]:
            self._join(rng, first, second)
        self._join(rng, self.rooms[0], self.rooms[5])
        rng.shuffle(self.rooms)
        self.entrance = self.rooms[0].centre
        self._furnish(rng)

    def is_open(self, point: Point) -> bool:
        return self.tiles.get(point, WALL) != WALL

    def visible_from(self, point: Point) -> set[Point]:
        x, y = point
        visible = {(x + dx, y + dy) for dx in range(-2, 3) for dy in range(-1, 2)}
        for room in self.rooms:
            if room.left - 1 <= x <= room.right + 1 and room.top - 1 <= y <= room.bottom + 1:
                visible.update(room.cells(margin=1))
        return visible

    def _join(self, rng: Random, first: Room, second: Room) -> None:
        # Corridors bend on the border between plots, where no room reaches.
        if first.top // PLOT_HEIGHT == second.top // PLOT_HEIGHT:
            west, east = sorted((first, second), key=lambda room: room.left)
            start = (west.right + 1, rng.randint(west.top, west.bottom))
            end = (east.left - 1, rng.randint(east.top, east.bottom))
            bend = east.left // PLOT_WIDTH * PLOT_WIDTH
            corners = [start, (bend, start[1]), (bend, end[1]), end]
        else:
            north, south = sorted((first, second), key=lambda room: room.top)
            start = (rng.randint(north.left, north.right), north.bottom + 1)
            end = (rng.randint(south.left, south.right), south.top - 1)
            corners = [start, (start[0], PLOT_HEIGHT), (end[0], PLOT_HEIGHT), end]
        for (x1, y1), (x2, y2) in pairwise(corners):
            for x in range(min(x1, x2), max(x1, x2) + 1):
                for y in range(min(y1, y2), max(y1, y2) + 1):
                    self.tiles.setdefault((x, y), CORRIDOR)
        self.tiles[start] = self.tiles[end] = DOOR

    def _furnish(self, rng: Random) -> None:
        way_on = self.rooms[-1].centre
        if self.depth < DEEPEST:
            self.tiles[way_on] = STAIRS
        else:
            self.items[way_on] = CROWN
        near = [cell for cell in self.rooms[0].cells() if cell != self.entrance]
        self.items.update(zip(rng.sample(near, 2), (GOLD, SCROLL), strict=True))
        # Away from the walls, so that a rooted monster never blocks a door.
        far = [cell for room in self.rooms[1:] for cell in room.cells(margin=-1) if cell != way_on]
        rng.shuffle(far)
        for item in [GOLD] * 5 + [POTION, POTION, WHETSTONE]:
            self.items[far.pop()] = item
        for monster in monsters_for(self.depth):
            self.monsters[far.pop()] = monster
