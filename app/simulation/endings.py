"""Tells when a play is over, and whether it was won. A fight that is won or a coin that is lost ends nothing."""

import re
from collections import deque
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from playtroupe.model.controls import Control
from playtroupe.model.results.balance import DIED, WON
from playtroupe.perception import language
from playtroupe.perception.lines import Line, read_line
from playtroupe.simulation.offers import Offer

_LINES_KEPT, _LONGEST_NAME = 8, 80
_OVER = "over"
_IS_FINAL = re.compile(r"\bgame over\b|^\W*the end\W*$", re.IGNORECASE)
_STARTS = re.compile(r"\W*(?:new game|start|play|begin)(?: game)?\W*", re.IGNORECASE)
_AGAIN = re.compile(r"\b(?:play again|another game)\b", re.IGNORECASE)
_STARTING_OVER = (
    language.PLAYING_AGAIN,
    language.RESTARTING,
    re.compile(r"\b(?:main|to(?: the)?) (?:menu|title)\b", re.IGNORECASE),
)


class Ending(NamedTuple):
    name: str
    outcome: str
    """`won`, `died`, or nothing if its words say neither."""


@lru_cache(maxsize=8192)
def _verdict(line: Line) -> str:
    for outcome, words in ((WON, language.WON_THE_GAME), (DIED, language.LOST_THE_GAME), (_OVER, _IS_FINAL)):
        match = None if line.options else words.search(line.prose)
        if match and not language.CONDITIONAL.search(re.split(r"[.!]", line.prose[: match.start()])[-1]):
            return "" if language.CONDITIONAL.match(line.prose[match.end() :].lstrip()) else outcome
    return ""


def phrases_in(said: Sequence[Line], controls: Sequence[Control]) -> list[Line]:
    """A row of a window holds texts that have nothing to do with each other. Verdicts come last, and buttons go."""
    labels = {each.name for each in controls}
    phrases = (phrase for line in said for phrase in re.split(r"\s{2,}", line.text.strip()))
    lines = (read_line(phrase) for phrase in phrases)
    return sorted((each for each in lines if _verdict(each) or each.text not in labels), key=_verdict)


class Endings:
    def __init__(self) -> None:
        self._recent: deque[Line] = deque(maxlen=_LINES_KEPT)
        """What was said since the player last had a choice."""
        self._labels: set[str] = set()
        self._title: tuple[str, ...] | None = None

    def copy(self) -> "Endings":
        other = Endings()
        other._recent, other._labels, other._title = self._recent.copy(), self._labels, self._title
        return other

    def forget(self) -> None:
        self._recent.clear()

    @property
    def verdicts(self) -> frozenset[str]:
        return frozenset(line.template[:_LONGEST_NAME] for line in self._recent if _verdict(line))

    def is_reached(self, said: Sequence[Line], offer: Offer, actions: int) -> bool:
        """To be asked at each step, in order."""
        if not actions:
            self._labels = {*offer.moves, *offer.ways_out}
            self._title = offer.identity if any(map(_STARTS.fullmatch, offer.moves)) else None
            return False
        self._recent += said
        labels = {*offer.moves, *offer.ways_out}
        new_labels, self._labels = labels - self._labels, labels
        if any(_verdict(line) and _IS_FINAL.search(line.prose) for line in said):
            return True
        if _AGAIN.search(offer.question) or any(map(_AGAIN.search, new_labels)):
            return True
        if not self.verdicts:
            return False
        asked = (offer.question, *new_labels) if "yes" in labels else new_labels
        starts_over = any(words.search(each) for words in _STARTING_OVER for each in asked)
        return starts_over or (offer.identity == self._title and bool(new_labels))

    def ending(self, in_a_window: bool = False) -> Ending:
        """A transcript's last line says how it ended. In a window, that is just what lies lowest."""
        lines = [line for line in self._recent if not (line.options or line.pager or "?" in line.text)]
        if in_a_window:
            lines = list(filter(_verdict, lines)) or lines
        for line in reversed(lines):
            if (outcome := _verdict(line)) in (WON, DIED):
                return Ending(line.template[:_LONGEST_NAME], outcome)
        outcome = DIED if any("game over" in line.prose.lower() for line in lines) else ""
        told = [
            line
            for line in lines
            if not (_verdict(line) or line.readings or language.FAREWELL.search(line.prose))
        ]
        return Ending((told or lines)[-1].template[:_LONGEST_NAME] if lines else "(no words)", outcome)
