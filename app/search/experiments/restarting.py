"""Starts a new game in the same process, once something has been gained."""

from playtroupe.model.symptoms import Kind
from playtroupe.perception.language import RESTARTING
from playtroupe.search.archive import Cell, Trace
from playtroupe.search.experiments.experiment import Experiment, Script
from playtroupe.search.player import Move

_OFFERS = "offers a restart"


class Restarting(Experiment):
    """“Play again?” needs none: every game that is lost comes to it."""

    kind, steps = Kind.STALE_AFTER_RESTART, 60

    def follow(self, trace: Trace) -> None:
        if self._is_at_a_new_site and self._offered(RESTARTING):
            self._bot.world.notes.put(_OFFERS, "yes")

    def start(self) -> Cell | None:
        return self._somewhere_rich() if self._bot.world.notes[_OFFERS] else None

    def script(self, trace: Trace) -> Script:
        yield from self._wander_until(lambda: self._offered(RESTARTING))
        yield from (Move(each, "starts a new game") for each in self._offered(RESTARTING))
        if self._view.asks_yes_or_no or any("y/n" in line.text.lower() for line in self._bot.step.said):
            yield Move(self._yes(), "starts a new game")
