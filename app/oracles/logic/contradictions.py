"""The game confirms a value or a gain, and its own status then shows what it did before."""

import re
from functools import lru_cache
from typing import NamedTuple

from playtroupe.model.config import Launch
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.oracles.oracle import Oracle, Step
from playtroupe.oracles.reading import Reading, suspicion
from playtroupe.perception.language import MONEY, SUPPLIES
from playtroupe.perception.lines import Line
from playtroupe.perception.values import NUMBER, Values, number, shown, values_in

# Only the player's own: "The troll's health is now 5" says nothing of the status line.
_SET = re.compile(
    rf"(?:^\W*|\byour )(\w+) (?:is |are |has been |was )?"
    rf"(?:now(?: at| set to)?|(?:set|changed|raised|increased) to) ({NUMBER})",
    re.I,
)
_NOW_OWNED = re.compile(rf"\byou now have ({NUMBER}) (\w+)", re.I)
_GAINED = re.compile(
    rf"\byou (?:have )?(?:f(?:i|ou)nd|gain(?:ed)?|received?|earn(?:ed)?|picked up) ({NUMBER}) (\w+)", re.I
)
# Health has a ceiling, and experience starts again with each level.
_ADDS_UP = re.compile(r"score|points")
_ROUND_OVER = re.compile(r"\b(?:w[io]ns?|los[et]s?|draw|tie|push|bust|round|again|new|reset|over)\b")


class Statement(NamedTuple):
    name: str
    value: float
    is_a_gain: bool


@lru_cache(maxsize=4096)
def statement_in(text: str) -> Statement | None:
    if found := _SET.search(text):
        return Statement(found[1].lower(), number(found[2]), False)
    if found := _NOW_OWNED.search(text):
        return Statement(found[2].lower(), number(found[1]), False)
    if (found := _GAINED.search(text)) and any(
        each.search(found[2].lower()) for each in (MONEY, SUPPLIES, _ADDS_UP)
    ):
        return Statement(found[2].lower(), number(found[1]), True)
    return None


class _Promise(NamedTuple):
    line: Line
    before: float
    after: float
    was_typed: bool
    """The player set it, so it has no reason to go back by itself."""


class Contradictions(Oracle):
    def __init__(self, launch: Launch) -> None:
        self._known: Values = {}
        self._current: set[str] = set()
        """The names that have been shown since the last step that may have changed them."""
        self._promises: dict[str, _Promise] = {}

    def examine(self, step: Step) -> list[Symptom]:
        now, found = step.reading, list[Symptom]()
        if self._promises and not now.only_looks:
            self._promises = self._outlasting(now)
        stated = {line: statement for line in now.fresh if (statement := statement_in(line.text))}
        if stated or self._promises:
            # In a transcript, a status may have been printed before the change. A window may still be counting up.
            lines = now.view.prose if now.view.transcript else [*stated, *now.view.prose]
            for line in [*lines, now.view.question]:
                if line in stated:
                    self._hear(line, stated.pop(line), now)
                elif not statement_in(line.text) and (now.only_looks or not now.seen.surface):
                    found += self._check(line, now)
        self._known |= {name: value for name, value in now.values.items() if name not in self._promises}
        self._current = now.values.keys() | (self._current if self._current and now.only_looks else set())
        return found[:1]

    def _outlasting(self, now: Reading) -> dict[str, _Promise]:
        """A setting outlasts one more move, unless that tells of it or of a round's end."""
        told = " ".join(line.prose.lower() for line in now.fresh if not values_in(line.text))
        quiet = now.view.transcript and not _ROUND_OVER.search(told)
        return {
            name: promise._replace(was_typed=False)
            for name, promise in self._promises.items()
            if quiet and promise.was_typed and name.removesuffix("s") not in told
        }

    def _hear(self, line: Line, statement: Statement, now: Reading) -> None:
        name, value, is_a_gain = statement
        self._promises.pop(name, None)
        # Another sentence about it may tell of a loss.
        told = [each for each in now.fresh if name in each.text.lower() and not values_in(each.text)]
        if name in self._known and not (is_a_gain and (name not in self._current or len(told) > 1)):
            before = self._known[name]
            if (after := value + before * is_a_gain) != before:
                self._promises[name] = _Promise(
                    line, before, after, not is_a_gain and now.typed == shown(value)
                )

    def _check(self, line: Line, now: Reading) -> list[Symptom]:
        found = []
        for name, value in values_in(line.text, not now.view.transcript):
            if name in now.values and (promise := self._promises.pop(name, None)):
                now.tested.add(test := f"{Kind.CONTRADICTION} {name}")
                title = f"The game says “{promise.line.text.strip()}”, and then shows the old {name}."
                words = (f"{name} {shown(each)}" for each in (promise.after, value))
                if value == promise.before:
                    found.append(
                        suspicion(Kind.CONTRADICTION, "status", name, title, next(words), next(words), test)
                    )
        return found
