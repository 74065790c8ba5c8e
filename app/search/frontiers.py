"""Which cell of the archive to set out from, and which to hand to other players."""

import re
from dataclasses import replace

from playtroupe.model.game import Setup
from playtroupe.model.replay import BEST_SCORE, Goal, Replay
from playtroupe.search import features, tuning
from playtroupe.search.archive import Cell
from playtroupe.search.bot import Bot
from playtroupe.search.world import World


class Frontiers:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self.warm_seeds: set[int] = set()
        """Those that have snapshots."""
        self.launch_cost = float(tuning.LAUNCH)

    def cost_of_return(self, seed: int, length: int) -> float:
        """With a snapshot on the way, little of the route is left to play."""
        if seed in self.warm_seeds:
            return float(tuning.SNAPSHOT + length**0.5)
        return self.launch_cost + length * tuning.BURST_STEP

    def _appeal(self, cell: Cell) -> float:
        """Rare features come first, and those that few episodes have set out from."""
        world, code = self._bot.world, self._bot.code
        appeal: float = 1 / (1 + world.counts[f"returns to {cell.end}"])
        appeal /= self.cost_of_return(cell.trace.seed, cell.length) ** 0.5
        if cell.rank < 0:
            appeal *= tuning.MINOR
        if code and cell.kind in (features.BRANCH, features.NEAR):
            appeal *= tuning.SLIGHT + code.pull(int(cell.name.partition(" ")[0]))
        if cell.kind in (features.PROGRESS, features.SCORE):
            return float(appeal * (1 + max(0, cell.rank)) ** 2)
        return float(appeal / (1 + world.seen[f"{cell.kind} {cell.name}"]) ** 0.25)

    def _is_spent(self, cell: Cell) -> bool:
        if cell.kind == features.BUTTON:
            return features.was_pressed(cell.name, self._bot.world)
        code = self._bot.code
        return bool(code and cell.kind == features.BRANCH and code.is_exhausted(int(cell.name)))

    def pick(self, kind: str) -> Cell | None:
        archive = self._bot.world.archive
        while cell := archive.pick(kind, self._bot.chance, self._appeal):
            if not self._is_spent(cell):
                self._bot.world.counts.add(f"returns to {cell.end}")
                return cell
            archive.drop(cell)
        return None


def furthest_first(world: World) -> list[Cell]:
    kinds = (features.PROGRESS, features.PLACE)
    cells = [cell for kind in kinds for cell in world.archive.of(kind) if cell.length]
    return sorted(cells, key=lambda cell: (-cell.rank, cell.length))


def unshared(world: World, setup: Setup) -> Replay | None:
    """The furthest place that has not been handed out yet."""
    for cell in furthest_first(world):
        if not world.counts.add(f"shared {cell.name} {cell.rank}"):
            return cell.replay(setup)
    return None


def best_score(world: World, setup: Setup) -> Replay | None:
    if not (best := next(iter(world.archive.of(BEST_SCORE)), None)):
        return None
    words = world.notes[f"{BEST_SCORE} {best.rank}"].split()
    pattern = r"(?<![\d,])" + r"\s+".join(map(re.escape, words)) + r"(?!,?\d)"
    return replace(best.replay(setup), expects=Goal(BEST_SCORE, pattern, at_end=True))
