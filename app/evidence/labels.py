"""What a screen says in words, which outlast a change of colours, layout, numbers and keys."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from playtroupe.model.actions import Action, Text, Use
from playtroupe.model.controls import find_control
from playtroupe.model.observation import Observation
from playtroupe.perception.choices import choices, label_of
from playtroupe.perception.view import View

_WORD = re.compile(r"[^\W\d_]{3,}")
_MOST_WORDS = 10
_RECOGNISED_SHARE, _ALIKE = 1 / 3, 0.7


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def landmarks(actions: Sequence[Action], screens: Sequence[str]) -> tuple[str, ...]:
    """For the first screen and each step, the last few words that it brought up, less the echo of what was typed."""
    marks, before = [], set[str]()
    for action, screen in zip((None, *actions), screens, strict=False):
        words, typed = _words(screen), _words(action.text) if isinstance(action, Text) else []
        fresh = dict.fromkeys(word for word in words if word not in before and word not in typed)
        marks.append(" ".join(list(fresh)[-_MOST_WORDS:]))
        before = set(words)
    return tuple(marks)


def is_recognised(mark: str, text: str) -> bool:
    wanted = set(mark.split())
    return len(wanted & set(_words(text))) >= _RECOGNISED_SHARE * len(wanted)


def just_said(seen: Observation) -> str:
    """Without the scrollback, in a game that prints line after line."""
    return seen.output if seen.reads_lines and not seen.full_screen else seen.text


def question(seen: Observation) -> str:
    return " ".join(_words(View(seen).question.prose)[-_MOST_WORDS:]) if seen.reads_lines else ""


def _likeness(one: str, other: str) -> float:
    ours, theirs = set(_words(one)), set(_words(other))
    ratio = SequenceMatcher(None, one.lower(), other.lower()).ratio()
    return (
        max(ratio, _ALIKE + ratio / 10) if ours and theirs and (ours <= theirs or theirs <= ours) else ratio
    )


def picking(action: Action, label: str, seen: Observation) -> tuple[Action, ...] | None:
    """The inputs that now pick what this action once did. None if the screen offers nothing like it."""
    if isinstance(action, Use):
        if find_control(seen.controls, action.control):
            return (action,)
        label = action.control
    if not label:
        return None
    offered = choices(view := View(seen))
    best = max(offered, key=lambda each: _likeness(label, each), default=None)
    if best is None or _likeness(label, best) < _ALIKE:
        return None
    if label_of(action, view) == best:
        return (action,)
    *moves, last = offered[best]
    return (*moves, action if moves else last)
