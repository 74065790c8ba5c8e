"""Chases the game's own score: which kept score to try from next, and how much of the play goes to that."""

from collections import Counter

from playtroupe.search import tuning
from playtroupe.search.memory.archive import Cell, FrontierKind
from playtroupe.search.state.bot import BotState


def _tier(cell: Cell) -> int:
    return int(cell.name.partition(" ")[0])


class Climbing:
    def __init__(self, bot: BotState) -> None:
        self._bot = bot
        self._owed = 0.0
        """The steps by which climbing is behind its share."""
        self._best = 0
        self._barren = {True: 0, False: 0}
        """The steps since climbing last raised the best score, and since other play last found anything."""

    def count(self, steps: int, discovered: bool) -> None:
        climbed, barren = self._bot.climbing, self._barren
        barren[climbed] = 0 if discovered and not climbed else barren[climbed] + steps
        ours, theirs = tuning.CLIMBING.at(barren[True]), tuning.OTHER_PLAY.at(barren[False])
        share = min(max(ours / (ours + theirs), tuning.LEAST_SHARE), 1 - tuning.LEAST_SHARE)
        self._owed = min(tuning.MOST_STEPS_OWED, self._owed + steps * (share - climbed))

    def is_due(self) -> bool:
        archive = self._bot.world.archive
        if (best := max((cell.rank for cell in archive.of(FrontierKind.BEST)), default=0)) > self._best:
            self._best, self._barren[True] = best, 0
        return self._owed > 0 and any(not cell.trace.stale for cell in archive.of(FrontierKind.SCORE))

    def choose(self) -> Cell:
        """High scores come first. One that has been tried often gives way to those below it: it may be doomed."""
        world = self._bot.world
        cells = [cell for cell in world.archive.of(FrontierKind.SCORE) if not cell.trace.stale]
        sizes = Counter(map(_tier, cells))
        tiers = enumerate(sorted(sizes, reverse=True))
        below = {tier: tuning.BELOW_THE_BEST.at(count) / sizes[tier] for count, tier in tiers}
        weights = [below[_tier(cell)] * tuning.CLIMBS.at(world.returns[cell.key]) for cell in cells]
        worst, best = min(cell.rank for cell in cells), max(cell.rank for cell in cells)
        for index, cell in enumerate(cells if best > worst else ()):
            weights[index] *= tuning.PULL_OF_RANK ** ((cell.rank - worst) / (best - worst))
        return self._bot.chance.choices(cells, weights)[0]
