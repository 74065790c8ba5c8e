"""Moves that are barred, or can be done a second time, once a new process has loaded a save."""

from typing import NamedTuple

from playtroupe.model.actions import Action, Relaunch
from playtroupe.model.config import Launch
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.oracles.logic.saves import Saves
from playtroupe.oracles.oracle import Step
from playtroupe.oracles.reading import Reading, suspicion
from playtroupe.perception.language import NEEDS_SOMETHING
from playtroupe.perception.lines import Line

MOST_MOVES = 10


class _Move(NamedTuple):
    action: Action | None
    reply: Line | None


def _move(now: Reading) -> _Move:
    return _Move(now.action, next((line for line in now.fresh if not (line.readings or line.options)), None))


class FurtherPlay(Saves):
    """It adds to `Saves`. A load brings other luck, so any other difference only ends the comparison."""

    def __init__(self, launch: Launch) -> None:
        super().__init__(launch)
        self._since_the_save: list[_Move] | None = None
        self._expected: list[_Move] = []
        self._is_comparing = False

    def examine(self, step: Step) -> list[Symptom]:
        now, was_saved, was_loaded = step.reading, self._is_saved, self._is_loaded and self._confirmed
        found = super().examine(step)
        if isinstance(now.action, Relaunch):
            self._expected = [] if now.action.cut else self._since_the_save or []
            self._since_the_save, self._is_comparing = None, False
        elif self._is_saved or self._is_loaded:
            self._since_the_save, self._is_comparing = None, False
        elif self._plays_on:
            moves = [] if was_saved else self._since_the_save
            self._since_the_save = None if moves is None else [*moves, _move(now)][:MOST_MOVES]
            self._is_comparing |= was_loaded
            if self._is_comparing and self._expected:
                return self._compare_move(self._expected.pop(0), now)
        return found

    def _compare_move(self, expected: _Move, now: Reading) -> list[Symptom]:
        before, after = expected.reply, _move(now).reply
        test = f"{Kind.SAVE_MISMATCH} {now.meaning}"
        if expected.action == now.action and (before and before.template) == (after and after.template):
            now.tested.add(test)
            return []
        self._expected = []
        if expected.action != now.action or not (before and after):
            return []
        barred = after.refuses and not before.refuses and NEEDS_SOMETHING.search(after.text)
        undone = "already" in before.text.lower() and not after.refuses
        if not (barred or undone):
            return []
        title = f"“{now.meaning}” has another outcome once a new process has loaded the save."
        was, now_is = (f"“{each.text.strip()}”" for each in (before, after))
        return [suspicion(Kind.SAVE_MISMATCH, "further play", "loading", title, was, now_is, test)]
