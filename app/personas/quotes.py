"""Checks what a model says it saw against what was on the screen."""

from collections.abc import Sequence

from playtroupe.model.reports import pattern_of, quoted_words
from playtroupe.model.results.opinions import Claim, Moment

_FEWEST_CHARACTERS = 3


class FalseQuote(Exception):
    """Says why the quote is no evidence."""


def step_showing(quote: str, moments: Sequence[Moment], step: int | None = None) -> int:
    """The step named if it shows the quote, and else the latest that does."""
    words = quoted_words(quote)
    if len("".join(words)) < _FEWEST_CHARACTERS:
        raise FalseQuote("the quote is too short to show anything")
    pattern = pattern_of(quote)
    named = [step] if step is not None and 0 <= step < len(moments) else []
    for index in (*named, *reversed(range(len(moments)))):
        if pattern.search(moments[index].screen):
            first = next(n for n in range(index + 1) if pattern.search(moments[n].screen))
            if pattern.search(moments[first].action):
                raise FalseQuote("the quote is only the echo of what the player typed")
            return index
    raise FalseQuote("the quote is on none of the recorded screens")


def check_conditions(claim: Claim, moments: Sequence[Moment]) -> None:
    """Against the life that the last of them is in."""
    screens = [each.screen for each in moments if each.life == moments[-1].life]
    for text in (*claim.after, *claim.without):
        if any(map(pattern_of(text).search, screens)) != (text in claim.after):
            raise FalseQuote(f"the game had {'not ' * (text in claim.after)}shown “{text[:60]}” by then")
