"""What the tactics share: the weight of a move at a place, from how it fared there."""

import random
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Generic, TypeVar

from playtroupe.model.symptoms import Kind
from playtroupe.perception.language import GOING_BACK, QUITTING
from playtroupe.perception.lines import template_of
from playtroupe.search import tuning
from playtroupe.search.memory.world import World
from playtroupe.search.player import Proposal
from playtroupe.search.state.code_view import CodeView
from playtroupe.search.state.move_conditions import MoveConditions
from playtroupe.search.state.prospects import Prospects
from playtroupe.search.state.roles import MAPPER, Role
from playtroupe.search.state.situation import Situation
from playtroupe.search.state.swarm import Swarm

T = TypeVar("T")

TRIES_OF_A_DEAD_CONTROL = 25
_DRAWS_BETWEEN_WEIGHINGS = 120


@lru_cache(maxsize=4096)
def _leaves(text: str) -> tuple[bool, bool]:
    return bool(QUITTING.search(text)), bool(GOING_BACK.search(text))


class BotState:
    """One bot's view of things during an episode."""

    def __init__(self, world: World, chance: random.Random, code: CodeView | None = None) -> None:
        self.world, self.chance, self.code = world, chance, code
        self.here = Situation(world)
        self.prospects = Prospects(world.seen)
        self.conditions, self.swarm = MoveConditions(), Swarm(chance)
        self.futile: set[str] = set()
        """By site and move: what has been refused since anything last changed."""
        self.role: Role = MAPPER
        self.realtime = self.virtual_clock = False
        self.warm_seeds: list[int] = []
        """Those that have snapshots."""
        self.launch_steps = 0
        """How many steps take as long as the game's own start-up."""
        self.hurries = False
        """A known way can be played with no look between its steps."""
        self.tested: Counter[Kind] = Counter()
        """The experiments that no oracle counts."""
        self.gathers = True
        """The episode goes on for as long as the player picks things up. Otherwise it is a short try."""
        self.climbing = False
        """This episode is after a higher score, and in a hurry."""
        self.nowhere_to_walk = False
        """The last plan on a map found no square worth going to."""
        self.learning_paused = False
        """At an odd size, or under an odd name, every line looks new and none of it is worth learning."""

    def begin(self) -> None:
        self.futile.clear()
        self.conditions.begin()
        self.swarm.begin()
        if self.code:
            self.code.begin()

    @property
    def prompt(self) -> str:
        """Names what the game is asking: by the code that waits where that is known, else by the screen."""
        here = self.here
        return (self.code and self.code.signals.waits_at) or (
            here.view.question_id if here.view.prompt else "keys"
        )

    @property
    def had_effect(self) -> bool:
        """In real time the picture moves whatever is pressed, so only words and numbers tell."""
        here = self.here
        if self.realtime and not (here.player or here.view.menu or here.typed or here.view.seen.surface):
            return bool(here.fresh or here.status.moved or here.site != here.site_before)
        return not here.no_effect

    def appeal(self, label: str) -> float:
        """Untried moves first; then those that lead somewhere seldom seen; hardly ever one that ends the game."""
        here = self.here
        promise = self.conditions.promise(here.site, label)
        at_place = self._appeal_at(here.place, label, promise)
        on_topic = here.topic and self._appeal_at(here.topic, label, promise)
        if at_place and on_topic:
            appeal: float = (at_place * on_topic) ** 0.5
        elif at_place or on_topic:
            appeal = at_place or 2 * (on_topic or 0)
        elif here.player or not self.world.habits[f"made {label}"]:
            return (
                tuning.UNTRIED
                * self.survival(label)
                * (1 if here.player else max(2, self.swarm.weight("", 2)))
            )
        else:
            appeal = (tuning.UNTRIED if here.view.transcript else 2) * self.survival(label)
        return appeal * (
            tuning.FUTILE if f"{here.site} {label}" in self.futile else self.swarm.weight(label, promise)
        )

    def _appeal_at(self, place: str, label: str, promise: int) -> float:
        world, key = self.world, f"{place} {label}"
        if not (tries := world.tries[key]):
            return 0
        outcome = world.outcomes[key]
        if dead_end := tuning.DEAD_END.get(outcome):
            # It may have been the circumstances, and not the move.
            return max(dead_end, tuning.SECOND_CHANCE[outcome] / tries * (promise == 2))
        safety = max(tuning.LEAST_SAFETY, 1 - world.tries[f"mishaps {key}"] / tries) ** tuning.CAUTION
        return self.prospects.pull(place, outcome) * (tuning.WELL_TRIED + 1 / tries) * safety

    def survival(self, label: str) -> float:
        """Low for a move that tends to end the game wherever it is made."""
        endings = self.world.habits[f"ends {label}"]
        return (
            max(
                tuning.LEAST_SURVIVAL,
                1 - endings / (self.world.habits[f"made {label}"] + tuning.BENEFIT_OF_THE_DOUBT),
            )
            ** tuning.CAUTION
            if endings
            else 1.0
        )

    def taste(self, text: str) -> float:
        quits, goes_back = _leaves(text)
        return tuning.QUITTING if quits else self.role.going_back if goes_back else 1.0

    def success(self, name: str, hope: float = 0.5) -> float:
        """How often a key, verb or kind of answer has had an effect."""
        habits = self.world.habits
        return (habits[f"worked {name}"] + hope) / (habits[f"tried {name}"] + 1)

    def record(self, name: str, worked: bool) -> None:
        self.world.habits.add(f"tried {name}")
        if worked:
            self.world.habits.add(f"worked {name}")

    def _doubt(self, control: str) -> float:
        """An offered control that has never done anything is given a fair trial before it is suspected."""
        if not control:
            return 1e-9
        habits, name = self.world.habits, f"control {template_of(control)}"
        on_trial = not habits[f"worked {name}"] and 0 < habits[f"tried {name}"] < TRIES_OF_A_DEAD_CONTROL
        return tuning.CONTROL_ON_TRIAL if on_trial else 1e-9

    def weigh(self, candidates: Sequence[tuple[float, Proposal]]) -> list[float]:
        return [prior * max(self.appeal(move.label), self._doubt(move.control)) for prior, move in candidates]

    def pick(self, candidates: Sequence[tuple[float, Proposal]]) -> Proposal:
        return self.chance.choices(candidates, self.weigh(candidates))[0][1]


class Urn(Generic[T]):
    """Draws from many items by weights that are worked out only now and then."""

    def __init__(self, weigh: Callable[[], dict[T, float]]) -> None:
        self._weigh = weigh
        self._items: list[T] = []
        self._bounds: list[float] = []
        self._draws = 0

    def draw(self, chance: random.Random) -> T:
        if self._draws % _DRAWS_BETWEEN_WEIGHINGS == 0 or self._draws < _DRAWS_BETWEEN_WEIGHINGS:
            weights = self._weigh()
            self._items, self._bounds = list(weights), list(accumulate(weights.values()))
        self._draws += 1
        return self._items[bisect(self._bounds, chance.random() * self._bounds[-1], hi=len(self._items) - 1)]
