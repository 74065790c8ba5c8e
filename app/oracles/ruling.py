"""An oracle's answer about one known symptom at one step. Only `HELD` is evidence of a fix."""

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple

from playtroupe.model.expressions import Value
from playtroupe.model.symptoms import Symptom


class Answer(Enum):
    HELD = "held"
    BROKEN = "broken"
    NOT_CHECKED = "not checked"


class Ruling(NamedTuple):
    answer: Answer
    why: str = ""
    """Why it was not checked, as a sentence."""
    symptom: Symptom | None = None
    """A broken one, as it shows now."""
    values: Mapping[str, Value] = {}
    """The latest known value of each name that a rule reads."""

    def shows_again(self, expected: Symptom) -> Symptom | None:
        """The symptom, if it is as certain and as plain to see as it was."""
        seen = self.symptom
        if seen and expected.rule_name:
            return seen if seen.same_failure(expected) else None
        if seen and seen.is_suspicion == expected.is_suspicion and seen.swallowed <= expected.swallowed:
            return seen
        return None


HELD = Ruling(Answer.HELD)


def broken(symptom: Symptom) -> Ruling:
    return Ruling(Answer.BROKEN, symptom=symptom)


def not_checked(why: str) -> Ruling:
    return Ruling(Answer.NOT_CHECKED, why)
