"""How often each source of moves in the search was used, and how often that found something new."""

from typing import NamedTuple

EXPERIMENT = "experiment: "
"""Starts the name under which a kind's completed experiments are counted."""


class Yield(NamedTuple):
    uses: int = 0
    discoveries: int = 0


class Yields(dict[str, Yield]):
    def count(self, name: str, discoveries: int, uses: int = 1) -> None:
        before = self.get(name, (0, 0))
        self[name] = Yield(before[0] + uses, before[1] + discoveries)

    def add(self, other: "Yields") -> None:
        for name, each in other.items():
            self.count(name, each.discoveries, each.uses)
