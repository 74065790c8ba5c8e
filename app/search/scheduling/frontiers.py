"""Places that the bots have reached, as replays for other players to go on from."""

import re
from dataclasses import replace

from playtroupe.model.game import Setup
from playtroupe.model.replay import BEST_SCORE, Goal, Replay
from playtroupe.search.memory.archive import Cell, FrontierKind
from playtroupe.search.memory.world import World


def _furthest_first(world: World) -> list[Cell]:
    def status(cell: Cell) -> tuple[bool, int, int, int]:
        nearest = world.archive.get(FrontierKind.PLACE, cell.name)
        return cell.kind is FrontierKind.DEPTH, cell.rank, nearest.length if nearest else 0, -cell.length

    cells = [
        cell
        for kind in (FrontierKind.DEPTH, FrontierKind.EQUIPPED, FrontierKind.PLACE)
        for cell in world.archive.of(kind)
    ]
    return sorted((cell for cell in cells if not cell.trace.stale), key=status, reverse=True)


def _replay(cell: Cell, setup: Setup) -> Replay:
    return Replay(replace(setup, seed=cell.trace.seed), tuple(cell.trace.actions[: cell.length]))


def furthest(world: World, setup: Setup) -> Replay | None:
    return next((_replay(cell, setup) for cell in _furthest_first(world)), None)


def unshared(world: World, setup: Setup) -> Replay | None:
    """The furthest place that has not been handed out yet."""
    for cell in _furthest_first(world):
        if not world.returns.add(f"shared {cell.name} {cell.rank}"):
            return _replay(cell, setup)
    return None


def best_score(world: World, setup: Setup) -> Replay | None:
    cells = (cell for cell in world.archive.of(FrontierKind.BEST) if not cell.trace.stale)
    if not (best := max(cells, key=lambda cell: cell.rank, default=None)):
        return None
    pattern = r"(?<![\d,])" + r"\s+".join(map(re.escape, best.name.split())) + r"(?!,?\d)"
    return replace(_replay(best, setup), expects=Goal(BEST_SCORE, pattern, at_end=True))
