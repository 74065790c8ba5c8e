"""Shares out the budget among moves, sources, frontiers and roles, by what each has lately found for its cost."""

from __future__ import annotations

import random
from bisect import bisect
from collections import OrderedDict
from collections.abc import Sequence
from itertools import accumulate

from playtroupe.search import tuning

_MOST_ARMS, _MOST_CONTEXTS = 20_000, 6000


class Bandit:
    """An arm that it has not tried goes by the record of its parent, which covers a wider context."""

    def __init__(self, memory: int = tuning.LONG_MEMORY, parent: Bandit | None = None) -> None:
        self._fading, self._parent = 1 - 1 / memory, parent
        self._records: dict[str, tuple[float, float]] = {}
        self._contexts: OrderedDict[tuple[Bandit, str], Bandit] = (
            parent._contexts if parent else OrderedDict()
        )
        self._urns: dict[int, _Urn] = {}

    def within(self, context: str, memory: int = tuning.LONG_MEMORY) -> Bandit:
        """Of all the contexts under one root, those that have been used least lately are forgotten."""
        contexts, key = self._contexts, (self, context)
        if (child := contexts.get(key)) is not None:
            contexts.move_to_end(key)
            return child
        if len(contexts) >= _MOST_CONTEXTS:
            contexts.popitem(last=False)
        child = contexts[key] = Bandit(memory, self)
        return child

    def has_tried(self, arm: str) -> bool:
        return arm in self._records

    def rate(self, arm: str) -> float:
        """What the arm has found for each step of its cost. One that is new everywhere has 1."""
        if record := self._records.get(arm):
            return record[0] / record[1]
        if self._parent:
            return min(1.0, self._parent.rate(arm) * tuning.CURIOSITY)
        return 1.0

    def reward(self, arm: str, found: float, cost: float = 1.0) -> None:
        """Also tells its parents. `found` must be above 0, or the arm would never be drawn again."""
        bandit: Bandit | None = self
        while bandit:
            records = bandit._records
            if record := records.get(arm):
                records[arm] = record[0] * bandit._fading + found, record[1] * bandit._fading + cost
            else:
                if len(records) >= _MOST_ARMS:
                    bandit._records = records = dict(list(records.items())[_MOST_ARMS // 2 :])
                records[arm] = found, cost
            bandit = bandit._parent

    def choose(self, priors: dict[str, float], chance: random.Random) -> str:
        arms = list(priors)
        return arms[draw([prior * self.rate(arm) for arm, prior in priors.items()], chance)]

    def among_many(
        self, arms: Sequence[str], chance: random.Random, prefix: str = "", power: float = 1.0
    ) -> str:
        """For a long list that only grows. Its weights are worked out now and then, and not for each draw."""
        urn = self._urns.get(id(arms))
        if urn is None or urn.arms is not arms or urn.draws_left <= 0:
            urn = self._urns[id(arms)] = _Urn(arms, [self.rate(prefix + arm) ** power for arm in arms])
        urn.draws_left -= 1
        return arms[bisect(urn.bounds, chance.random() * urn.bounds[-1], hi=len(urn.bounds) - 1)]


class _Urn:
    def __init__(self, arms: Sequence[str], weights: list[float]) -> None:
        self.arms, self.bounds, self.draws_left = arms, list(accumulate(weights)), 1 + len(arms) // 4


def draw(weights: Sequence[float], chance: random.Random) -> int:
    """An index. It is several times quicker than `random.choices` for one draw."""
    bounds = list(accumulate(weights))
    return bisect(bounds, chance.random() * bounds[-1], hi=len(bounds) - 1)
