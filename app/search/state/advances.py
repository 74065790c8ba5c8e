"""Tells a move that takes a graphical game on from one that only shows a tooltip or opens a panel."""

from collections import Counter


class Advances:
    def __init__(self) -> None:
        self._settled: Counter[str] = Counter()
        self._screens: set[int] = set()
        self.idle_steps = 0
        """Since the game last went on."""

    def follow(self, text: str) -> None:
        """A tooltip only adds words, and closing a panel brings back a screen that this episode has had."""
        words, is_new = Counter(text.split()), hash(text) not in self._screens
        self._screens.add(hash(text))
        self.idle_steps += 1
        lost = (self._settled - words).total()
        if self._settled and not lost:
            return
        self.idle_steps = 0 if is_new else self.idle_steps
        if 2 * lost >= self._settled.total():
            self._settled = words
        else:
            # Only as many join as have gone, numbers first, which leaves out a tooltip that came with them.
            added = sorted((words - self._settled).elements(), key=lambda word: not word[0].isdigit())
            self._settled = (self._settled & words) + Counter(added[:lost])
