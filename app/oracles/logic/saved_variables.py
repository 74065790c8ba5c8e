"""A field that a new process loses, while later changes to the same object come back. It needs no save command."""

import re
from collections.abc import Mapping

from playtroupe.model.actions import Relaunch
from playtroupe.model.config import Launch
from playtroupe.model.expressions import Value
from playtroupe.model.symptoms import SUSPECTED, Kind, Symptom
from playtroupe.oracles.oracle import Oracle, Step
from playtroupe.oracles.reading import suspicion
from playtroupe.perception.language import MEASURES_TIME

_NAME = "saved variables"
IDENTITY = SUSPECTED + _NAME
_STEPS_TO_LOAD, _LEAST_RESTORED = 14, 2


def _owner(name: str) -> str:
    return name.rpartition(".")[0]


def _is_saved_with(name: str, other: str) -> bool:
    """Prices and stock belong in any save, whichever object holds them."""
    words = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name.rpartition(".")[2])
    return _owner(name) == _owner(other) or bool(re.search(r"(?i)\b(?:price|cost|stock)s?\b", words))


class SavedVariables(Oracle):
    def __init__(self, launch: Launch) -> None:
        self._first: dict[str, Value] = {}
        self._latest: dict[str, Value] = {}
        self._changed_at: dict[str, int] = {}
        self._passing: set[str] = set()
        """They have gone back to their first value in play, as a bet or a cursor does."""
        self._steps_left: int | None = None

    def examine(self, step: Step) -> list[Symptom]:
        if isinstance(step.action, Relaunch):
            self._steps_left = _STEPS_TO_LOAD * (self._steps_left is None and not step.action.cut)
        if not (signals := step.seen.signals):
            return []
        if self._steps_left is None:
            self._follow(signals.variables, signals.changed, step.number)
        elif self._steps_left:
            self._steps_left -= 1
            return self._compare(signals.variables, step)
        return []

    def _follow(self, variables: Mapping[str, Value], changed: tuple[str, ...], number: int) -> None:
        for name in changed:
            value = variables[name]
            if "." in name and not isinstance(value, bool | str) and value != self._latest.get(name):
                if name in self._latest and value == self._first[name]:
                    self._passing.add(name)
                self._first.setdefault(name, value)
                self._latest[name], self._changed_at[name] = value, number

    def _compare(self, now: Mapping[str, Value], step: Step) -> list[Symptom]:
        first, saved, at = self._first, self._latest, self._changed_at
        changed = sorted(name for name in saved if saved[name] != first[name] and name in now)
        restored = [name for name in changed if now[name] == saved[name]]
        for name in changed:
            # Those changed no earlier, so the save was written after this one changed.
            later = [each for each in restored if _is_saved_with(name, each) and at[each] >= at[name]]
            siblings = sum(_is_saved_with(name, each) for each in restored)
            if not later or siblings < _LEAST_RESTORED:
                continue
            self._steps_left = 0
            step.reading.tested.add(test := f"{Kind.SAVE_MISMATCH} {name}")
            is_timed = MEASURES_TIME.search(name.rpartition(".")[2].replace("_", " "))
            if now[name] == first[name] and name not in self._passing and not is_timed:
                title = f"A new process restores {later[0]}, and loses {name}."
                words = f"{name} {saved[name]}", f"{name} {now[name]}"
                return [suspicion(Kind.SAVE_MISMATCH, _NAME, "loading", title, *words, test)]
        return []
