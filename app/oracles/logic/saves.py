"""Rules for a game that the player saves: once a new process has loaded that, it stands and plays as it did."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

from playtroupe.model.actions import Action, Relaunch
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.oracles.plan.built_in import BuiltInRules
from playtroupe.oracles.reading import Reading, suspicion
from playtroupe.perception.choices import choices
from playtroupe.perception.language import (
    MEASURES_TIME,
    NEEDS_SOMETHING,
    QUITTING,
    RECORDS,
    RESTORING,
    SAVING,
    SETTINGS,
)
from playtroupe.perception.lines import read_line
from playtroupe.perception.values import shown
from playtroupe.perception.view import View
from playtroupe.plan.steps import Step, as_table

_ABOUT_A_SAVE = re.compile(
    r"\b(?:file|filename|slot|name|save[ds]?|load|overwrite|replace|sure|confirm)\b", re.I
)
_FAILED = re.compile(
    r"\b(?:no saved?|not? (?:found|exist\w*)|fail\w*|error|invalid|cancel+ed|can'?t|cannot|could ?n)", re.I
)
_LOADED = re.compile(r"\b(?:loaded|restored|welcome back)\b", re.I)
_ASKING_WHAT_IS_CARRIED = ("i", "inv", "inventory")
MOST_QUESTIONS, MOST_MOVES = 4, 10
CUT = f"{Kind.SAVE_MISMATCH} cut"


def asks_about_a_save(view: View) -> bool:
    asking = view.question.prose or " ".join(line.prose for line in view.prose[-1:] if view.transcript)
    slots = [label for label in choices(view) if re.search(r"(?i)\bslot\b", label)]
    return bool(slots) or (
        asking.rstrip().endswith(("?", ":", ")", "]")) and bool(_ABOUT_A_SAVE.search(asking))
    )


def after_a_cut(failure: Symptom) -> Symptom:
    """The game is not to blame for the kill, so how it takes the damaged file is only a suspicion."""
    return suspicion(
        Kind.SAVE_MISMATCH,
        "cut save",
        "saving",
        "A kill while it saves destroys the earlier save, and the game then fails.",
        "The earlier save loads, or the game says that it cannot",
        failure.title,
        CUT,
    )


@lru_cache(maxsize=1024)
def _is_saved(name: str) -> bool:
    return not any(words.search(name) for words in (MEASURES_TIME, RECORDS, SETTINGS))


class _Move(NamedTuple):
    action: Action | None
    label: str
    reply: str


class _Stretch(NamedTuple):
    """The play since the latest save, load or start. A replay holds only inputs, so their labels have to tell."""

    began_with: Literal["start", "save", "load", "failure"] = "start"
    questions: int = 0
    """How many more may be about that save or load."""
    has_loaded: bool = False
    """The game has said so."""
    moves: tuple[_Move, ...] = ()
    standing: Mapping[str, str] = {}
    """What has been shown since the last step that may have changed it."""


def _went_on(stretch: _Stretch, step: Step, now: Reading) -> _Stretch:
    if step.action.kind == "relaunch":  # Some games load by themselves.
        return _Stretch("start" if any(map(RESTORING.search, choices(now.view))) else "load")
    if stretch.questions and asks_about_a_save(now.before):
        standing = {} if stretch.began_with == "load" else stretch.standing
        return stretch._replace(questions=stretch.questions - 1, standing=standing)
    if SAVING.match(label := step.action.label):
        return _Stretch("save", MOST_QUESTIONS, standing=stretch.standing)
    if RESTORING.search(label):
        return _Stretch("load", MOST_QUESTIONS)
    if now.only_looks or QUITTING.search(label):
        return stretch._replace(questions=0)
    reply = next((line.text for line in now.fresh if not (line.readings or line.options)), "")
    moves = (*stretch.moves, _Move(now.action, label, reply))[:MOST_MOVES]
    return stretch._replace(questions=0, moves=moves, standing={})


def _is_turned_down(now: Reading) -> bool:
    reply = now.fresh[:3]
    return bool(reply and reply[0].refuses) or any(_FAILED.search(line.text) for line in reply)


def note_saves_and_loads(step: Step, now: Reading) -> None:
    notes, values = step.history, as_table(step.after)
    stretch = _went_on(earlier := notes.get("stretch", _Stretch()), step, now)
    if isinstance(now.action, Relaunch):
        notes["was cut"] = now.action.cut and earlier.began_with != "failure"
        notes["saved"] = earlier if earlier.began_with == "save" and not now.action.cut else None
    elif stretch.began_with == "save":
        notes["saved"] = None
    elif stretch.began_with == "load" and not stretch.moves and _LOADED.search(step.said):
        stretch = stretch._replace(has_loaded=True)
    if stretch.questions and stretch.began_with == "load" and notes.get("was cut"):
        now.tested.add(CUT)
    if stretch.questions and _is_turned_down(now):
        stretch = _Stretch("failure", stretch.questions)
    restless = notes.setdefault("restless", set())
    restless.update(name for name, value in values.items() if stretch.standing.get(name, value) != value)
    notes["first"] = values | notes.get("first", {})
    notes["stretch"] = stretch._replace(standing={**stretch.standing, **values})


def a_load_restores_the_standing(step: Step, now: Reading) -> Symptom | None:
    before, after, first = step.history.get("saved"), step.history["stretch"], step.history["first"]
    if not before or before.moves or after.began_with != "load" or after.moves:
        return None
    saved, loaded = before.standing, after.standing
    names = sorted(saved.keys() & loaded.keys() - step.history["restless"])
    is_restored = after.has_loaded or any(loaded[name] == saved[name] != first[name] for name in names)
    if not is_restored or (after.questions and asks_about_a_save(now.view)):
        return None
    now.tested |= {f"{Kind.SAVE_MISMATCH} {name}" for name in names}
    lost = [name for name in names if loaded[name] != saved[name]]
    # Where time runs on, numbers change by themselves, and only a fall back to the start counts.
    if not (lost := [name for name in lost if now.seen.timer_ms is None or loaded[name] == first[name]]):
        return None
    title = f"Saving and loading in a new process changes {' and '.join(lost[:3])}."
    was, now_is = (", ".join(f"{name} {each[name]}" for name in lost) for each in (saved, loaded))
    test = f"{Kind.SAVE_MISMATCH} {lost[0]}"
    return suspicion(Kind.SAVE_MISMATCH, "save", "loading", title, was, now_is, test)


def play_goes_on_as_it_did(step: Step, now: Reading) -> Symptom | None:
    """No move is barred, or can be done a second time. A load brings other luck, so other differences are fair."""
    before, after = step.history.get("saved"), step.history["stretch"]
    if not (before and after.has_loaded):
        return None
    for old, new in zip(before.moves, after.moves, strict=False):
        expected, reply = read_line(old.reply), read_line(new.reply)
        test = f"{Kind.SAVE_MISMATCH} {new.label}"
        if (old.action, expected.template) == (new.action, reply.template):
            now.tested.add(test)
            continue
        barred = reply.refuses and not expected.refuses and NEEDS_SOMETHING.search(reply.text)
        undone = "already" in expected.text.lower() and not reply.refuses
        if not (old.action == new.action and old.reply and new.reply and (barred or undone)):
            break
        title = f"“{new.label}” has another outcome once a new process has loaded the save."
        was, now_is = (f"“{each.reply.strip()}”" for each in (old, new))
        return suspicion(Kind.SAVE_MISMATCH, "further play", "loading", title, was, now_is, test)
    return None


class Saves(BuiltInRules):
    rules = note_saves_and_loads, a_load_restores_the_standing, play_goes_on_as_it_did

    def state(self, now: Reading) -> dict[str, str]:
        standing = {name: shown(value) for name, value in now.values.items() if _is_saved(name)}
        if now.typed.lower() in _ASKING_WHAT_IS_CARRIED and now.view.transcript:
            words = {word for line in now.fresh if not line.readings for word in line.words}
            standing["inventory"] = " ".join(sorted(words)) or "nothing"
        return standing
