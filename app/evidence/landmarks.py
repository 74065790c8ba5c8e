"""Tells whether a replay still goes the way that it did, by words alone: colours, layout and numbers may change."""

import re
from collections.abc import Sequence

from playtroupe.model.actions import Action, Text

_WORD = re.compile(r"[^\W\d_]{3,}")
_MOST_WORDS = 10
_RECOGNISED_SHARE = 1 / 3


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


def _is_recognised(mark: str, screen: str) -> bool:
    wanted = set(mark.split())
    return len(wanted & set(_words(screen))) >= _RECOGNISED_SHARE * len(wanted)


def first_wrong_turn(marks: Sequence[str], screens: Sequence[str], last_step: int) -> int | None:
    """Where the play left its way for good before `last_step`. A reworded line is forgiven by a later one."""
    if len(screens) <= last_step:
        return len(screens) - 1
    lost_since = None
    for step, mark in enumerate(marks[:last_step]):
        if mark and _is_recognised(mark, screens[step]):
            lost_since = None
        elif mark and lost_since is None:
            lost_since = step
    return lost_since
