"""How much a frontier deserves another visit: the product of every score in `SCORES`."""

import math
from typing import Protocol

from playtroupe.search import tuning
from playtroupe.search.memory.archive import OF_THE_CODE, Cell, FrontierKind
from playtroupe.search.state.bot import BotState

_COUNTED_BY_PLAY = (FrontierKind.LINE, FrontierKind.AMOUNT)
_COUNTED_BY_VISITS = (*_COUNTED_BY_PLAY, FrontierKind.PLACE, FrontierKind.EQUIPPED, FrontierKind.VALUE)


class FrontierScore(Protocol):
    def __call__(self, cell: Cell, bot: BotState) -> float:
        """A factor above 0. It is only compared between frontiers of one kind, and 1 has no say."""


def rarity(cell: Cell, bot: BotState) -> float:
    seen = bot.world.seen
    if cell.kind is FrontierKind.POSITION:
        return 1 / (1 + bot.world.positions[cell.name])
    if cell.kind in _COUNTED_BY_PLAY and (played := seen[f"under {cell.name}"]):
        return tuning.PLAY_SINCE.at(played)
    return 1 / math.log2(4 + seen[cell.name]) ** 2 if cell.kind in _COUNTED_BY_VISITS else 1


def rank(cell: Cell, bot: BotState) -> float:
    """A peak's rank is in its own counter's units, so it has no say."""
    power = {
        FrontierKind.DEPTH: tuning.POWER_OF_A_LEVEL,
        FrontierKind.PEAK: 0,
        FrontierKind.EFFECT: tuning.POWER_OF_NEARNESS,
    }.get(cell.kind, 1)
    return float((1 + max(0, cell.rank)) ** power)


def freshness(cell: Cell, bot: BotState) -> float:
    return tuning.RETURNS.at(bot.world.returns[cell.key])


def nearness(cell: Cell, bot: BotState) -> float:
    if cell.kind is FrontierKind.POSITION:
        return tuning.WAY_TO_A_SQUARE.at(cell.length)
    if cell.trace.seed in bot.warm_seeds:
        return tuning.WAY_TO_A_LEVEL.at(cell.length)
    way = tuning.WAY_TO_A_LEVEL if cell.kind is FrontierKind.DEPTH else tuning.WAY_BACK
    return way.at(cell.length) * (tuning.COLD_START if bot.warm_seeds else 1)


def unreached_code(cell: Cell, bot: BotState) -> float:
    if not bot.code or cell.kind not in OF_THE_CODE:
        return 1
    line = int(cell.name.partition(" ")[0])
    pull = bot.code.unreached.pull.get(line, 0) ** tuning.POWER_OF_PULL
    if cell.kind is FrontierKind.EFFECT:
        return float(tuning.ANY_EFFECT + pull)
    return float(1e-9 + pull * tuning.RUNS.at(bot.code.runs[line]))


SCORES: list[FrontierScore] = [rarity, rank, freshness, nearness, unreached_code]


def appeal(cell: Cell, bot: BotState) -> float:
    return math.prod(score(cell, bot) for score in SCORES)
