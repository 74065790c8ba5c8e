"""Gives the experiments their turns, within their share of the play."""

from collections import Counter
from collections.abc import Callable

from playtroupe.model.symptoms import Kind
from playtroupe.search import tuning
from playtroupe.search.experiments.experiment import Experiment, Script
from playtroupe.search.experiments.restarting import Restarting
from playtroupe.search.experiments.saving import Saving
from playtroupe.search.experiments.windows import Looping, Resizing
from playtroupe.search.experiments.winning import Winning
from playtroupe.search.memory.archive import Cell, Trace
from playtroupe.search.state.bot import BotState

EXPERIMENTS: list[type[Experiment]] = [Saving, Restarting, Winning, Resizing, Looping]


class Schedule:
    def __init__(self, bot: BotState, kinds: frozenset[Kind], usual_moves: Callable[[], Script]) -> None:
        self._experiments = [each(bot, usual_moves) for each in EXPERIMENTS if each.kind in kinds]
        self._bot, self._played = bot, 0
        self._spent: Counter[Kind] = Counter()
        self._runs: Counter[Kind] = Counter()
        self._due: Counter[Kind] = Counter()
        self.current: Experiment | None = None

    def follow(self, trace: Trace, learning: bool) -> None:
        self._played += 1
        if self.current:
            self._spent[self.current.kind] += 1
        for each in self._experiments if learning else ():
            each.follow(trace)

    def choose(self) -> Cell | None:
        """For the next episode. The one that has had least goes first, and the others wait for it."""
        self.current = None
        for each in sorted(self._experiments, key=lambda each: self._spent[each.kind]):
            if self._played < self._due[each.kind] or not (cell := each.start()):
                continue
            if self._spent.total() + cell.length + each.steps > tuning.EXPERIMENTS * self._played:
                return None
            self.current = each
            self._spent[each.kind] += self._bot.launch_steps + (
                tuning.STEPS_OF_NEW_PROCESSES if each.keeps_files else tuning.STEPS_OF_A_RETURN
            )
            self._runs[each.kind] += 1
            # The first ones tell most.
            rest = each.steps * max(0, self._runs[each.kind] - tuning.FIRST_EXPERIMENTS)
            self._due[each.kind] = self._played + rest
            return cell
        return None
