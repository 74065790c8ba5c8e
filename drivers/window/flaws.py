"""Judges the faults of layout that an agent in a page or an engine has measured."""

from collections.abc import Sequence
from typing import Any

from playtroupe.model.observation import Flaw
from playtroupe.model.text import harmless

Ink = Sequence[float]
"""The box of what one letter draws: x, y, width and height. A line's box is much taller than most of them."""
_LEAST_SHARE_OF_A_LETTER, _MOST_FLAWS = 0.3, 20


def _collide(one: Ink, other: Ink) -> bool:
    across, down = (
        min(one[axis] + one[axis + 2], other[axis] + other[axis + 2]) - max(one[axis], other[axis])
        for axis in (0, 1)
    )
    smaller = min(one[2] * one[3], other[2] * other[3])
    return across > 0 and down > 0 and across * down > _LEAST_SHARE_OF_A_LETTER * smaller


def flaws_of(rows: list[list[Any]]) -> tuple[Flaw, ...]:
    """A row is a kind and three texts. One for two lines whose boxes meet also has the letters of each in that part."""
    flaws = []
    for kind, text, other, container, *letters in rows:
        if kind != "overlap" or any(_collide(one, each) for one in letters[0] for each in letters[1]):
            texts = (harmless(" ".join(each.split())[:200]) for each in (text, other, container))
            flaws.append(Flaw(kind, *texts))
    return tuple(flaws[:_MOST_FLAWS])
