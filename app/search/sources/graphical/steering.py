"""Learns what each input of a graphical game does when it is held: moves the player, opens a menu, or neither."""

import math
from collections import Counter
from itertools import combinations

from playtroupe.model.keys import ARROWS
from playtroupe.model.observation import Observation
from playtroupe.model.scene import Position
from playtroupe.search import tuning

Combo = tuple[str, ...]
_USUAL_KEYS = (*ARROWS, "Space", "w", "a", "s", "d")
_MOST_INPUTS, _MOST_MOVERS = 40, 7


def inputs_of(seen: Observation) -> list[str]:
    named = seen.scene.keys if seen.scene else ()
    if actions := [control.name for control in seen.controls if control.kind == "action"]:
        return [*actions, *named][:_MOST_INPUTS]
    keys = dict.fromkeys((*named, *_USUAL_KEYS)) if seen.takes_keys else ()
    mouse = ["mouse left"] if seen.takes_clicks else []
    return [*mouse, *keys][:_MOST_INPUTS]


def cosine(one: Position, other: Position) -> float:
    lengths = math.hypot(*one) * math.hypot(*other)
    return sum(a * b for a, b in zip(one, other, strict=False)) / lengths if lengths else 0


class Steering:
    def __init__(self) -> None:
        self.tries: Counter[str] = Counter()
        self._interruptions: Counter[str] = Counter()
        self._ways: dict[str, Position] = {}
        """The latest, since a camera that turns changes them."""
        self._moves: Counter[str] = Counter()
        self._movers: list[str] = []
        self._swerving: set[str] = set()
        self.kept_moving: Counter[bool] = Counter()
        """Whether the player did, when an input that had moved it stayed down."""
        self.combos: list[Combo] = [()]
        """Of movers that do not work against each other."""

    @property
    def wants_taps(self) -> bool:
        """As on a tile map, where a press is one step however long it lasts."""
        return self.kept_moving[False] >= tuning.TRIES and not self.kept_moving[True]

    def interrupts(self, name: str) -> bool:
        return 2 * self._interruptions[name] > self.tries[name]

    def begin_try(self, name: str) -> None:
        """Of an input that is held alone. It counts as having brought up a menu until `end_try`."""
        self.tries[name] += 1
        self._interruptions[name] += 1

    def forget_try(self, name: str) -> None:
        """It was made where the player has never been seen to move."""
        self.tries[name] -= 1
        self._interruptions[name] -= 1

    def end_try(self, name: str, way: Position) -> None:
        """`way` is empty if it moved the player no more than holding nothing does."""
        self._interruptions[name] -= 1
        if way:
            if cosine(way, self._ways.get(name, way)) < tuning.SAME_WAY:
                self._swerving.add(name)
            self._ways[name] = way
            self._moves[name] += 1
        movers: list[str] = []
        for each, moves in self._moves.most_common():
            reliable = moves >= tuning.SOMETIMES * self.tries[each] and not self.interrupts(each)
            if self.wants_taps:  # Walls stop most tries, and an undo goes any way.
                reliable = each not in self._swerving
            if reliable and all(
                cosine(self._ways[each], self._ways[other]) < tuning.SAME_WAY for other in movers
            ):
                movers.append(each)
        self._movers = sorted(movers[:_MOST_MOVERS])
        most = 1 if self.wants_taps else max(map(len, self._ways.values()), default=0)
        self.combos = [
            combo
            for count in range(1 if self.wants_taps else 0, 1 + most)
            for combo in combinations(self._movers, count)
            if all(
                cosine(self._ways[a], self._ways[b]) > tuning.OPPOSITE_WAY for a, b in combinations(combo, 2)
            )
        ]

    def renew(self, combo: Combo, way: Position, can_turn: bool) -> None:
        is_level = abs(way[1]) < math.hypot(*way) / 10 if len(way) == 3 else can_turn
        if len(combo) == 1 and is_level:
            self._ways[combo[0]] = way

    def buttons(self, inputs: list[str]) -> list[str]:
        return [name for name in inputs if not (self._moves[name] or self.interrupts(name))]

    def way_of(self, combo: Combo) -> Position:
        ways = (self._ways[name] for name in combo if name in self._ways)
        units = [[axis / math.hypot(*way) for axis in way] for way in ways]
        return tuple(map(sum, zip(*units, strict=False)))

    def rises(self, name: str) -> bool:
        """Such an input is often a jump, which has to be let go before it works again."""
        way = self._ways.get(name, ())
        return not self.wants_taps and cosine(way, (0, -1) if len(way) == 2 else (0, 1, 0)) > tuning.SAME_WAY
