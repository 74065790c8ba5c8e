"""Chases the game's own score: which kept score to try from next, and how much of the play goes to that."""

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
        self._best, self._steps_since_best = 0, 0

    def count(self, steps: int, climbed: bool) -> None:
        self._steps_since_best += steps * climbed
        share = tuning.LEAST_CLIMBING + tuning.CLIMBING.at(self._steps_since_best)
        self._owed = min(tuning.MOST_STEPS_OWED, self._owed + steps * (share - climbed))

    def choose(self) -> Cell | None:
        """High scores come first. One that has been tried often gives way to those below it: it may be doomed."""
        world = self._bot.world
        if self._owed <= 0 or not (
            cells := [c for c in world.archive.of(FrontierKind.SCORE) if not c.trace.stale]
        ):
            return None
        tiers = sorted({_tier(cell) for cell in cells}, reverse=True)
        if tiers[0] > self._best:
            self._best, self._steps_since_best = tiers[0], 0
        below = {tier: tuning.BELOW_THE_BEST.at(count) for count, tier in enumerate(tiers)}
        weights = [below[_tier(cell)] * tuning.CLIMBS.at(world.returns[cell.key]) for cell in cells]
        return self._bot.chance.choices(cells, weights)[0]
