"""Inputs that the config names."""

from playtroupe.model.actions import Action
from playtroupe.search import tuning
from playtroupe.search.player import Proposal
from playtroupe.search.state.bot import BotState
from playtroupe.search.tactics.tactic import Tactic


class AllowedInputs(Tactic):
    """Where the config lists all that may be pressed."""

    name = "allowed inputs"

    def __init__(self, bot: BotState, only: tuple[Action, ...] | None) -> None:
        self._bot, self._only = bot, only

    def propose(self) -> list[Proposal] | None:
        bot, view = self._bot, self._bot.here.view
        if not self._only:
            return None if self._only is None else []
        if bot.chance.random() >= tuning.ALLOWED_INPUT_CHANCE and not view.seen.reads_lines:
            return None
        hinted = {offer.key for line in view.prose for offer in line.key_hints}
        candidates = [
            (
                tuning.HINTED_KEY if str(action) in hinted else 1.0,
                Proposal(action, "tries an allowed input", str(action)),
            )
            for action in self._only
        ]
        return [bot.pick(candidates)]


class ExtraInputs(Tactic):
    name = "extra inputs"

    def __init__(self, bot: BotState, inputs: tuple[Action, ...]) -> None:
        self._bot, self._inputs = bot, inputs

    def propose(self) -> list[Proposal] | None:
        if not self._inputs or self._bot.chance.random() >= tuning.EXTRA_INPUT_CHANCE:
            return None
        reason = "tries an input from the config"
        return [self._bot.pick([(1.0, Proposal(action, reason, str(action))) for action in self._inputs])]
