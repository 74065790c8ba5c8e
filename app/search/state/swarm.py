"""For a stretch of play, a bot tries everything in turn, leans hard on some moves, or just presses on.

Even odds undo themselves: gold is spent as it comes and a bag never fills. Leaning is swarm testing's cure.
"""

import random

from playtroupe.search import tuning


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
            pressing_on = self._chance.random() < tuning.PRESSING_ON_CHANCE
            self.thorough = not pressing_on and self._chance.random() < thoroughness
            self._leaning = not (pressing_on or self.thorough)
            self._left = self._chance.choice(tuning.STRETCHES[:3] if self.thorough else tuning.STRETCHES)
            self._leanings = {}

    def weight(self, label: str, promise: int) -> float:
        if self.thorough:
            return tuning.BY_PROMISE[promise]
        if not self._leaning:
            return 1.0
        if not (leaning := self._leanings.get(label)):
            leaning = self._leanings[label] = self._chance.choice(tuning.LEANINGS)
        return leaning
