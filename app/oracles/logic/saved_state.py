"""Rules that compare the state that a game was left in with the one that a new process comes up with.

They need no word for saving or loading, so they also test a game that saves by itself. That a load has happened shows
in the values that have come back. One that belongs with them, and is at its first value, has been lost.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from playtroupe.model.actions import Relaunch
from playtroupe.model.observation import flat_state
from playtroupe.model.symptoms import SUSPECTED, Kind, Symptom
from playtroupe.oracles.plan.built_in import BuiltInRules
from playtroupe.oracles.reading import Reading, suspicion
from playtroupe.perception.language import MEASURES_TIME, MONEY, PROMISES_A_SAVE, RECORDS, RESTORING, SUPPLIES
from playtroupe.perception.values import shown
from playtroupe.plan import Step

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


def _numbers_in(now: Reading, only_changes: bool) -> Iterator[tuple[_Name, float]]:
    tables: dict[str, Mapping[str, object]] = {_SCREEN: now.values}
    if signals := now.seen.signals:
        names = signals.changed if only_changes else signals.variables
        tables[_VARIABLES] = {name: signals.variables[name] for name in names}
        tables[_PLAN] = flat_state(signals.state.values) if signals.state else {}
    for source, table in tables.items():
        for path, value in table.items():
            if isinstance(value, int | float) and not isinstance(value, bool):
                yield _Name(source, path), value


class _Course(NamedTuple):
    values: list[float]
    """Those that one number has had, in turn."""
    changed_from: int = 0
    changed_by: int = 0
    """The steps that its latest change lies between. A screen does not show it at each."""


def _courses(steps: Iterable[Step]) -> dict[_Name, _Course]:
    courses, seen_at = defaultdict[_Name, _Course](lambda: _Course([])), dict[_Name, int]()
    for step in steps:
        for name, value in step.after.numbers:
            if (values := courses[name].values)[-1:] != [value]:
                earliest = step.number if name.source == _VARIABLES else seen_at.get(name, 0) + 1
                values.append(value)
                courses[name] = _Course(values, earliest, step.number)
            seen_at[name] = step.number
    return courses


def _since_the_relaunch(step: Step) -> list[Step]:
    """Its steps. There are none once a load would have shown, or if this is not the first relaunch with whole files."""
    number = step.history.get("relaunched at")
    return [*step.history[number:], step] if number and step.number < number + _STEPS_TO_LOAD else []


@lru_cache(maxsize=1)
def _changed_before(relaunch: Step) -> dict[_Name, _Course]:
    courses = _courses(relaunch.history)
    return {name: each for name, each in courses.items() if each.values[0] != each.values[-1]}


def _earned(since: list[Step], now: Reading) -> tuple[dict[_Name, _Course], dict[_Name, float]]:
    """The numbers that play had changed by the relaunch: their courses until then, and their values now."""
    courses = _changed_before(since[0])
    return courses, {name: value for name, value in _numbers_in(now, False) if name in courses}


def _is_on_show(name: _Name, value: float, text: str) -> bool:
    """As `day` is in “Day 3”."""
    label, number = re.escape(name.words), re.escape(shown(value))
    return bool(re.search(rf"(?i)\b{label}\W{{1,4}}{number}\b|\b{number} {label}\b", text))


def _groups(numbers: Mapping[_Name, float], now: Reading) -> dict[str, list[_Name]]:
    """What would be saved together: an object's fields, what one screen shows, and what the plan names."""
    groups = defaultdict[str, list[_Name]](list)
    # A compiled game keeps its working space beside what it saves.
    has_scratch = now.seen.signals and now.seen.signals.has_scratch
    for name, value in numbers.items():
        if name.source != _VARIABLES:
            groups[name.source].append(name)
            continue
        if "." in name.path and not has_scratch:
            groups[name.path.rpartition(".")[0]].append(name)
        if name.words not in now.values and _is_on_show(name, value, now.seen.said):
            groups[_SCREEN].append(name)
    return groups


def _restored(
    courses: Mapping[_Name, _Course], numbers: Mapping[_Name, float], since: list[Step]
) -> Iterator[_Name]:
    """Playing again gives the same values too, but in as many changes as before, or by a change that play has made."""
    anew = _courses(takewhile(lambda each: not RESTORING.search(each.action.label), since))
    at_the_start = dict(since[0].after.numbers)
    for name, value in numbers.items():
        values, again = courses[name].values, anew[name].values
        if again[:1] != [start := at_the_start.get(name, values[0])]:
            again = [start, *again]
        is_a_known_change = len(again) > 1 and again[-1] == value and (again[-2], value) in pairwise(values)
        by_play = is_a_known_change or len(again) >= len(values)
        # A best score outlives a game that is not saved at all.
        if value == values[-1] and not by_play and not RECORDS.search(name.words):
            yield name


def _suspicion(title: str, name: _Name, course: _Course) -> Symptom:
    saved, loaded = (f"{name.path} {shown(each)}" for each in (course.values[-1], course.values[0]))
    return suspicion(
        Kind.SAVE_MISMATCH, _NAME, "loading", title, saved, loaded, f"{Kind.SAVE_MISMATCH} {name.path}"
    )


def note_how_the_game_was_left(step: Step, now: Reading) -> None:
    notes, seen = step.history, now.seen
    if isinstance(now.action, Relaunch):
        is_first = "relaunched at" not in notes and not now.action.cut
        notes["relaunched at"] = step.number if is_first else None
    if "relaunched at" in notes:
        return
    if promise := PROMISES_A_SAVE.search(seen.printed):
        notes["promise"] = promise[0]
    elif not seen.over:
        notes["promise"], notes["played at"] = "", seen.signals and seen.signals.waits_at


def what_belongs_together_is_restored_together(step: Step, now: Reading) -> Symptom | None:
    if not (since := _since_the_relaunch(step)):
        return None
    courses, numbers = _earned(since, now)
    all_restored, judged = set(_restored(courses, numbers, since)), step.history.setdefault("judged", set())
    for group, names in _groups(numbers, now).items():
        restored = [each for each in names if each in all_restored]
        if len(restored) < _LEAST_RESTORED or group in judged:
            continue
        judged.add(group)
        witness = max(restored, key=lambda each: courses[each].changed_from)
        # The save was written after these had changed.
        due = [each for each in names if courses[each].changed_by <= courses[witness].changed_from]
        now.tested.update(f"{Kind.SAVE_MISMATCH} {each.path}" for each in due)
        lost = [each for each in due if numbers[each] == courses[each].values[0]]
        # A bet or a cursor goes back to its first value in play.
        lost = [each for each in lost if numbers[each] not in courses[each].values[1:]]
        lost = [each for each in lost if not MEASURES_TIME.search(each.words)]
        if lost and (group not in (_SCREEN, _PLAN) or len(lost) < len(restored)):
            step.history["relaunched at"] = None
            title = f"A new process restores {witness.path}, and loses {lost[0].path}."
            return _suspicion(title, lost[0], courses[lost[0]])
    return None


def a_promised_save_is_made(step: Step, now: Reading) -> Symptom | None:
    """It is judged where the new process waits for a move, once every word for loading has been tried."""
    notes, signals, since = step.history, now.seen.signals, _since_the_relaunch(step)
    in_play = signals and signals.waits_at and signals.waits_at == notes.get("played at")
    if not (
        notes.get("promise") and in_play and {each.action.strip() for each in since} >= set(WAYS_TO_LOAD)
    ):
        return None
    courses, numbers = _earned(since, now)
    if not (earned := sorted(name for name in numbers if _EARNED.search(name.words))):
        return None
    notes["relaunched at"] = None
    now.tested.update(f"{Kind.SAVE_MISMATCH} {each.path}" for each in earned)
    if any(numbers[each] != courses[each].values[0] for each in earned):
        return None
    title = f"The game says “{notes['promise']}”, and a new process starts from the beginning."
    return _suspicion(title, earned[-1], courses[earned[-1]])


class SavedState(BuiltInRules):
    rules = note_how_the_game_was_left, what_belongs_together_is_restored_together, a_promised_save_is_made

    def state(self, now: Reading) -> dict[str, object]:
        return {"numbers": tuple(_numbers_in(now, only_changes=True))}
