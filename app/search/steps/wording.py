"""Tells a move that takes a graphical game on from one that only shows a tooltip or opens a panel."""

from collections import Counter
from typing import NamedTuple


class Wording(NamedTuple):
    settled: Counter[str] = Counter()  # noqa: RUF012
    screens: frozenset[str] = frozenset()
    idle: int = 0
    """The steps since the game last went on."""

    def after(self, text: str) -> "Wording":
        """A tooltip only adds words, and closing a panel brings back a screen that this episode has had."""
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
