"""Gives the experiments their turns, within their share of the play."""

from collections import Counter
from collections.abc import Callable, Iterator

from playtroupe.model.game import Setup
from playtroupe.model.results.yields import EXPERIMENT, Yields
from playtroupe.model.symptoms import Kind
from playtroupe.search import tuning
from playtroupe.search.archive import Cell, Trace
from playtroupe.search.batches import Sighting
from playtroupe.search.bot import Bot
from playtroupe.search.experiments.experiment import Experiment
from playtroupe.search.experiments.restarting import Restarting
from playtroupe.search.experiments.saving import Saving
from playtroupe.search.experiments.windows import Looping, Resizing
from playtroupe.search.experiments.winning import Winning
from playtroupe.search.player import Move

EXPERIMENTS: list[type[Experiment]] = [Saving, Restarting, Winning, Resizing, Looping]


class Schedule:
    def __init__(self, bot: Bot, kinds: frozenset[Kind], usual_moves: Callable[[], Iterator[Move]]) -> None:
        self._experiments = [each(bot, usual_moves) for each in EXPERIMENTS if each.kind in kinds]
        self._played = 0
        self._spent: Counter[Kind] = Counter()
        self._runs: Counter[Kind] = Counter()
        self._due: Counter[Kind] = Counter()
        self.current: Experiment | None = None

    @property
    def keeps_files(self) -> bool:
        return bool(self.current and self.current.keeps_files)

    def follow(self, trace: Trace, learning: bool) -> None:
        self._played += 1
        if self.current:
            self._spent[self.current.kind] += 1
        for each in self._experiments if learning else ():
            each.follow(trace)

    def choose(self, launch_cost: float) -> Cell | None:
        """For the next episode. The one that has had least goes first, and the others wait for it."""
        for each in sorted(self._experiments, key=lambda each: self._spent[each.kind]):
            if self._played < self._due[each.kind]:
                continue
            left = tuning.EXPERIMENTS * self._played - self._spent.total() - each.steps
            if left < 0 and self._runs[each.kind]:
                return None
            if not (cell := each.start()):
                continue
            if left < cell.length:
                return None
            self.current = each
            self._spent[each.kind] += int(launch_cost) if each.keeps_files else tuning.PATIENCE
            self._runs[each.kind] += 1
            # The first ones tell most, so the rests between the later ones grow.
            self._due[each.kind] = (
                self._played + each.steps * max(0, self._runs[each.kind] - tuning.TOURNAMENT) ** 2
            )
            return cell
        return None

    def move_counts_to(self, yields: Yields) -> None:
        for each in self._experiments:
            if each.completed:
                yields.count(f"{EXPERIMENT}{each.kind}", 0, each.completed)
                each.completed = 0

    def sightings(self, setup: Setup) -> list[Sighting]:
        return [sighting for each in self._experiments for sighting in each.sightings(setup)]
