"""Starts a new game in the same process, once something has been gained."""

from playtroupe.model.symptoms import Kind
from playtroupe.perception.language import RESTARTING
from playtroupe.search.archive import Cell, Trace
from playtroupe.search.experiments.experiment import BotsGame, Experiment

_OFFERS = "offers a restart"


class Restarting(Experiment):
    """“Play again?” needs none: every game that is lost comes to it."""

    kind, steps, reason = Kind.STALE_AFTER_RESTART, 60, "starts a new game"

    def follow(self, trace: Trace) -> None:
        if self._is_at_a_new_site and self._offers(RESTARTING):
            self._bot.world.notes.put(_OFFERS, "yes")

    def start(self) -> Cell | None:
        return self._somewhere_rich() if self._bot.world.notes[_OFFERS] else None

    def script(self, game: BotsGame, trace: Trace) -> None:
        game.play(self._wander_until(lambda: self._offers(RESTARTING)))
        game.choose(RESTARTING.pattern)
        if self._view.asks_yes_or_no or game.says("(?i)y/n"):
            game.act("y")
