"""A learned graph: which move has led from which place to which, and the surest ways that follow from that."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from heapq import heappop, heappush
from itertools import count
from typing import Generic, TypeVar

Node = TypeVar("Node", bound=Hashable)
Edge = TypeVar("Edge", bound=Hashable)
_MOST_NODES, _MOST_SEARCHED = 8000, 4000


class Paths(Generic[Node, Edge]):
    def __init__(self) -> None:
        self.tries: Counter[tuple[Node, Edge]] = Counter()
        self._onward = defaultdict[Node, Counter[tuple[Node, Edge]]](Counter)
        self._back = defaultdict[Node, Counter[tuple[Node, Edge]]](Counter)

    def learn(self, before: Node, move: Edge, after: Node | None) -> None:
        """None is the end of the game."""
        if len(self.tries) >= 10 * _MOST_NODES or len(self._onward) >= _MOST_NODES:
            self.tries, self._onward, self._back = Counter(), defaultdict(Counter), defaultdict(Counter)
        self.tries[before, move] += 1
        if after is not None and after != before:
            self._onward[before][after, move] += 1
            self._back[after][before, move] += 1

    def exits(self, node: Node) -> dict[tuple[Node, Edge], int]:
        """Where each move has led from there, and how often."""
        return self._onward.get(node, {})

    def _search(self, starts: Iterable[Node], onward: bool) -> dict[Node, tuple[float, Edge | None]]:
        """Dijkstra's, where a move costs the tries that it takes to work. One success may have been luck."""
        found: dict[Node, tuple[float, Edge | None]] = {}
        order, edges = count(), self._onward if onward else self._back
        queue: list[tuple[float, int, Node, Edge | None]] = [(0, next(order), each, None) for each in starts]
        while queue and len(found) < _MOST_SEARCHED:
            cost, _, node, first = heappop(queue)
            if node in found:
                continue
            found[node] = cost, first
            for (other, move), times in edges.get(node, {}).items():
                if other not in found:
                    tries = self.tries[node if onward else other, move]
                    heappush(queue, (cost + (tries + 1) / times, next(order), other, move))
        return found

    def distances(self, start: Node) -> dict[Node, float]:
        """Nearest first."""
        return {node: cost for node, (cost, _) in self._search([start], onward=True).items()}

    def moves_towards(self, ends: Iterable[Node]) -> dict[Node, Edge]:
        return {
            node: move for node, (_, move) in self._search(ends, onward=False).items() if move is not None
        }
