"""What the steps' probes say: which code is new, and which lines have unreached code behind them."""

from typing import NamedTuple

from playtroupe.model.code.signals import COUNT_BITS
from playtroupe.model.code.source import Code
from playtroupe.search.unreached import Unreached
from playtroupe.search.world import World

_MOST_PATHS = 20_000
# Weighing takes time for every line, so in a large game it waits for more steps.
_LINES_PER_STEP_BETWEEN_WEIGHINGS = 10
_HITS = "hits"


class Path(NamedTuple):
    """The code that a step ran."""

    id: int
    newest: int | None
    """Of its probes, the one that was met last. It stands for the path wherever paths are counted."""
    branches: tuple[int, ...]
    """Its lines that had unreached code behind them when it was first met."""


NO_PATH = Path(0, None, ())


class CodeView:
    def __init__(
        self, code: Code, aims: frozenset[int], world: World, hints: frozenset[int] = frozenset()
    ) -> None:
        self.code, self._world = code, world
        self.unreached = Unreached(code, aims, hints)
        self._hits: set[int] = set()
        self._order: dict[int, int] = {}
        """Of the probes, by when each was first met."""
        self._paths: dict[tuple[int, ...], Path] = {(): NO_PATH}
        self._steps = self._weighed_at = 0
        self._stale = True

    @property
    def is_aiming(self) -> bool:
        return not self.unreached.aims <= self.unreached.covered

    def catch_up(self) -> None:
        """Takes in what other workers and earlier runs have reached."""
        for part in range(1 + (len(self.code.probes) >> 8)):
            for hit in self._world.lists[f"{_HITS} {part}"]:
                if int(hit) not in self._hits and int(hit) >> COUNT_BITS < len(self.code.probes):
                    self._cover(int(hit))

    def head_for(self, hits: tuple[int, ...]) -> None:
        """For the lines of a step that only a cheat has led to."""
        self.unreached.hints |= {line for hit in hits for line in self.code.probes[hit >> COUNT_BITS]}
        self._stale = True

    def has_new_probe(self, hits: tuple[int, ...]) -> bool:
        return any(hit >> COUNT_BITS not in self._order for hit in hits)

    def _cover(self, hit: int) -> None:
        self._hits.add(hit)
        if (probe := hit >> COUNT_BITS) not in self._order:
            self._order[probe] = len(self._order)
            self.unreached.covered.update(self.code.probes[probe])
            self._stale = True

    def follow(self, hits: tuple[int, ...]) -> tuple[Path, list[int], list[int]]:
        """The step's path, the probes that ran for the first time, and the hits with a new count."""
        self._steps += 1
        probes: list[int] = []
        counts: list[int] = []
        if (path := self._paths.get(hits)) is None:
            for hit in [hit for hit in hits if hit not in self._hits]:
                if hit >> COUNT_BITS in self._order:
                    counts.append(hit)
                else:
                    probes.append(hit >> COUNT_BITS)
                self._cover(hit)
                self._world.lists.add(f"{_HITS} {hit >> COUNT_BITS >> 8}", str(hit))
            path = self._meet(hits)
        waited = (self._steps - self._weighed_at) * _LINES_PER_STEP_BETWEEN_WEIGHINGS >= len(self.unreached)
        if self._stale and (waited or not self._weighed_at):
            self.unreached.weigh()
            self._stale, self._weighed_at = False, self._steps
        return path, probes, counts

    def _meet(self, hits: tuple[int, ...]) -> Path:
        unreached, probes = self.unreached, [hit >> COUNT_BITS for hit in hits]
        lines = {line for probe in probes for line in self.code.probes[probe]}
        branches = unreached.branching & lines
        if not unreached.aims:
            branches = (branches - unreached.pull.keys()) | (unreached.behind.keys() & lines)
        if len(self._paths) > _MOST_PATHS:
            self._paths = {(): NO_PATH}
        newest = max(probes, key=self._order.__getitem__)
        path = self._paths[hits] = Path(
            hash(hits), newest, tuple(sorted(branches | (unreached.aims & lines)))
        )
        return path

    def pull(self, line: int) -> float:
        """How much unreached code lies behind it. A large function is not that much likelier to be reached."""
        return float(self.unreached.pull.get(line, 0.0) ** 0.5)

    def guards_something(self, where: int) -> bool:
        """Whether unreached code lies behind the comparison at a place, or behind what follows it."""
        return self.unreached.decided_at(where) in self.unreached.pull

    def is_exhausted(self, line: int) -> bool:
        """Nothing that has yet to run lies just behind it, and it is on the way to no aim."""
        unreached = self.unreached
        return not self._stale and line not in (unreached.pull if unreached.aims else unreached.behind)
