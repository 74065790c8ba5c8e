"""For each feature that has been met, the best known route to it."""

import random
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

from playtroupe.model.actions import Action, action_from_data, action_to_data
from playtroupe.model.game import Setup
from playtroupe.model.replay import Replay
from playtroupe.search import tuning

LONGEST_ROUTE = 5000
OLD_ROUTE = "old route"
"""The kind of every cell from before the game last changed. Each is played once, as new, and then dropped."""
_MOST_CELLS_OF_A_KIND, _MOST_STORED_STEPS = 3000, 400_000


@lru_cache(maxsize=8192)
def _shared(action: Action) -> Action:
    """Routes are most of what a long run holds, and they repeat a few actions."""
    return action


@dataclass(eq=False, slots=True)
class Trace:
    """An episode, which all the cells found in it share."""

    seed: int
    actions: list[Action] = field(default_factory=list)
    states: "array[int]" = field(default_factory=partial(array, "Q"))
    """At the start and after each action."""
    has_tinkered: bool = False
    """It has changed a setting, which may have switched a part of the game off."""

    def add(self, action: Action | None, state: int) -> None:
        if action:
            self.actions.append(_shared(action))
        self.states.append(state)

    def until(self, length: int) -> "Trace":
        return Trace(self.seed, self.actions[:length], self.states[: length + 1], self.has_tinkered)


class Cell(NamedTuple):
    kind: str
    name: str
    trace: Trace
    length: int
    rank: int = 0
    """Higher is better, whatever the length."""

    @property
    def route(self) -> list[Action]:
        return self.trace.actions[: self.length]

    @property
    def end(self) -> str:
        """The same for all the cells that one step opened."""
        return f"{self.trace.seed} {self.length} {self.trace.states[self.length]}"

    def replay(self, setup: Setup) -> Replay:
        return Replay(replace(setup, seed=self.trace.seed), tuple(self.route))

    def without_loops(self, start: int) -> list[Action]:
        """Its route from action `start` on, less every round that came back to the same state."""
        states = self.trace.states[start : self.length + 1]
        last = {state: index for index, state in enumerate(states)}
        route, index = [], last[states[0]]
        while index < len(states) - 1:
            route.append(self.trace.actions[start + index])
            index = last[states[index + 1]]
        return route


class Archive:
    def __init__(self) -> None:
        self._cells: dict[str, dict[str, Cell]] = defaultdict(dict)
        self._names: dict[str, list[str]] = defaultdict(list)
        self._changed: dict[tuple[str, str], Cell] = {}

    def get(self, kind: str, name: str) -> Cell | None:
        return self._cells[kind].get(name)

    def of(self, kind: str) -> Collection[Cell]:
        return self._cells[kind].values()

    def all(self) -> list[Cell]:
        return [cell for cells in self._cells.values() for cell in cells.values()]

    def offer(self, kind: str, name: str, trace: Trace, length: int, rank: int = 0) -> bool:
        """Keeps the route if none is known, or it has a higher rank, or it is shorter with the same rank."""
        known = self._cells[kind].get(name)
        if known and (known.rank > rank or (known.rank == rank and known.length <= length)):
            return False
        if length > LONGEST_ROUTE:
            return False
        self._changed[kind, name] = cell = Cell(kind, name, trace, length, rank)
        self._put(cell)
        return True

    def _put(self, cell: Cell) -> None:
        cells, names = self._cells[cell.kind], self._names[cell.kind]
        if cell.name not in cells:
            names.append(cell.name)
        cells[cell.name] = cell
        if len(names) > _MOST_CELLS_OF_A_KIND:
            # Every second one of the older half goes, which keeps some of every age.
            for name in names[: _MOST_CELLS_OF_A_KIND // 2 : 2]:
                del cells[name]
            names[:] = cells

    def drop(self, cell: Cell) -> None:
        if self._cells[cell.kind].get(cell.name) is cell:
            del self._cells[cell.kind][cell.name]
            self._names[cell.kind].remove(cell.name)

    def pick(self, kind: str, chance: random.Random, appeal: Callable[[Cell], float]) -> Cell | None:
        """The best of a few, so that the cost does not grow with the archive. Newer ones are drawn more often."""
        names, cells = self._names[kind], self._cells[kind]
        if not names:
            return None
        ages = (chance.random() ** (1 + draw % 3) for draw in range(tuning.TOURNAMENT))
        drawn = [cells[names[-1 - int(len(names) * age)]] for age in ages]
        return max(drawn, key=lambda cell: appeal(cell) * (1 + chance.random()))

    def take_changes(self) -> list[Cell]:
        cells, self._changed = list(self._changed.values()), {}
        return cells

    def merge(self, cells: list[Cell]) -> None:
        for cell in cells:
            known = self.get(cell.kind, cell.name)
            if known is None or (cell.rank, -cell.length) > (known.rank, -known.length):
                self._put(cell)

    def contents(self) -> dict[str, Any]:
        """Each distinct action is written once, and traces refer to it by number."""
        needed: dict[Trace, int] = {}
        cells, steps = [], 0
        for cell in self.all():
            extra = max(0, cell.length - needed.get(cell.trace, 0))
            if steps + extra <= _MOST_STORED_STEPS:
                steps += extra
                needed[cell.trace] = needed.get(cell.trace, 0) + extra
                cells.append(cell)
        # Routes share most of their actions, and an identity is far quicker to look up than a value.
        distinct = {
            id(action): action for trace, length in needed.items() for action in trace.actions[:length]
        }
        numbers: dict[Action, int] = {}
        by_identity = {key: numbers.setdefault(action, len(numbers)) for key, action in distinct.items()}
        traces = [
            [
                trace.seed,
                [by_identity[id(each)] for each in trace.actions[:length]],
                list(trace.states[: length + 1]),
            ]
            for trace, length in needed.items()
        ]
        order = {trace: index for index, trace in enumerate(needed)}
        return {
            "actions": [action_to_data(action) for action in numbers],
            "traces": traces,
            "cells": [[cell.kind, cell.name, order[cell.trace], cell.length, cell.rank] for cell in cells],
        }


def cells_from(contents: dict[str, Any]) -> list[Cell]:
    actions = [action_from_data(data) for data in contents["actions"]]
    traces = [
        Trace(seed, [actions[number] for number in numbers], array("Q", states))
        for seed, numbers, states, *_ in contents["traces"]
    ]
    return [
        Cell(kind, name, traces[trace], length, rank) for kind, name, trace, length, rank in contents["cells"]
    ]


def as_old_routes(cells: list[Cell]) -> list[Cell]:
    """One for each trace: playing its longest route passes the ends of all its others."""
    longest = {cell.trace: cell for cell in sorted(cells, key=lambda cell: cell.length) if cell.length}
    return [Cell(OLD_ROUTE, cell.end, trace, cell.length) for trace, cell in longest.items()]
