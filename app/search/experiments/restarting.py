"""Starts a new game in the same process, once something has been gained."""

from playtroupe.model.symptoms import Kind
from playtroupe.perception.language import RESTARTING
from playtroupe.search.experiments.experiment import Experiment, Script
from playtroupe.search.memory.archive import Cell, Trace
from playtroupe.search.player import Proposal

_OFFERS = "offers a restart"


class Restarting(Experiment):
    """“Play again?” needs none: every game that is lost comes to it."""

    kind, steps = Kind.STALE_AFTER_RESTART, 60

    def follow(self, trace: Trace) -> None:
        bot = self._bot
        if not bot.world.habits[_OFFERS] and bot.world.seen[bot.here.place] < 2 and self._offered(RESTARTING):
            bot.world.habits.add(_OFFERS)

    def start(self) -> Cell | None:
        return self._somewhere_rich() if self._bot.world.habits[_OFFERS] else None

    def script(self, trace: Trace) -> Script:
        yield from self._wander_until(lambda: self._offered(RESTARTING))
        yield from (Proposal(each, "starts a new game") for each in self._offered(RESTARTING))
        if (
            any("y/n" in line.text.lower() for line in self._bot.here.fresh)
            or self._bot.here.view.asks_yes_or_no
        ):
            yield Proposal(self._yes(), "starts a new game")
