"""What a game shows when it is saved, against what it shows once a new process has loaded that."""

import re
from functools import lru_cache

from playtroupe.model.actions import Relaunch
from playtroupe.model.config import Launch
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.oracles.oracle import Oracle, Step
from playtroupe.oracles.reading import Reading, suspicion
from playtroupe.perception.choices import choices
from playtroupe.perception.language import MEASURES_TIME, QUITTING, RECORDS, RESTORING, SAVING, SETTINGS
from playtroupe.perception.values import shown
from playtroupe.perception.view import View

_ABOUT_A_SAVE = re.compile(
    r"\b(?:file|filename|slot|name|save[ds]?|load|overwrite|replace|sure|confirm)\b", re.I
)
_FAILED = re.compile(
    r"\b(?:no saved?|not? (?:found|exist\w*)|fail\w*|error|invalid|cancel+ed|can'?t|cannot|could ?n)", re.I
)
_LOADED = re.compile(r"\b(?:loaded|restored|welcome back)\b", re.I)
_ASKING_WHAT_IS_CARRIED = ("i", "inv", "inventory")
_MOST_QUESTIONS = 4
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


def _standing(now: Reading) -> dict[str, str]:
    standing = {name: shown(value) for name, value in now.values.items() if _is_saved(name)}
    if now.typed.lower() in _ASKING_WHAT_IS_CARRIED and now.view.transcript:
        words = {word for line in now.fresh if not line.readings for word in line.words}
        standing["inventory"] = " ".join(sorted(words)) or "nothing"
    return standing


class Saves(Oracle):
    def __init__(self, launch: Launch) -> None:
        self._first: dict[str, str] = {}
        self._known: dict[str, str] = {}
        """What has been shown since the last step that may have changed it."""
        self._restless: set[str] = set()
        self._saved: dict[str, str] = {}
        self._is_saved = self._is_loaded = self._confirmed = self._was_cut = False
        self._questions = 0
        self._plays_on = False
        """The latest step was a move in the game, and no look, save or load."""

    def examine(self, step: Step) -> list[Symptom]:
        now = step.reading
        standing = _standing(now)
        if isinstance(now.action, Relaunch):
            self._was_cut = now.action.cut
            self._saved = self._known if self._is_saved and not now.action.cut else {}
            self._known, self._is_saved, self._confirmed, self._questions = {}, False, False, 0
            # Some games load by themselves.
            self._is_loaded = not any(map(RESTORING.search, choices(now.view)))
        else:
            self._follow(now)
        self._restless |= {name for name, value in standing.items() if self._known.get(name, value) != value}
        self._known |= standing
        self._first = standing | self._first
        return self._compare(now) if self._is_loaded and self._saved else []

    def _follow(self, now: Reading) -> None:
        answers = self._questions > 0 and asks_about_a_save(now.before)
        self._questions, self._plays_on = self._questions - 1 if answers else 0, False
        if not answers and SAVING.match(now.meaning):
            self._is_saved, self._is_loaded, self._questions = True, False, _MOST_QUESTIONS
        elif not answers and RESTORING.search(now.meaning):
            now.tested |= {CUT} if self._was_cut else set()
            self._is_saved, self._is_loaded, self._confirmed = False, True, False
            self._known, self._questions = {}, _MOST_QUESTIONS
        elif not (answers or now.only_looks or QUITTING.search(now.meaning)):
            self._known, self._is_saved, self._is_loaded, self._plays_on = {}, False, False, True
        elif self._is_loaded and answers:
            self._known = {}  # That was shown before the load.
        if self._questions and any(_FAILED.search(line.text) for line in now.fresh[:3]):
            self._is_saved = self._is_loaded = False
        self._confirmed |= self._is_loaded and any(_LOADED.search(line.text) for line in now.fresh)

    def _compare(self, now: Reading) -> list[Symptom]:
        saved, loaded = self._saved, self._known
        names = sorted(saved.keys() & loaded.keys() - self._restless)
        restored = any(loaded[name] == saved[name] != self._first[name] for name in names)
        if not (restored or self._confirmed) or (self._questions and asks_about_a_save(now.view)):
            return []
        now.tested |= {f"{Kind.SAVE_MISMATCH} {name}" for name in names}
        # Where time runs on, numbers change by themselves, and only a fall back to the start counts.
        turns = now.seen.timer_ms is None
        lost = [
            name
            for name in names
            if loaded[name] != saved[name] and (turns or loaded[name] == self._first[name])
        ]
        if not lost:
            return []
        self._saved = {}
        before, after = (", ".join(f"{name} {each[name]}" for name in lost) for each in (saved, loaded))
        title = f"Saving and loading in a new process changes {' and '.join(lost[:3])}."
        return [
            suspicion(
                Kind.SAVE_MISMATCH, "save", "loading", title, before, after, f"{Kind.SAVE_MISMATCH} {lost[0]}"
            )
        ]
