"""Checks what a model says it saw against what was on the screen."""

import re
from collections.abc import Sequence

from playtroupe.model.results.opinions import Moment

_FEWEST_CHARACTERS = 3


class FalseQuote(Exception):
    """Says why the quote is no evidence."""


def _words(quote: str) -> list[str]:
    """Without the bars that we put before each row."""
    return re.sub(r"(?m)^\|", "", quote).split()


def pattern_of(quote: str) -> str:
    """Lines may wrap anywhere, but `Gold: 1` is no quote of `Gold: 10`."""
    words = _words(quote)
    body = r"\s+".join(r"\n?".join(map(re.escape, word)) for word in words)
    start = r"(?<![\w-])" if words[0][0].isdigit() else r"(?<!\w)" if words[0][0].isalnum() else ""
    return start + body + (r"(?!\w)" if words[-1][-1].isalnum() else "")


def step_showing(quote: str, moments: Sequence[Moment], step: int | None = None) -> int:
    """The step named if it shows the quote, and else the latest that does."""
    words = _words(quote)
    if len("".join(words)) < _FEWEST_CHARACTERS:
        raise FalseQuote("the quote is too short to show anything")
    pattern = re.compile(pattern_of(quote))
    named = [step] if step is not None and 0 <= step < len(moments) else []
    for index in (*named, *reversed(range(len(moments)))):
        if pattern.search(moments[index].screen):
            first = next(n for n in range(index + 1) if pattern.search(moments[n].screen))
            if pattern.search(moments[first].action):
                raise FalseQuote("the quote is only the echo of what the player typed")
            return index
    raise FalseQuote("the quote is on none of the recorded screens")
