"""Finds the player on a plain canvas or a tile map: the two variables that the direction keys move."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from playtroupe.model.actions import Action, Hold, Key
from playtroupe.model.code.signals import Signals
from playtroupe.model.expressions import Value
from playtroupe.model.scene import Position
from playtroupe.search import tuning
from playtroupe.search.world import World

_AVATAR = "variables of the player"
_KEYS = {
    **dict.fromkeys(("left", "a", "ui_left"), (0, -1)),
    **dict.fromkeys(("right", "d", "ui_right"), (0, 1)),
    **dict.fromkeys(("up", "w", "ui_up"), (1, -1)),
    **dict.fromkeys(("down", "s", "ui_down"), (1, 1)),
}


def _direction(action: Action | None) -> tuple[int, int] | None:
    """An axis and a sign."""
    names = action.inputs if isinstance(action, Hold) else (action.name,) if isinstance(action, Key) else ()
    found = {_KEYS[name.lower()] for name in names if name.lower() in _KEYS}
    return found.pop() if len(found) == 1 else None


def _number(value: Value | None) -> float | None:
    return None if value is None or isinstance(value, str | bool) else value


class Avatar:
    def __init__(self, world: World) -> None:
        self._notes = world.notes
        self._moves: Counter[tuple[str, int, int, bool]] = Counter()
        """By variable, the key's axis and sign, and whether the value rose."""
        self._values: dict[str, set[float]] = defaultdict(set)

    def position(self, before: Signals, action: Action | None, now: Signals) -> Position:
        if not self._notes[_AVATAR] and (direction := _direction(action)):
            self._learn(before.variables, now, *direction)
        numbers = [_number(now.variables.get(name)) for name in self._notes[_AVATAR].split("\n")]
        return tuple(each for each in numbers if each is not None) if None not in numbers else ()

    def _learn(self, before: Mapping[str, Value], now: Signals, axis: int, sign: int) -> None:
        for name in now.changed:
            old, new = _number(before.get(name)), _number(now.variables[name])
            if old is not None and new is not None:
                self._moves[name, axis, sign, new > old] += 1
                if len(self._values[name]) < tuning.VALUES_OF_A_VARIABLE:
                    self._values[name].add(new)
        # A speed or a heading follows the keys too, and takes only a few values.
        varied = [name for name, values in self._values.items() if len(values) > tuning.TRIES - 1]
        chosen: list[str] = []
        for each in (0, 1):
            scores = {name: self._agreement(name, each) for name in varied if name not in chosen}
            if max(scores.values(), default=0) < tuning.TRIES:
                return
            chosen.append(max(scores, key=lambda name: scores[name] * len(self._values[name])))
        self._notes.put(_AVATAR, "\n".join(chosen))

    def _agreement(self, name: str, axis: int) -> int:
        """How often opposite keys have moved it in opposite ways, less how often they have not."""
        rises, falls = (
            self._moves[name, axis, sign, True] - self._moves[name, axis, sign, False] for sign in (1, -1)
        )
        return abs(rises - falls) if rises * falls < 0 else 0
