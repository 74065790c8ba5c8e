"""The game's own measure of progress, where a screen shows one."""

import re
from functools import lru_cache
from typing import NamedTuple

_NAMES = r"score|points|pts|distance"
_NUMBER = r"-?\d{1,3}(?:,\d{3})+|-?\d{1,12}"
_RECORD = re.compile(
    r"(?:hi|high|highest|best|top|max|maximum|target|possible|next|last|hit|health|skill)\W{0,3}$", re.I
)
_SHOWN = re.compile(
    rf"\b(?:{_NAMES})\b ?[:=]? {{0,12}}({_NUMBER})(?![\w.])|(?<![\w.])({_NUMBER}) (?:points|pts)\s*(?:$|  |[|│])",
    re.I,
)
_TOLD = re.compile(rf"\b(?:scored?|score is(?: now)?|score of|have(?: \w+)?) ({_NUMBER})(?=[ .,(]|$)", re.I)
_HINT = re.compile(_NAMES, re.I)


class Score(NamedTuple):
    value: int
    words: str
    """The number as it stands on the screen, with its label."""


@lru_cache(maxsize=4096)
def shown_in(row: str) -> Score | None:
    """As on a status line. A record, or a number in a sentence, is not the player's score."""
    if not _HINT.search(row):
        return None
    for match in _SHOWN.finditer(row):
        if not _RECORD.search(row[: match.start()]) and not row.rstrip().endswith((".", "!", "?")):
            return Score(int((match[1] or match[2]).replace(",", "")), match[0].strip(" |│"))
    return None


def told_in(reply: str) -> Score | None:
    """In the answer to the command `score`."""
    match = _TOLD.search(reply) if re.search(r"(?i)score|points", reply) else None
    return Score(int(match[1].replace(",", "")), match[0]) if match else None
