"""Which held inputs have led from which square to which, and the surest ways that follow from that."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from playtroupe.search import tuning
from playtroupe.search.state.whereabouts import Square
from playtroupe.search.tactics.graphical.steering import Combo

_MOST_STANCES, _MOST_SEARCHED = 40_000, 4000


class Stance(NamedTuple):
    scene: str
    square: Square
    rising: int
    """1, 0 or -1."""
    jumping: bool


class Ground:
    def __init__(self) -> None:
        self.tries: Counter[tuple[Stance, Combo]] = Counter()
        self._onward = defaultdict[Stance, Counter[tuple[Stance, Combo]]](Counter)
        self._back = defaultdict[Stance, Counter[tuple[Stance, Combo]]](Counter)

    def learn(self, before: Stance, combo: Combo, after: Stance | None) -> None:
        """None is a death."""
        if before not in self._onward and len(self._onward) >= _MOST_STANCES:
            return
        self.tries[before, combo] += 1
        if after and after != before:
            self._onward[before][after, combo] += 1
            self._back[after][before, combo] += 1

    def _search(self, starts: Iterable[Stance], onward: bool) -> dict[Stance, tuple[float, Combo]]:
        """Dijkstra's, where a move costs the tries that it takes to work."""
        found: dict[Stance, tuple[float, Combo]] = {}
        order, edges, tries = count(), self._onward if onward else self._back, self.tries
        queue: list[tuple[float, int, Stance, Combo]] = [(0, next(order), each, ()) for each in starts]
        while queue and len(found) < _MOST_SEARCHED:
            cost, _, stance, move = heappop(queue)
            if stance in found:
                continue
            found[stance] = cost, move
            for (other, combo), times in edges[stance].items() if stance in edges else ():
                if other not in found:
                    step = (tries[stance if onward else other, combo] + tuning.DOUBT_OF_A_MOVE) / times
                    heappush(queue, (cost + step, next(order), other, combo))
        return found

    def distances(self, start: Stance) -> dict[Square, float]:
        squares: dict[Square, float] = {}
        for stance, (cost, _) in self._search([start], onward=True).items():
            if stance.scene == start.scene:
                squares.setdefault(stance.square, cost)
        return squares

    def moves_towards(self, scene: str, square: Square) -> dict[Stance, Combo]:
        ends = [Stance(scene, square, rising, jumping) for rising in (0, 1, -1) for jumping in (False, True)]
        return {stance: combo for stance, (cost, combo) in self._search(ends, onward=False).items() if cost}
