"""Tells a move that takes a graphical game on from one that only shows a tooltip or opens a panel."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from playtroupe.model.actions import Action, Wait
from playtroupe.model.code.signals import COUNT_BITS
from playtroupe.search import tuning

_CLOCK = re.compile(r"\d+(?::\d\d)+")


class Wording(NamedTuple):
    settled: Counter[str] = Counter()  # noqa: RUF012
    screens: frozenset[str] = frozenset()
    idle: int = 0
    """The steps since the game last went on."""

    def after(self, text: str) -> "Wording":
        """A tooltip only adds words, and closing a panel brings back a screen that this episode has had."""
        text = _CLOCK.sub("", text)
        words, is_new = Counter(text.split()), text not in self.screens
        screens = self.screens | {text} if is_new else self.screens
        lost = (self.settled - words).total()
        if self.settled and not lost:
            return Wording(self.settled, screens, self.idle + 1)
        if 2 * lost < self.settled.total():
            # Only as many join as have gone, numbers first, which leaves out a tooltip that came with them.
            added = sorted((words - self.settled).elements(), key=lambda word: not word[0].isdigit())
            words = (self.settled & words) + Counter(added[:lost])
        return Wording(words, screens, 0 if is_new else self.idle + 1)


class IdleCode:
    """Learns which probes run whether or not the game goes on. Scrolling shows new words, and runs only those."""

    def __init__(self) -> None:
        self._balance: dict[int, float] = defaultdict(float)

    def explains(self, hits: tuple[int, ...], words_went_on: bool) -> bool:
        probes, balance = [hit >> COUNT_BITS for hit in hits], self._balance
        is_idle = all(balance[probe] > tuning.TRIES for probe in probes)
        change = -1 if words_went_on else 1
        for probe in probes:
            balance[probe] = max(-tuning.LONG_MEMORY, min(tuning.LONG_MEMORY, balance[probe] + change))
        return is_idle


class Causes:
    """Tells whether an action did anything of its own, by the code that waits and buttons are known to run."""

    def __init__(self) -> None:
        self._of_waits: set[int] = set()
        self._of_buttons: set[int] = set()

    def is_prompted(self, action: Action, is_a_button: bool, hits: tuple[int, ...]) -> bool:
        """A key or a drag that only does what a button does has done nothing of its own."""
        probes = {hit >> COUNT_BITS for hit in hits}
        if isinstance(action, Wait):
            self._of_waits |= probes
            return True
        if is_a_button:
            self._of_buttons |= probes
            return not probes <= self._of_waits
        return not probes - self._of_buttons <= self._of_waits
