"""Variables that a new process loses, though others come back or the game promised to save."""

import re
from collections.abc import Mapping

from playtroupe.model.actions import Relaunch
from playtroupe.model.code.signals import Signals
from playtroupe.model.config import Launch
from playtroupe.model.expressions import Value
from playtroupe.model.symptoms import SUSPECTED, Kind, Symptom
from playtroupe.oracles.oracle import Oracle, Step
from playtroupe.oracles.reading import suspicion
from playtroupe.perception.language import MEASURES_TIME, MONEY, PROMISES_A_SAVE, SUPPLIES

_NAME = "saved variables"
IDENTITY = SUSPECTED + _NAME
WAYS_TO_LOAD = ("load", "restore")
_STEPS_TO_LOAD, _LEAST_RESTORED = 14, 2
_IN_ANY_SAVE = re.compile(r"\b(?:(?:price|cost|stock)s?|day)\b")
_EARNED = re.compile(rf"\b(?:score|inventory|xp|level)\b|{MONEY.pattern}|{SUPPLIES.pattern}")


def _owner(name: str) -> str:
    return name.rpartition(".")[0]


def _words(name: str) -> str:
    return re.sub(r"[_.]", " ", name)


def _is_saved_with(name: str, other: str) -> bool:
    """Prices, stock and the calendar belong in any save, whichever object holds them."""
    return _owner(name) == _owner(other) or bool(_IN_ANY_SAVE.search(_words(name.rpartition(".")[2])))


class SavedVariables(Oracle):
    def __init__(self, launch: Launch) -> None:
        self._first: dict[str, Value] = {}
        self._latest: dict[str, Value] = {}
        self._changed_at: dict[str, int] = {}
        self._passing: set[str] = set()
        """They have gone back to their first value in play, as a bet or a cursor does."""
        self._steps_left: int | None = None
        self._promise = ""
        """What the game said of saving as the player left it."""
        self._plays_at = ""
        self._typed_since: set[str] = set()

    def examine(self, step: Step) -> list[Symptom]:
        if isinstance(step.action, Relaunch):
            is_first = self._steps_left is None and not step.action.cut
            self._steps_left = _STEPS_TO_LOAD if is_first else 0
        if self._steps_left is None and (promise := PROMISES_A_SAVE.search(step.seen.printed)):
            self._promise = promise[0]
        elif self._steps_left is None and not step.seen.over:
            self._promise, self._plays_at = "", step.seen.signals.waits_at if step.seen.signals else ""
        if not (signals := step.seen.signals):
            return []
        if self._steps_left is None:
            self._follow(signals.variables, signals.changed, step.number)
        elif self._steps_left:
            self._steps_left -= 1
            return self._compare(signals, step) or self._lost_all(signals, step)
        return []

    def _follow(self, variables: Mapping[str, Value], changed: tuple[str, ...], number: int) -> None:
        for name in changed:
            value = variables[name]
            if "." in name and not isinstance(value, bool | str) and value != self._latest.get(name):
                if name in self._latest and value == self._first[name]:
                    self._passing.add(name)
                self._first.setdefault(name, value)
                self._latest[name], self._changed_at[name] = value, number

    def _compare(self, signals: Signals, step: Step) -> list[Symptom]:
        first, saved, now, at = self._first, self._latest, signals.variables, self._changed_at
        changed = sorted(name for name in saved if saved[name] != first[name] and name in now)
        restored = [name for name in changed if now[name] == saved[name]]
        for name in changed:
            # Working space is not saved, and its neighbours may match by chance.
            if signals.has_scratch and not _EARNED.search(_words(name.rpartition(".")[2])):
                continue
            # Those changed no earlier, so the save was written after this one changed.
            later = [each for each in restored if _is_saved_with(name, each) and at[each] >= at[name]]
            siblings = sum(_is_saved_with(name, each) for each in restored)
            if not later or siblings < _LEAST_RESTORED:
                continue
            self._steps_left = 0
            step.reading.tested.add(test := f"{Kind.SAVE_MISMATCH} {name}")
            is_timed = MEASURES_TIME.search(_words(name.rpartition(".")[2]))
            if now[name] == first[name] and name not in self._passing and not is_timed:
                title = f"A new process restores {later[0]}, and loses {name}."
                words = f"{name} {saved[name]}", f"{name} {now[name]}"
                return [suspicion(Kind.SAVE_MISMATCH, _NAME, "loading", title, *words, test)]
        return []

    def _lost_all(self, signals: Signals, step: Step) -> list[Symptom]:
        """The new process waits for a move, and no word for loading has brought anything back."""
        self._typed_since.add(step.reading.typed)
        in_play = self._plays_at and signals.waits_at == self._plays_at
        if not (self._promise and in_play and self._typed_since >= set(WAYS_TO_LOAD)):
            return []
        first, saved, now = self._first, self._latest, signals.variables
        changed = sorted(name for name in saved if saved[name] != first[name] and name in now)
        if not (earned := [name for name in changed if _EARNED.search(_words(name))]):
            return []
        self._steps_left, name = 0, earned[0]
        step.reading.tested.add(test := f"{Kind.SAVE_MISMATCH} {name}")
        if any(now[each] != first[each] for each in earned):
            return []
        title = f"The game says “{self._promise}”, and a new process starts from the beginning."
        words = f"{name} {saved[name]}", f"{name} {now[name]}"
        return [suspicion(Kind.SAVE_MISMATCH, _NAME, "loading", title, *words, test)]
