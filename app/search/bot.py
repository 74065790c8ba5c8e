"""What the sources of moves share: the latest step, and how each move has fared."""

import random
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from playtroupe.model.actions import Action, Key, Text
from playtroupe.model.game import Clock, Pace, Setup
from playtroupe.perception.language import GOING_BACK, QUITTING
from playtroupe.perception.lines import template_of
from playtroupe.search import roles, tuning
from playtroupe.search.bandit import Bandit, draw
from playtroupe.search.code_view import CodeView
from playtroupe.search.player import Move
from playtroupe.search.steps.step import Step
from playtroupe.search.world import World

_MOST_WORDS = 20_000
TRIES_OF_A_DEAD_CONTROL = 25
"""An offered control that has never done anything gets this many before it is suspected."""


def label_of(action: Action) -> str:
    """It tells a key from a line, and `action_of` gives either back."""
    if isinstance(action, Text) and action.enter:
        return f">{action.text}"
    return f"^{action.name}" if isinstance(action, Key) and not action.hold_ms else str(action)


@lru_cache(maxsize=8192)
def action_of(label: str) -> Action:
    return Text(label[1:]) if label[0] == ">" else Key(label[1:])


def plain(action: Action, reason: str, *parts: str) -> Move:
    return Move(action, reason, label_of(action), parts)


@lru_cache(maxsize=4096)
def _leaves(text: str) -> tuple[bool, bool]:
    return bool(QUITTING.search(text)), bool(GOING_BACK.search(text))


class Bot:
    def __init__(
        self, world: World, chance: random.Random, setup: Setup, code: CodeView | None = None
    ) -> None:
        self.world, self.chance, self.code = world, chance, code
        self.realtime, self.virtual_clock = setup.pace is Pace.REALTIME, setup.clock is Clock.VIRTUAL
        self.role = roles.MAPPER
        self.gain = 0.0
        """Of this episode."""
        self.moves = Bandit()
        self._leanings: dict[str, float] | None = None
        self.sees_a_window = False
        self.may_skip_steps = False
        """No rule or goal has to see each of them."""
        self.tinkers = False
        """In this episode, settings are as good as any other control."""
        self._times_chosen = Counter[str]()
        self.stand_at(Step())

    def stand_at(self, step: Step) -> None:
        self.step = step
        self.sees_a_window |= step.seen.surface is not None
        self.at_prompt = self.moves.within(step.prompt)
        self.at_place = self.at_prompt.within(step.place, tuning.SHORT_MEMORY)

    def change_style(self) -> None:
        """Even odds undo themselves: gold is spent as it comes. So some play leans on a few moves (swarm testing)."""
        self._leanings = {} if self.chance.random() < tuning.SOMETIMES else None

    def leaning(self, name: str) -> float:
        if self._leanings is None:
            return 1.0
        if name not in self._leanings:
            self._leanings[name] = self.chance.choice((tuning.SLIGHT, 1.0, tuning.FAVOUR))
        return self._leanings[name]

    def taste(self, words: str) -> float:
        """A label that says quit is nearly always true."""
        quits, goes_back = _leaves(words)
        if quits:
            return tuning.SLIGHT
        return self.role.taste(roles.GOING_BACK) if goes_back else 1.0

    def appeal(self, move: Move) -> float:
        rate = self.at_place.rate(move.label)
        if move.control and rate < tuning.MINOR and self._is_on_trial(template_of(move.control)):
            rate = tuning.MINOR
        if self.sees_a_window:
            rate **= tuning.GREED_IN_A_WINDOW
        return rate * self.leaning(move.label)

    def _is_on_trial(self, control: str) -> bool:
        counts = self.world.counts
        return 0 < counts[f"idle {control}"] < TRIES_OF_A_DEAD_CONTROL and not counts[f"worked {control}"]

    def pick(self, candidates: Sequence[tuple[float, Move]]) -> list[Move] | None:
        """One, by its prior and its record."""
        if not candidates:
            return None
        return [candidates[draw([prior * self.appeal(move) for prior, move in candidates], self.chance)][1]]

    def best_of(self, options: Sequence[str], prefix: str) -> str:
        """Of a few that are drawn, mostly from the list's front: one that has paid, or has seldom been chosen."""
        drawn = [options[int(len(options) * self.chance.random() ** 2)] for _ in range(tuning.TRIES)]
        counts = self._times_chosen
        weights = [self.at_prompt.rate(prefix + each) / (1 + counts[each]) for each in drawn]
        chosen = drawn[draw(weights, self.chance)]
        if len(counts) > _MOST_WORDS:
            counts.clear()
        counts[chosen] += 1
        return chosen
