"""Experiments of a step or two, made in the course of play: odd amounts, and a look at the status."""

import re

from playtroupe.model.actions import Action, Text
from playtroupe.model.symptoms import Kind
from playtroupe.oracles.logic.amounts import ODD_AMOUNTS, asks_an_amount
from playtroupe.oracles.logic.contradictions import statement_in
from playtroupe.perception.choices import choices, meaning_of
from playtroupe.perception.language import ASKS_AMOUNT, LOOKING
from playtroupe.perception.values import values_on
from playtroupe.search import tuning
from playtroupe.search.player import Proposal
from playtroupe.search.state.bot import BotState
from playtroupe.search.tactics.tactic import Tactic

_AMOUNT = re.compile(r"(?<= )\d+\b")


class Asides(Tactic):
    name = "experiments"

    def __init__(self, bot: BotState, kinds: frozenset[Kind]) -> None:
        self._bot, self._kinds = bot, kinds
        self._shows_status: dict[str, str] = {}
        """By question: the label or the word that has shown numbers there."""
        self._wants_a_look = 0

    def begin(self) -> None:
        self._wants_a_look = 0

    def learn(self, proposal: Proposal | None) -> None:
        here = self._bot.here
        if here.view.transcript and here.typed and here.before.question_id not in self._shows_status:
            meaning = meaning_of(here.action, here.before)
            if LOOKING.fullmatch(meaning) and values_on(here.view):
                self._shows_status[here.before.question_id] = meaning
        if Kind.CONTRADICTION in self._kinds and self._shows_status:
            stated = (line.template for line in here.fresh if statement_in(line.text))
            self._wants_a_look = 1 if any(map(self._is_due, stated)) else self._wants_a_look

    def _is_due(self, name: str) -> bool:
        """The first few times, and then ever more seldom."""
        count = self._bot.world.tries.add(f"aside {name}")
        return count < tuning.FIRST_ASIDES or not count & (count - 1)

    def _odd_amount(self) -> Text | None:
        here, tries = self._bot.here, self._bot.world.tries
        if asks_an_amount(here.view):
            name, form = here.view.question_id, "0"
        elif not here.no_effect and ASKS_AMOUNT.match(here.typed) and _AMOUNT.search(here.typed):
            name, form = here.typed.split()[0], here.typed
        else:
            return None
        if self._bot.chance.random() > tuning.ODD_AMOUNT.at(count := tries[f"odd amounts {name}"]):
            return None
        tries.add(f"odd amounts {name}")
        return Text(re.sub(r"\d+", str(ODD_AMOUNTS[count % len(ODD_AMOUNTS)]), form, count=1))

    def propose(self) -> list[Proposal] | None:
        view = self._bot.here.view
        if self._wants_a_look and (meaning := self._shows_status.get(view.question_id)):
            self._wants_a_look = 0
            inputs: tuple[Action, ...] = choices(view).get(meaning) or (Text(meaning),)
            return [Proposal(each, "checks that the status agrees") for each in inputs]
        self._wants_a_look = max(0, self._wants_a_look - 1)
        if Kind.NEGATIVE_ACCEPTED in self._kinds and view.seen.reads_lines and (amount := self._odd_amount()):
            self._wants_a_look = tuning.STEPS_TO_FIND_THE_STATUS
            return [Proposal(amount, "tries an amount that should be refused")]
        return None
