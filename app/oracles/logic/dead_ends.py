"""A long search from one state, to see whether the game can still be won. Search and replay both use it."""

import json
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from enum import Enum
from itertools import islice

from playtroupe.model.actions import Action, action_from_data, action_to_data
from playtroupe.model.observation import Observation
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.oracles.reading import suspicion
from playtroupe.perception.choices import choices
from playtroupe.perception.language import PLAYING_AGAIN, QUITTING, RESTARTING, RESTORING
from playtroupe.perception.view import View

LONGEST_SEARCH = 900
_STEPS_WITH_NOTHING_NEW = 300


class Outlook(Enum):
    WON, UNWINNABLE, UNKNOWN = range(3)


def moves_in(view: View) -> dict[str, tuple[Action, ...]]:
    """The choices that stay within this game. Only where a screen lists them can they all be tried."""
    leaving = (QUITTING, RESTARTING, RESTORING, PLAYING_AGAIN)
    listed = view.options or view.menu or view.seen.controls
    closed = listed and not (view.has_map or (view.seen.surface and view.seen.timer_ms is not None))
    offered = choices(view) if closed else {}
    return {
        label: inputs for label, inputs in offered.items() if not any(each.search(label) for each in leaving)
    }


class WinSearch:
    def __init__(self, winning: Sequence[Action], first: View, latest: Callable[[], Observation]) -> None:
        """`winning` are the actions that won the game from its start."""
        self._winning, self._view, self._latest = winning, first, latest
        self.outlook, self.states = Outlook.UNKNOWN, set[int]()

    def _script(self) -> Iterator[Action]:
        chance = random.Random(0)
        # Each tail of the winning way, since the player may have been put back to any part of it.
        for start in range(0, len(self._winning), 1 + len(self._winning) // 6):
            for action in self._winning[start:]:
                if (action,) in moves_in(self._view).values():
                    yield action
        while moves := list(moves_in(self._view).values()):
            yield from chance.choice(moves)

    def actions(self) -> Iterator[Action]:
        """Each has to be played before the next is asked for."""
        idle = 0
        for action in islice(self._script(), LONGEST_SEARCH):
            yield action
            self._view = view = View(self._latest(), action)
            endings = {line.ending for line in view.prose}
            if "victory" in endings:
                self.outlook = Outlook.WON
            if view.seen.over or endings - {""}:
                return
            idle = idle + 1 if view.state in self.states else 0
            self.states.add(view.state)
            if idle >= _STEPS_WITH_NOTHING_NEW + 10 * len(self._winning):
                self.outlook = Outlook.UNWINNABLE
                return


def dead_end(label: str, reply: str, winning: Sequence[Action], states: int) -> Symptom:
    """`reply` is the template of the line by which the step is known."""
    return suspicion(
        Kind.UNWINNABLE,
        "dead end",
        reply,
        f"After “{label}” the game goes on, and can no longer be won.",
        "A win is still possible, or the game says that it is lost",
        f"Hundreds of moves met only {states} screens, and no win",
        json.dumps([*map(action_to_data, winning)]),
    )


def winning_actions(symptom: Symptom) -> list[Action]:
    with suppress(ValueError, TypeError):  # A kept file may have been edited.
        return [*map(action_from_data, json.loads(symptom.trigger))]
    return []
