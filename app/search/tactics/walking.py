"""Getting about on a map: which keys walk, which tiles give way, and where is worth going."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from playtroupe.model.actions import Key, Text
from playtroupe.perception import grid
from playtroupe.perception.grid import Point, Tiles, tile_at
from playtroupe.perception.language import GOING_BACK
from playtroupe.search import tuning
from playtroupe.search.player import Proposal
from playtroupe.search.state.bot import BotState
from playtroupe.search.tactics.line_input import LineInput
from playtroupe.search.tactics.tactic import Tactic

_WAYS = {
    (0, -1): ("Up", "k", "w", "8", "i", "n", "u", "north", "up"),
    (0, 1): ("Down", "j", "s", "2", "k", "d", "south", "down"),
    (-1, 0): ("Left", "h", "a", "4", "j", "w", "l", "west", "left"),
    (1, 0): ("Right", "l", "d", "6", "e", "r", "east", "right"),
}
_WALKING_KEYS = frozenset(name for names in _WAYS.values() for name in names)
_USES = (",", "g", "Enter", "Space", "e")
_TYPED_USES = ("take", "use", "open", "g")
_STEPS_TO_KNOW_THE_AVATAR = 400
_BUMPS_TO_KNOW_A_WALL = 6
_SHOVES = 8
_LONGEST_WALK = 60
_MARGIN = 3


def _sign(point: Point) -> Point:
    return (point[0] > 0) - (point[0] < 0), (point[1] > 0) - (point[1] < 0)


class Walker(Tactic):
    name = "walking"

    def __init__(self, bot: BotState, line: LineInput) -> None:
        self._bot, self._line = bot, line
        self.begin()

    def begin(self) -> None:
        self._visited: set[Point] = set()
        self._bumps: Counter[Point] = Counter()
        self._depth: object = None
        self._heard = 0
        self._in_a_hurry = self._bot.chance.random() < self._bot.role.travel**3
        self._was_at: Point | None = None

    def saved(self) -> object:
        return frozenset(self._visited), self._depth

    def resume(self, saved: Any) -> None:
        self._visited, self._depth = set(saved[0]), saved[1]

    def follow(self) -> None:
        here = self._bot.here
        if here.depth != self._depth:
            self.begin()
            self._depth = here.depth
        if here.player:
            self._visited.add(here.player)

    def learn(self, proposal: Proposal | None) -> None:
        bot, here = self._bot, self._bot.here
        was_at, self._was_at = self._was_at, here.player
        name = here.action.name if isinstance(here.action, Key) else here.typed
        if name not in _WALKING_KEYS or not here.before.has_map:
            return
        habits = bot.world.habits
        if here.typed:
            bot.record(f"step {name}", not here.no_effect)
        if not was_at and not here.player and habits.add("avatar looks") < _STEPS_TO_KNOW_THE_AVATAR:
            for glyph, step in grid.moved_glyphs(here.before.board, here.view.board).items():
                bot.record(f"avatar {glyph}", name in _WAYS.get(_sign(step), ()))
                if habits[f"worked avatar {glyph}"] >= 8 and bot.success(f"avatar {glyph}") > 0.8:
                    bot.world.replies.put("avatar", glyph)
        if was_at and here.player and was_at != here.player:
            step = (here.player[0] - was_at[0], here.player[1] - was_at[1])
            if _sign(step) in _WAYS:
                habits.add(f"walks {name} {_sign(step)}")
                x, y = was_at
                blank = y >= len(here.view.board) or not here.view.board[y].text[x : x + 1].strip()
                habits.add("leaves blank" if blank else "leaves a mark")
                habits.add(f"stride {abs(step[0])}", bool(step[0]))

    def _press(self, name: str, reason: str, label: str = "", family: str = "") -> Proposal:
        typed = self._bot.here.view.seen.reads_lines
        return Proposal(Text(name) if typed else Key(name), reason, label, family)

    def looks_for_avatar(self) -> Proposal | None:
        """A picture at a line prompt may be a map, and nothing else would type a step."""
        bot, view = self._bot, self._bot.here.view
        unknown = view.has_map and not bot.world.replies["avatar"] and not bot.here.room
        if (
            unknown
            and bot.world.habits["avatar looks"] < _STEPS_TO_KNOW_THE_AVATAR / 2
            and bot.chance.random() < tuning.PROBE_THE_MAP_CHANCE
        ):
            return self._try_a_way(bot.chance.choice(list(_WAYS)))
        return None

    def _try_a_way(self, way: Point) -> Proposal:
        bot, typed = self._bot, self._bot.here.view.seen.reads_lines
        names = _WAYS[way][1:] if typed else _WAYS[way][:3]
        weights = [bot.success(f"step {name}") ** 2 if typed else 1 for name in names]
        (name,) = bot.chance.choices(names, weights)
        return self._press(name, "finds out which keys walk", name, f"map {name}")

    def _key(self, way: Point) -> str | None:
        habits = self._bot.world.habits
        name = max(_WAYS[way], key=lambda key: habits[f"walks {key} {way}"])
        return name if habits[f"walks {name} {way}"] else None

    def _ground(self, tile: str, rare: set[str]) -> tuple[bool, float]:
        """Whether a tile can be crossed, and what it is worth to step on it; 0 if it is not worth a shove."""
        bot, habits = self._bot, self._bot.world.habits
        tries = habits[f"tried tile {tile}"]
        if habits[f"kills {tile}"] * 3 > tries + 1:
            return False, 0
        if tile == " ":
            # Blank is either floor, which the player then leaves behind, or what has not been seen yet.
            return (
                (True, tuning.FLOOR) if habits["leaves blank"] > habits["leaves a mark"] / 4 else (False, 0)
            )
        crossable = tries < _BUMPS_TO_KNOW_A_WALL or bot.success(f"tile {tile}") > tuning.CROSSABLE
        if habits[f"deeper {tile}"]:
            return (
                (crossable, tuning.STAIRS)
                if self._in_a_hurry
                else (crossable and not habits[f"drops {tile}"], tuning.FLOOR / 2)
            )
        if tile in rare and (crossable or habits[f"stirs {tile}"]):
            return crossable, tuning.ODDITY
        return crossable, tuning.FLOOR if crossable else 0

    def _plan(self, start: Point, tiles: Tiles) -> list[Point]:
        """The way to the best square for its distance. A door is worth another shove: it may be unlocked now."""
        habits, counts = self._bot.world.habits, grid.tile_counts(tiles)
        rare = grid.rare_tiles(counts)
        ground = {tile: self._ground(tile, rare) for tile in (" ", *counts)}
        edge_worth = tuning.FLOOR if ground[" "][0] else tuning.EDGE_OF_THE_KNOWN
        ceiling = max(edge_worth, *(worth for _, worth in ground.values()))
        stride = max(range(1, _MARGIN + 1), key=lambda columns: habits[f"stride {columns}"])
        # One flat list with a margin of walls is several times quicker to search than rows.
        width = max(map(len, tiles)) + 2 * _MARGIN
        flat = [""] * width
        for row in tiles:
            flat += ("",) * _MARGIN + row + (" ",) * (width - 2 * _MARGIN - len(row)) + ("",) * _MARGIN
        flat += [""] * width
        ground[""] = (False, 0)
        steps = [-width, width, -stride, stride]
        self._bot.chance.shuffle(steps)
        origin = (start[1] + 1) * width + start[0] + _MARGIN
        came_from = {(y + 1) * width + x + _MARGIN: 0 for (x, y), n in self._bumps.items() if n >= _SHOVES}
        came_from[origin] = origin
        ring, best, best_score, distance = [origin], origin, 0.0, tuning.NEARNESS
        while ring and ceiling / distance > best_score:
            reached, ring = ring, []
            for square in reached:
                for step in steps:
                    if (near := square + step) in came_from:
                        continue
                    crossable, worth = ground[flat[near]]
                    if not worth:
                        continue
                    came_from[near] = square
                    if crossable:
                        ring.append(near)
                    if worth == tuning.FLOOR and " " in (
                        flat[near - 1],
                        flat[near + 1],
                        flat[near - width],
                        flat[near + width],
                    ):
                        worth = edge_worth
                    if worth / distance > best_score and (
                        worth == tuning.STAIRS
                        or (near % width - _MARGIN, near // width - 1) not in self._visited
                    ):
                        best, best_score = near, worth / distance
            distance += 1
        path = []
        while best != origin:
            path.append((best % width - _MARGIN, best // width - 1))
            best = came_from[best]
        return path[::-1]

    def propose(self) -> Iterator[Proposal] | None:
        bot, here = self._bot, self._bot.here
        if not here.player or here.no_effect_streak >= tuning.BUMPS_TO_STOP_WALKING or bot.nowhere_to_walk:
            return None
        if here.view.seen.reads_lines:
            if here.view.asks_yes_or_no or not bot.world.habits[f"nonsense {here.view.question_id}"]:
                return None
        elif self._line.is_wanted():
            return None
        return self._walk() if bot.chance.random() < bot.role.travel else None

    def _walk(self) -> Iterator[Proposal]:
        self._bot.nowhere_to_walk = True
        for proposal in self._moves():
            self._bot.nowhere_to_walk = False
            yield proposal

    def _moves(self) -> Iterator[Proposal]:
        bot, here = self._bot, self._bot.here
        unknown = [way for way in _WAYS if not self._key(way)]
        if unknown and (len(unknown) > 1 or bot.chance.random() < tuning.PROBE_THE_MAP_CHANCE):
            yield self._try_a_way(bot.chance.choice(unknown))
            return
        if len(here.heard) > self._heard + 2:
            self._heard = len(here.heard)
            self._bumps.clear()
        assert here.player is not None
        tiles = here.view.tiles
        path = self._plan(here.player, tiles)
        if not path:
            self._visited.clear()
            self._bumps.clear()
            return
        goal = tile_at(tiles, path[-1])
        for point in path[:_LONGEST_WALK]:
            start = here.player
            # A monster or a stuck door gives way after a few tries, and the plan still holds.
            for _ in range(_SHOVES):
                if here.player == start and self._bumps[point] < _SHOVES:
                    yield from self._step(point, goal)
            if here.player != point:
                if here.player == start and tile_at(tiles, point) in grid.rare_tiles(grid.tile_counts(tiles)):
                    yield from self._try_controls(tile_at(tiles, point))
                return
        if here.player == path[-1] and (
            goal in grid.rare_tiles(grid.tile_counts(tiles)) or bot.world.habits[f"deeper {goal}"]
        ):
            yield from self._use(goal)
            yield from self._try_controls(goal)

    def _step(self, point: Point, goal: str) -> Iterator[Proposal]:
        bot, here = self._bot, self._bot.here
        start, depth = here.player, here.depth
        assert start is not None
        if not (name := self._key(_sign((point[0] - start[0], point[1] - start[1])))):
            return
        tile = tile_at(here.view.tiles, point)
        yield self._press(name, f"walks to “{goal[0]}”" if goal[0] not in " ." else "explores the map")
        habits = bot.world.habits
        if here.view.seen.over or any(line.ending == "death" for line in here.fresh):
            habits.add(f"kills {tile}")
        if here.depth > depth:
            habits.add(f"deeper {tile}")
            habits.add(f"drops {tile}")
        if here.player is None:
            self._bumps[point] += 2
            return
        changed = here.player == start and tile_at(here.view.tiles, point) != tile
        if here.player == start and not changed and here.fresh:
            habits.add(f"stirs {tile}")
            self._bumps[point] += 1
        elif here.player == start and not changed:
            self._bumps[point] += _SHOVES // 2
        bot.record(f"tile {tile}", here.player != start or changed)

    def _try_controls(self, tile: str) -> Iterator[Proposal]:
        """On or against something odd, each key that the screen lists, once for each stage of progress."""
        bot, here = self._bot, self._bot.here
        spot, habits = here.player, bot.world.habits
        for key, label in [hint for line in here.view.prose for hint in line.key_hints if hint.label]:
            walks = any(self._key(way) == key for way in _WAYS) or label == "move"
            if not spot or here.player != spot or walks or bot.taste(label) != 1 or GOING_BACK.search(label):
                continue
            if not habits.add(f"control at {tile} {key} {here.depth} {here.level + here.status.wealth}"):
                yield self._press(key, f"tries “{label}” at “{tile[0]}”", key)

    def _use(self, tile: str) -> Iterator[Proposal]:
        """On stairs or an item: the tile's own glyph is often its key."""
        bot, here = self._bot, self._bot.here
        habits, depth = bot.world.habits, here.depth
        names = [
            name
            for name in dict.fromkeys((tile[0], *(_TYPED_USES if here.view.seen.reads_lines else _USES)))
            if name.isascii() and not (name == tile[0] and name.isalnum())
        ]
        weights = [
            0.0
            if habits[f"shallower {tile} {name}"]
            else (
                habits[f"deeper {tile} {name}"] * tuning.KEY_THAT_LED_DEEPER
                + (tuning.OWN_GLYPH if name == tile[0] else 1) * bot.success(f"use {tile} {name}")
            )
            * bot.survival(name)
            for name in names
        ]
        name = bot.chance.choices(names, [weight + 1e-6 for weight in weights])[0]
        yield self._press(name, f"tries to use “{tile[0]}”", name)
        bot.record(f"use {tile} {name}", bool(here.changed_counters or here.depth != depth))
        for _ in range(3):
            if here.view.paging:
                yield Proposal(Text("") if here.view.seen.reads_lines else Key("Space"), "reads on")
        if here.depth != depth:
            habits.add(f"{'deeper' if here.depth > depth else 'shallower'} {tile} {name}")
            habits.add(f"deeper {tile}", here.depth > depth)
