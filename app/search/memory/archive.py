"""The frontiers: for each thing seen, the best known way back to it."""

import random
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import accumulate
from typing import Any, NamedTuple

from playtroupe.model.actions import Action, action_from_data, action_to_data
from playtroupe.search import tuning

LONGEST_ROUTE = 5000
_MOST_STORED_STEPS = 400_000


class FrontierKind(StrEnum):
    LINE = "line"
    """Something that the game said."""
    PLACE = "place"
    """A room, menu or prompt, by its shortest route."""
    EQUIPPED = "equipped"
    """The same, reached with the most done."""
    PEAK = "peak"
    """A counter at its highest."""
    AMOUNT = "amount"
    """A counter or a thing in a list at one value, by its shortest route."""
    DEPTH = "depth"
    """A level, floor or stage."""
    STATE = "state"
    """One whole screen."""
    IDLE_CONTROL = "idle control"
    """An offered control doing nothing. No role sets out from it."""
    CODE = "code"
    """Just before a step that ran a line with unreached code behind it."""
    EFFECT = "effect"
    """Just after a step that ran new code, ran a loop more often, or brought a comparison nearer."""
    VALUE = "value"
    """One of the game's variables at one value."""
    SCORE = "score"
    """A score, with the room that it was had in. Its name starts with the tier that the score falls in."""
    BEST = "best"
    """The highest score. Its name is the words that show it."""
    POSITION = "position"
    """A square that the player of a graphical game has stood on."""
    HAUL = "haul"
    """The most that has been gathered in one of its scenes."""
    WIN = "win"
    """The shortest way to a victory. Only experiments use it, and the next."""
    DEAD_END = "dead end"
    VIEW = "view"
    """A place of a graphical game, for its picture. No role sets out from it."""


OF_THE_CODE = (FrontierKind.CODE, FrontierKind.EFFECT)
"""Their names are positions, which mean something only in one edition of the code."""


_CAPACITY = {FrontierKind.STATE: 4000}
_USUAL_CAPACITY = 3000


@dataclass(eq=False, slots=True)
class Trace:
    """An episode, which all the cells found in it share."""

    seed: int
    actions: list[Action] = field(default_factory=list)
    marks: list[int] = field(default_factory=list)
    """Where the player stood at the start and after each action. Equal marks mean that nothing was gained between.

    The lowest bit is apart: it says that the step brought news, which may be progress that nothing else shows.
    """
    stale: bool = False
    """It was played before the game last changed."""


class Cell(NamedTuple):
    kind: FrontierKind
    name: str
    trace: Trace
    length: int
    rank: int
    """Higher is better, whatever the length."""

    @property
    def key(self) -> str:
        """What returns to it are counted under."""
        return f"{self.kind} {self.name} {self.rank}"

    def without_detours(self, start: int, careful: bool = False) -> list[Action]:
        """Its route from action `start` on, less every round that came back to the same mark.

        With care, rounds that brought news are kept.
        """
        steps = self.trace.marks[start : self.length + 1]
        news = accumulate(mark & careful for mark in steps)
        marks = [(mark >> 1, count) for mark, count in zip(steps, news, strict=True)]
        last = {mark: index for index, mark in enumerate(marks)}
        route, index = [], last[marks[0]]
        while index < len(marks) - 1:
            route.append(self.trace.actions[start + index])
            index = last[marks[index + 1]]
        return route


class Archive:
    def __init__(self) -> None:
        self._cells: dict[FrontierKind, dict[str, Cell]] = {kind: {} for kind in FrontierKind}
        self._names: dict[FrontierKind, list[str]] = {kind: [] for kind in FrontierKind}
        self._changed: dict[tuple[FrontierKind, str], Cell] = {}

    def get(self, kind: FrontierKind, name: str) -> Cell | None:
        return self._cells[kind].get(name)

    def offer(self, kind: FrontierKind, name: str, trace: Trace, rank: int = 0, back: int = 0) -> bool:
        """Keeps the trace, less `back` actions, if it is the best way there. Returns whether it beat a rank."""
        length, known = len(trace.actions) - back, self._cells[kind].get(name)
        known = None if known and known.trace.stale else known
        if length > LONGEST_ROUTE or (
            known and (known.rank > rank or (known.rank == rank and known.length <= length))
        ):
            return False
        self._changed[kind, name] = cell = Cell(kind, name, trace, length, rank)
        self._put(cell)
        return known is not None and rank > known.rank

    def _put(self, cell: Cell) -> None:
        cells, names = self._cells[cell.kind], self._names[cell.kind]
        if cell.name not in cells:
            names.append(cell.name)
        cells[cell.name] = cell
        capacity = _CAPACITY.get(cell.kind, _USUAL_CAPACITY)
        if len(names) > capacity:
            # Every second one of the older half goes, which keeps some of every age.
            for name in names[: capacity // 2 : 2]:
                del cells[name]
            names[:] = cells

    def reroute(self, cell: Cell, trace: Trace) -> None:
        """The trace so far is a shorter way to the same standing."""
        self._changed[cell.kind, cell.name] = shorter = cell._replace(trace=trace, length=len(trace.actions))
        self._put(shorter)

    def drop(self, cell: Cell) -> None:
        if self._cells[cell.kind].get(cell.name) is cell:
            del self._cells[cell.kind][cell.name]
            self._names[cell.kind].remove(cell.name)

    def pick(self, kind: FrontierKind, chance: random.Random, appeal: Callable[[Cell], float]) -> Cell | None:
        """The best of a few, so that the cost does not grow with the archive. Newer ones are drawn more often."""
        names, cells = self._names[kind], self._cells[kind]
        if not names:
            return None
        drawn = (
            names[-1 - int(len(names) * chance.random() ** (1 + draw % 3))]
            for draw in range(tuning.TOURNAMENT)
        )
        return max(
            (cells[name] for name in drawn),
            key=lambda cell: appeal(cell) * chance.uniform(tuning.LEAST_LUCK, 1),
        )

    def of(self, kind: FrontierKind) -> Collection[Cell]:
        return self._cells[kind].values()

    def all(self) -> list[Cell]:
        return [cell for cells in self._cells.values() for cell in cells.values()]

    def take_changes(self) -> list[Cell]:
        cells, self._changed = list(self._changed.values()), {}
        return cells

    def merge(self, cells: list[Cell]) -> None:
        for cell in cells:
            known = self._cells[cell.kind].get(cell.name)
            if known is None or (not cell.trace.stale, cell.rank, -cell.length) > (
                not known.trace.stale,
                known.rank,
                -known.length,
            ):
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
        numbers: dict[Action, int] = {}
        traces = [
            [
                trace.seed,
                [numbers.setdefault(a, len(numbers)) for a in trace.actions[:length]],
                trace.marks[: length + 1],
                trace.stale,
            ]
            for trace, length in needed.items()
        ]
        order = {trace: index for index, trace in enumerate(needed)}
        return {
            "actions": [action_to_data(action) for action in numbers],
            "traces": traces,
            "cells": [[cell.kind, cell.name, order[cell.trace], cell.length, cell.rank] for cell in cells],
        }


def cells_from(contents: dict[str, Any], changed: bool) -> list[Cell]:
    actions = [action_from_data(data) for data in contents["actions"]]
    traces = [
        Trace(seed, [actions[number] for number in numbers], marks, stale or changed)
        for seed, numbers, marks, stale in contents["traces"]
    ]
    return [
        Cell(FrontierKind(kind), name, traces[trace], length, rank)
        for kind, name, trace, length, rank in contents["cells"]
    ]
