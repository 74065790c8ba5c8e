"""A negative, zero or huge amount that is taken and pays, and money or things that fall below zero."""

import re
from typing import NamedTuple

from playtroupe.model.config import Launch
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.oracles.oracle import Oracle, Step
from playtroupe.oracles.reading import Reading, suspicion
from playtroupe.perception.language import ASKS_AMOUNT, MONEY, NOT_UNDERSTOOD, SUPPLIES
from playtroupe.perception.lines import template_of
from playtroupe.perception.values import NUMBER, Values, number, shown
from playtroupe.perception.view import View

ODD_AMOUNTS = (-613, 99991, 0)
"""A change by a multiple of a large prime is no coincidence."""
_AMOUNT = re.compile(r"(?<!\S)-?\d{1,12}(?!\S)")
_MAY_BE_ANY = re.compile(
    r"negative|minus|(?<![\w)])-\d|\b(?:start|begin|initial|deposit)\w*|bring|would you like to have", re.I
)
_MAY_BE_NEGATIVE = re.compile(r"\b(?:net|profit|change|winnings|total|won|debt|balance)\b")
_TAKEN = re.compile(
    r"\b(?:w[io]ns?|los[et]s?|bought|buy|sold|sell|paid|pays?|gain\w*|earn\w*|deposited|withdr[ae]w\w*)\b",
    re.I,
)
_STEPS_TO_PAY, _TIMES_TOO_MUCH = 14, 7


def asks_an_amount(view: View) -> bool:
    asking = view.question.prose or "".join(line.prose for line in view.prose[-1:])
    return view.seen.reads_lines and not view.options and bool(ASKS_AMOUNT.search(asking))


class _Offer(NamedTuple):
    amount: int
    asked: str
    question: str
    values: Values
    until: int


class Amounts(Oracle):
    def __init__(self, launch: Launch) -> None:
        self._known: Values = {}
        self._offer: _Offer | None = None
        self._was_negative = False

    def examine(self, step: Step) -> list[Symptom]:
        now = step.reading
        self._note_offer(now, step.number)
        if found := self._below_zero(now):
            self._offer = None
        elif self._offer:
            found = self._outcome(self._offer, now, step.number)
        self._known |= now.values
        return [found] if found else []

    def _note_offer(self, now: Reading, step: int) -> None:
        if not (typed := _AMOUNT.search(now.typed)):
            return
        amount, alone = int(typed[0]), typed[0] == now.typed
        question = now.before.question
        asked = question.text if question.prose else "".join(line.text for line in now.before.prose[-1:])
        if not (asks_an_amount(now.before) if alone else ASKS_AMOUNT.match(now.typed)):
            return
        owned = [value for name, value in self._known.items() if MONEY.search(name) or name == "balance"]
        huge = bool(owned) and min(owned) >= 0 and amount > _TIMES_TOO_MUCH * max(1, *owned)
        self._was_negative |= amount < 0
        self._offer = None
        if amount in ODD_AMOUNTS and (amount <= 0 or huge) and not _MAY_BE_ANY.search(asked):
            where = template_of(asked)[-60:] if alone else now.typed.split()[0].lower()
            again = now.before.question_id if alone else ""
            self._offer = _Offer(amount, where, again, dict(self._known), step + _STEPS_TO_PAY)
            now.tested.add(f"{Kind.NEGATIVE_ACCEPTED} {where}")

    def _payment(self, offer: _Offer, now: Reading, first: bool) -> str:
        changes = {
            name: value - offer.values[name] for name, value in now.values.items() if name in offer.values
        }
        if not offer.amount:
            # Nothing was bought, and yet there is more of what the question names.
            paid = any(change < 0 for change in changes.values())
            named = first and not paid and re.search(r"(?i)\bbuy\b", offer.asked)
            changes = {
                name: change for name, change in changes.items() if named and name in offer.asked.lower()
            }
        for name, change in changes.items():
            if change > 0 if not offer.amount else change and not change % offer.amount:
                return f"{name} goes from {shown(offer.values[name])} to {shown(now.values[name])}"
        for line in now.fresh if offer.amount < 0 else ():
            amounts = [each for each in map(number, re.findall(NUMBER, line.text)) if each]
            if (
                _TAKEN.search(line.text)
                and not line.refuses
                and any(not each % offer.amount for each in amounts)
            ):
                return f"“{line.text.strip()}”"
        return ""

    def _outcome(self, offer: _Offer, now: Reading, step: int) -> Symptom | None:
        payment = self._payment(offer, now, first=step + _STEPS_TO_PAY == offer.until)
        refused = any(NOT_UNDERSTOOD.search(line.text) for line in now.fresh[:1])
        if payment or refused or step >= offer.until or now.view.question_id == offer.question:
            self._offer = None
        if not payment:
            return None
        size = (
            "A negative amount"
            if offer.amount < 0
            else "More than the player has"
            if offer.amount
            else "Zero"
        )
        title = f"{size} is taken at “{offer.asked}”, and pays."
        test = f"{Kind.NEGATIVE_ACCEPTED} {offer.asked}"
        return suspicion(
            Kind.NEGATIVE_ACCEPTED, "amount", offer.asked, title, f"{offer.amount} is refused", payment, test
        )

    def _below_zero(self, now: Reading) -> Symptom | None:
        """After a negative amount it is only that one's effect."""
        for name, value in () if self._was_negative else now.values.items():
            # A game may start in debt, so a count that is new has to answer an amount.
            fell = self._known[name] >= 0 if name in self._known else now.typed.isdecimal()
            if (MONEY.search(name) or SUPPLIES.search(name)) and not _MAY_BE_NEGATIVE.search(name):
                now.tested.add(test := f"{Kind.NEGATIVE_ACCEPTED} {name}")
                if value < 0 and fell:
                    change = f"{name} {shown(value)}"
                    title = f"The player's {name} can fall below zero."
                    return suspicion(
                        Kind.NEGATIVE_ACCEPTED, "below zero", name, title, "0 at least", change, test
                    )
        return None
