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
        self._spent, self._paid_at = {True: 0, False: 0}, {True: 0, False: 0}
        """The steps of climbing and of other play: in all, and up to when each last paid."""

    def _claim(self, climbing: bool) -> float:
        """The longer a kind of play has gone on paying, the longer it may go without."""
        return ((tuning.GRACE + self._paid_at[climbing]) / (tuning.GRACE + self._spent[climbing])) ** 2

    def count(self, steps: int, discovered: bool) -> None:
        climbed, world = self._bot.climbing, self._bot.world
        self._spent[climbed] += steps
        best = max((cell.rank for cell in world.archive.of(FrontierKind.BEST)), default=0)
        best += len(world.vocabulary["deeds and rooms"])
        if best > self._best if climbed else discovered:
            self._paid_at[climbed] = self._spent[climbed]
        self._best = best
        ours = self._claim(True) * min(sum(self._spent.values()) / tuning.STEPS_TO_EVEN, tuning.MOST_CLIMBING)
        share = min(max(ours / (ours + self._claim(False)), tuning.LEAST_SHARE), 1 - tuning.LEAST_SHARE)
        self._owed = min(tuning.MOST_STEPS_OWED, self._owed + steps * (share - climbed))

    def is_due(self) -> bool:
        cells = self._bot.world.archive.of(FrontierKind.SCORE)
        return self._owed > 0 and any(not cell.trace.stale for cell in cells)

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
