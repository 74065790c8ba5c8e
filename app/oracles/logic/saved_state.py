"""Compares the state that a game was left in with the one that a new process comes up with.

It needs no word for saving or loading, so it also tests a game that saves by itself. That a load has happened shows in
the values that have come back. One that belongs with them, and is at its first value, has been lost.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from playtroupe.model.actions import Relaunch
from playtroupe.model.config import Launch
from playtroupe.model.expressions import Value
from playtroupe.model.observation import flat_state
from playtroupe.model.symptoms import SUSPECTED, Kind, Symptom
from playtroupe.oracles.oracle import Oracle, Step
from playtroupe.oracles.reading import suspicion
from playtroupe.perception.language import MEASURES_TIME, MONEY, PROMISES_A_SAVE, RECORDS, RESTORING, SUPPLIES
from playtroupe.perception.values import shown

_NAME = "saved variables"
IDENTITY = SUSPECTED + _NAME
WAYS_TO_LOAD = ("load", "restore")
_STEPS_TO_LOAD, _LEAST_RESTORED = 14, 2
_SCREEN, _PLAN, _VARIABLES = "the screen", "the plan", "variables"
_EARNED = re.compile(rf"\b(?:score|inventory|xp|level)\b|{MONEY.pattern}|{SUPPLIES.pattern}")


class _Name(NamedTuple):
    source: str
    path: str

    @property
    def words(self) -> str:
        """Of its last part."""
        return self.path.removesuffix(".length").rpartition(".")[2].replace("_", " ")


class _Record(NamedTuple):
    """Of one number, in the first process."""

    first: float
    latest: float
    seen_at: int
    changed_between: tuple[int, int] = (0, 0)
    """The steps that its latest change lies between. A screen does not show it at each."""
    is_passing: bool = False
    """It has gone back to its first value in play, as a bet or a cursor does."""
    changes: int = 0

    def after(self, value: float, earliest: int, step: int) -> "_Record":
        if value == self.latest:
            return self._replace(seen_at=step)
        is_passing = self.is_passing or value == self.first
        return _Record(self.first, value, step, (earliest, step), is_passing, self.changes + 1)


def _numbers(source: str, values: Mapping[str, Value]) -> Iterator[tuple[_Name, float]]:
    for path, value in values.items():
        if not isinstance(value, bool | str):
            yield _Name(source, path), value


def _numbers_in(step: Step, only_changes: bool) -> Iterator[tuple[_Name, float]]:
    yield from _numbers(_SCREEN, step.reading.values)
    if signals := step.seen.signals:
        names = signals.changed if only_changes else signals.variables
        yield from _numbers(_VARIABLES, {name: signals.variables[name] for name in names})
        if signals.state:
            yield from _numbers(_PLAN, flat_state(signals.state.values))


def _is_on_show(name: _Name, value: float, text: str) -> bool:
    """As `day` is in “Day 3”."""
    label, number = re.escape(name.words), re.escape(shown(value))
    return bool(re.search(rf"(?i)\b{label}\W{{1,4}}{number}\b|\b{number} {label}\b", text))


class SavedState(Oracle):
    def __init__(self, launch: Launch) -> None:
        self._records: dict[_Name, _Record] = {}
        self._steps_left: int | None = None
        self._judged: set[str] = set()
        self._promise = ""
        """What the game said of saving as the player left it."""
        self._plays_at = ""
        self._typed_since: set[str] = set()
        self._anew: dict[_Name, tuple[float, int]] = {}
        self._has_asked = False

    def examine(self, step: Step) -> list[Symptom]:
        if isinstance(step.action, Relaunch):
            is_first = self._steps_left is None and not step.action.cut
            self._steps_left = _STEPS_TO_LOAD if is_first else 0
        if self._steps_left is None:
            self._follow(step)
        elif self._steps_left:
            self._steps_left -= 1
            now = {name: value for name, value in _numbers_in(step, False) if self._has_changed(name)}
            self._count_changes(now, step)
            return self._compare(now, step) or self._lost_all(now, step)
        return []

    def _count_changes(self, now: Mapping[_Name, float], step: Step) -> None:
        """Those that play has made in the new process. Its start and a request to load are no play."""
        is_play = not (isinstance(step.action, Relaunch) or RESTORING.search(step.reading.meaning))
        self._has_asked |= not is_play and not isinstance(step.action, Relaunch)
        for name, value in now.items():
            latest, changes = self._anew.get(name, (self._records[name].first, 0))
            if value != latest:
                self._anew[name] = value, changes + 1 if is_play and not self._has_asked else changes

    def _was_restored(self, name: _Name, value: float) -> bool:
        """Playing again gives the same values too, and takes as many changes as it did before."""
        record = self._records[name]
        return value == record.latest and self._anew[name][1] < record.changes

    def _has_changed(self, name: _Name) -> bool:
        return name in self._records and self._records[name].latest != self._records[name].first

    def _follow(self, step: Step) -> None:
        seen, number = step.seen, step.number
        if promise := PROMISES_A_SAVE.search(seen.printed):
            self._promise = promise[0]
        elif not seen.over:
            self._promise, self._plays_at = "", seen.signals.waits_at if seen.signals else ""
        for name, value in _numbers_in(step, only_changes=True):
            known = self._records.get(name) or _Record(value, value, number)
            earliest = number if name.source == _VARIABLES else known.seen_at + 1
            self._records[name] = known.after(value, earliest, number)

    def _groups(self, now: Mapping[_Name, float], step: Step) -> dict[str, list[_Name]]:
        """What would be saved together: an object's fields, what one screen shows, and what the plan names."""
        groups = defaultdict[str, list[_Name]](list)
        # A compiled game keeps its working space beside what it saves.
        has_scratch = step.seen.signals and step.seen.signals.has_scratch
        for name, value in now.items():
            if name.source != _VARIABLES:
                groups[name.source].append(name)
                continue
            if "." in name.path and not has_scratch:
                groups[name.path.rpartition(".")[0]].append(name)
            if name.words not in step.reading.values and _is_on_show(name, value, step.seen.said):
                groups[_SCREEN].append(name)
        return groups

    def _compare(self, now: Mapping[_Name, float], step: Step) -> list[Symptom]:
        records = self._records
        for group, names in self._groups(now, step).items():
            # A best score outlives a game that is not saved at all.
            restored = [each for each in names if self._was_restored(each, now[each])]
            restored = [each for each in restored if not RECORDS.search(each.words)]
            if len(restored) < _LEAST_RESTORED or group in self._judged:
                continue
            self._judged.add(group)
            witness = max(restored, key=lambda each: records[each].changed_between[0])
            # The save was written after these had changed.
            due = [
                each
                for each in names
                if records[each].changed_between[1] <= records[witness].changed_between[0]
            ]
            step.reading.tested.update(f"{Kind.SAVE_MISMATCH} {each.path}" for each in due)
            lost = [each for each in due if now[each] == records[each].first and not records[each].is_passing]
            lost = [each for each in lost if not MEASURES_TIME.search(each.words)]
            if lost and (group not in (_SCREEN, _PLAN) or len(lost) < len(restored)):
                title = f"A new process restores {witness.path}, and loses {lost[0].path}."
                return [self._suspicion(title, lost[0])]
        return []

    def _suspicion(self, title: str, name: _Name) -> Symptom:
        self._steps_left, record = 0, self._records[name]
        saved, loaded = (f"{name.path} {shown(each)}" for each in (record.latest, record.first))
        test = f"{Kind.SAVE_MISMATCH} {name.path}"
        return suspicion(Kind.SAVE_MISMATCH, _NAME, "loading", title, saved, loaded, test)

    def _lost_all(self, now: Mapping[_Name, float], step: Step) -> list[Symptom]:
        """The new process waits for a move, and no word for loading has brought anything back."""
        self._typed_since.add(step.reading.typed)
        in_play = self._plays_at and step.seen.signals and step.seen.signals.waits_at == self._plays_at
        earned = sorted(name for name in now if _EARNED.search(name.words))
        if not (self._promise and in_play and earned and self._typed_since >= set(WAYS_TO_LOAD)):
            return []
        self._steps_left = 0
        step.reading.tested.update(f"{Kind.SAVE_MISMATCH} {each.path}" for each in earned)
        if any(now[each] != self._records[each].first for each in earned):
            return []
        title = f"The game says “{self._promise}”, and a new process starts from the beginning."
        return [self._suspicion(title, earned[-1])]
