"""For a stretch of play, a bot tries everything in turn, leans hard on some moves, or just presses on.

Even odds undo themselves: gold is spent as it comes and a bag never fills. Leaning is swarm testing's cure.
"""

import random

_LENGTHS = (15, 40, 100, 250)
_LEANINGS = (0.02, 0.02, 0.3, 1.0, 1.0, 6.0)
_BY_PROMISE = (1.0, 4.0, 12.0)
_PRESSING_ON = 0.3


class Swarm:
    def __init__(self, chance: random.Random) -> None:
        self._chance = chance
        self._leanings: dict[str, float] = {}
        self._left = 0
        self.thorough = True
        self._leaning = False

    def begin(self) -> None:
        self._left = 0

    def tick(self, thoroughness: float) -> None:
        self._left -= 1
        if self._left < 0:
            pressing_on = self._chance.random() < _PRESSING_ON
            self.thorough = not pressing_on and self._chance.random() < thoroughness
            self._leaning = not (pressing_on or self.thorough)
            self._left = self._chance.choice(_LENGTHS[:3] if self.thorough else _LENGTHS)
            self._leanings = {}

    def weight(self, label: str, promise: int) -> float:
        if self.thorough:
            return _BY_PROMISE[promise]
        if not self._leaning:
            return 1.0
        if not (leaning := self._leanings.get(label)):
            leaning = self._leanings[label] = self._chance.choice(_LEANINGS)
        return leaning
