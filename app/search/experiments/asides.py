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
from playtroupe.search.bot import Bot
from playtroupe.search.player import Move
from playtroupe.search.sources.source import Source
from playtroupe.search.steps.step import Step

_AMOUNT = re.compile(r"(?<= )\d+\b")


class Asides(Source):
    name = "experiments"

    def __init__(self, bot: Bot, kinds: frozenset[Kind]) -> None:
        super().__init__(bot)
        self._kinds = kinds
        self._shows_status: dict[str, str] = {}
        """By question: the label or the word that has shown numbers there."""
        self._wants_a_look = 0

    def learn(self, before: Step, move: Move | None, step: Step, gain: float) -> None:
        if not (step.view.transcript and step.action):
            return
        if gain and step.typed and before.view.question_id not in self._shows_status:
            meaning = meaning_of(step.action, before.view)
            if LOOKING.fullmatch(meaning) and values_on(step.view):
                self._shows_status[before.view.question_id] = meaning
        stated = step.said if Kind.CONTRADICTION in self._kinds and self._shows_status else ()
        if any(self._is_due(line.template) for line in stated if statement_in(line.text)):
            self._wants_a_look = 1

    def _is_due(self, name: str) -> bool:
        """The first few times, and then ever more seldom."""
        count = self._bot.world.counts.add(f"aside {name}")
        return count <= tuning.TRIES or not count & (count - 1)

    def _odd_amount(self, step: Step) -> Text | None:
        if asks_an_amount(step.view):
            name, form = step.view.question_id, "0"
        elif step.had_effect and ASKS_AMOUNT.match(step.typed) and _AMOUNT.search(step.typed):
            name, form = step.typed.split()[0], step.typed
        else:
            return None
        count = self._bot.world.counts[f"odd amounts {name}"]
        if self._bot.chance.random() > tuning.FAVOUR / (tuning.TRIES + count) ** 2:
            return None
        self._bot.world.counts.add(f"odd amounts {name}")
        return Text(re.sub(r"\d+", str(ODD_AMOUNTS[count % len(ODD_AMOUNTS)]), form, count=1))

    def owes(self, step: Step) -> list[Move] | None:
        view = step.view
        if self._wants_a_look and (meaning := self._shows_status.get(view.question_id)):
            self._wants_a_look = 0
            inputs: tuple[Action, ...] = choices(view).get(meaning) or (Text(meaning),)
            return [Move(each, "checks that the status agrees") for each in inputs]
        self._wants_a_look = max(0, self._wants_a_look - 1)
        if (
            Kind.NEGATIVE_ACCEPTED in self._kinds
            and view.seen.reads_lines
            and (amount := self._odd_amount(step))
        ):
            self._wants_a_look = tuning.IDLE_STEPS
            return [Move(amount, "tries an amount that should be refused")]
        return None
