"""Getting about on a map of characters: which inputs walk, which tiles give way, and where is worth going."""

from collections import Counter, deque
from collections.abc import Iterator

from playtroupe.model.actions import Action, Key, Text
from playtroupe.perception import grid
from playtroupe.perception.grid import Point
from playtroupe.search import tuning
from playtroupe.search.bot import Bot, plain
from playtroupe.search.player import Move
from playtroupe.search.sources.source import Source
from playtroupe.search.steps.step import Step

_LONGEST_WALK, _MOST_SEARCHED, _WIDEST_STRIDE = 60, 500, 3


def _tile(step: Step, point: Point) -> str:
    (x, y), board = point, step.view.board
    return (board[y].picture[x : x + 1] or " ") if 0 <= y < len(board) and x >= 0 else ""


class Walking(Source):
    """Heads for rare tiles and for the edges of what is shown. Other sources then try moves on them."""

    name, prior, suits_bursts = "walking", 2.0, False

    def __init__(self, bot: Bot) -> None:
        super().__init__(bot)
        self._walks: Counter[tuple[Action, Point]] = Counter()
        self._inputs: dict[Point, Action] = {}
        """For each shift, the input that has most often made it."""
        self._crossings, self._bumps = Counter[str](), Counter[str]()
        self._visited, self._heard = set[Point](), 0

    def learn(self, before: Step, move: Move | None, step: Step, gain: float) -> None:
        if not (before.player and step.player and isinstance(step.action, Key | Text)):
            return
        # What has been told since may have opened a door.
        if len(self._visited) > _MOST_SEARCHED or step.history.heard != self._heard:
            self._visited, self._heard = set(), step.history.heard
        self._visited.add(step.player)
        shift = step.player[0] - before.player[0], step.player[1] - before.player[1]
        if any(shift) and abs(shift[0]) <= _WIDEST_STRIDE and abs(shift[1]) <= 1 and 0 in shift:
            self._crossings[_tile(before, step.player)] += 1
            self._walks[step.action, shift] += 1
            known = self._inputs.get(shift)
            if self._walks[step.action, shift] > (self._walks[known, shift] if known else 1):
                self._inputs[shift] = step.action

    def _gives_way(self, tile: str) -> bool:
        """One that does so now and then may be a door or a monster."""
        return self._bumps[tile] < tuning.TRIES + self._crossings[tile] / tuning.SOMETIMES

    def _plan(self, step: Step, start: Point) -> list[Point]:
        """The shifts that lead to the best square for its distance."""
        counts = Counter("".join(line.picture for line in step.view.board))
        strides = {
            (shift[0] > 0, shift[0] < 0, shift[1]): shift for shift in sorted(self._inputs, key=self._uses)
        }
        shifts, chance = list(strides.values()), self._bot.chance
        ways: dict[Point, tuple[Point, Point, int]] = {start: (start, start, 0)}
        queue, best, best_worth = deque([start]), start, 0.0
        while queue and len(ways) < _MOST_SEARCHED:
            x, y = square = queue.popleft()
            for shift in shifts:
                near = x + shift[0], y + shift[1]
                if near in ways or not (tile := _tile(step, near)):
                    continue
                if not (self._gives_way(tile) or (grid.is_rare(tile, counts) and near not in self._visited)):
                    continue
                ways[near] = square, shift, (distance := ways[square][2] + 1)
                queue.append(near)
                worth = tuning.SLIGHT if near in self._visited else 1.0
                worth *= chance.random() * (1 / counts[tile] if grid.is_rare(tile, counts) else tuning.SLIGHT)
                if worth / (distance + tuning.TRIP) > best_worth:
                    best, best_worth = near, worth / (distance + tuning.TRIP)
        path = []
        while best != start:
            best, shift, _ = ways[best]
            path.append(shift)
        return path[::-1]

    def _uses(self, shift: Point) -> int:
        return self._walks[self._inputs[shift], shift]

    def offer(self, step: Step) -> Iterator[Move] | None:
        if not step.player or len(self._inputs) < 2 or not (path := self._plan(step, step.player)):
            return None
        return self._walk(path[:_LONGEST_WALK])

    def _walk(self, path: list[Point]) -> Iterator[Move]:
        bot = self._bot
        for shift in path:
            if not (start := bot.step.player):
                return
            goal = start[0] + shift[0], start[1] + shift[1]
            tile = _tile(bot.step, goal)
            # A monster or a stuck door gives way after a few tries.
            for _ in range(tuning.TOURNAMENT):
                yield plain(self._inputs[shift], "explores the map")
                if bot.step.player != start or not bot.step.had_effect:
                    break
            if bot.step.player != goal:
                self._bumps[tile] += 1
                self._visited.add(goal)
                return
        # A tile's own glyph is often the key that uses it.
        ground = bot.step.topic
        if bot.step.player and not bot.step.wants_line and ground.strip() and ground.isascii():
            yield from bot.pick([(1.0, plain(Key(ground), f"tries to use “{ground}”"))]) or ()
