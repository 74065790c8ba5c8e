"""The troupe's episodes: pick a role and a frontier, return there, check the arrival, then explore."""

import math
import random
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from playtroupe.model.actions import Action, Text
from playtroupe.model.config import Config
from playtroupe.model.game import Pace, Setup
from playtroupe.model.observation import Observation
from playtroupe.model.replay import Replay
from playtroupe.model.symptoms import Symptom
from playtroupe.oracles.adapters import adapter_of
from playtroupe.search import edges, frontiers
from playtroupe.search.archive import Cell, Sort, Trace
from playtroupe.search.batches import Assignment, Conclusion
from playtroupe.search.choosing import Mind
from playtroupe.search.hunches import Hunches
from playtroupe.search.moves import Moves
from playtroupe.search.novelty import Novelty
from playtroupe.search.player import Proposal
from playtroupe.search.prompts import NAMES
from playtroupe.search.roles import ATTACKER, COMPLETIONIST, SPEEDRUNNER, Scheduler
from playtroupe.search.situation import Situation
from playtroupe.search.world import World

_LEAST_PATIENCE, _MOST_PATIENCE, _LONGEST_EXPLORATION = 150, 700, 2000
_PATIENCE_WHEN_TAINTED = 60
_STEPS_PER_LEVEL = 500
_STEPS_PER_GAIN = 100
_STUCK_STEPS = 40
_MISSES_TO_GIVE_UP_A_ROUTE = 4
_REFUSALS_TO_GIVE_UP = 200
_NEW_SYMPTOM = 10.0


class Troupe:
    def __init__(self, config: Config, assignment: Assignment) -> None:
        self._config, self._assignment = config, assignment
        self.world = World()
        self._mind = Mind(self.world, random.Random(f"{assignment.setup.seed}/{assignment.index}"))
        self._mind.realtime = assignment.setup.pace is Pace.REALTIME
        self._moves, self._novelty = Moves(self._mind, config), Novelty(self._mind)
        self._scheduler, self._hunches = Scheduler(self.world.roles), Hunches(self._mind)
        self._adapter = adapter_of(config)
        for packed in assignment.inheritance.worlds:
            self.world.inherit(packed, assignment.inheritance.changed)
        if assignment.inheritance.worlds:
            self._mind.chance.seed(
                f"{assignment.setup.seed}/{assignment.index}/{sum(self.world.roles.values())}"
            )
        self._episodes = 0
        self._places: list[str] = []
        self._topics: list[str] = []
        self._trace = Trace(assignment.setup.seed)
        self._target: Cell | None = None
        self._proposal: Proposal | None = None
        self._gain = 0.0
        self._returning = self._mind.tainted = self._past_goal = False

    @property
    def role(self) -> str:
        return self._mind.role.name

    @property
    def objective(self) -> str:
        return self._mind.role.objective

    def _appeal(self, cell: Cell) -> float:
        """Rare, seldom set out from, well equipped and near."""
        world = self.world
        returns = world.returns[f"{cell.sort} {cell.name} {cell.rank}"]
        rarity = (
            1 / math.log2(4 + world.seen[cell.name])
            if cell.sort in (Sort.LINE, Sort.PLACE, Sort.EQUIPPED)
            else 1
        )
        standing = (1 + max(0, cell.rank)) ** (
            3 if cell.sort is Sort.DEPTH else 0 if cell.sort is Sort.PEAK else 1
        )
        return float(rarity**2 * standing / (1 + returns) ** 0.7 / (200 + cell.length) ** 0.3)

    @property
    def places(self) -> int:
        return sum(len(self.world.archive.of(sort)) for sort in (Sort.PLACE, Sort.DEPTH))

    def frontier(self) -> Replay | None:
        return frontiers.unshared(self.world, self._assignment.setup)

    def plan(self, given: Setup | None = None, resting: frozenset[str] = frozenset()) -> Setup:
        mind, setup = self._mind, self._assignment.setup
        chance = mind.chance
        mind.role = (
            COMPLETIONIST
            if given and COMPLETIONIST.name not in resting
            else self._scheduler.choose(self._assignment.index, resting)
        )
        mind.here = Situation(self.world)
        self._moves.begin()
        sort = chance.choices(list(mind.role.frontiers), list(mind.role.frontiers.values()))[0]
        pick = partial(self.world.archive.pick, chance=chance, appeal=self._appeal)
        self._target = (pick(sort) or pick(Sort.EQUIPPED)) if sort and not given else None
        if given:
            setup = given
        elif self._target:
            setup = replace(setup, seed=self._target.trace.seed)
        elif (self._episodes or self._assignment.index or self.world.seen) and not self._assignment.one_seed:
            setup = replace(setup, seed=chance.randrange(2**31))
        if (
            mind.role is ATTACKER
            and self._config.vary_size
            and not given
            and (turn := self.world.habits.add("attacks")) % 2
        ):
            setup = replace(setup, size=edges.odd_size(setup.size, turn // 2))
        self._episodes += 1
        self._trace, self._proposal, self._gain = Trace(setup.seed), None, 0.0
        self._returning, self._mind.tainted, self._past_goal = self._target is not None, False, False
        return setup

    def see(
        self, action: Action | None, seen: Observation, symptom: Symptom | None, at_goal: bool
    ) -> int | None:
        here, proposal = self._mind.here, self._proposal
        self._proposal = None
        here.update(action, seen)
        self._past_goal |= at_goal
        if seen.state or seen.milestones:
            here.take_in(seen.state or {}, seen.milestones)
        if self._config.adapter:
            here.take_in(self._adapter.state(seen.text), self._adapter.milestones(seen.text))
        self._mind.tainted |= seen.size != self._config.size or self._gave_odd_name(proposal)
        learning = not self._returning and not self._mind.tainted
        self._moves.follow(learning)
        if learning or (proposal and proposal.family in (edges.FAMILY, "nonsense")):
            self._moves.learn(proposal, failed=symptom is not None)
        self._trace.actions += [action] if action else []
        self._trace.marks.append(here.mark)
        if not self._mind.tainted and not here.dull:
            self._places.append(here.place)
            self._topics += [here.topic] if here.topic else []
        if symptom:
            self._gain += _NEW_SYMPTOM * (not self.world.seen.add(f"symptom {symptom.signature}"))
        if self._mind.tainted:
            return None
        new_state = self._novelty.is_new_state()
        if learning:
            self._hunches.learn(proposal, self._trace, self._past_goal)
            self._gain += self._novelty.register(self._trace, new_state)
        return here.state if new_state else None

    def _gave_odd_name(self, proposal: Proposal | None) -> bool:
        here = self._mind.here
        if (
            not proposal
            or not isinstance(proposal.action, Text)
            or here.dull
            or proposal.action.text in NAMES
        ):
            return False
        if self._moves.prompts.is_open(here.before.question_id):
            return True
        moved_on = here.view.question_id != here.before.question_id and not here.before.paging
        return moved_on and proposal.family in (edges.FAMILY, "nonsense") and len(proposal.action.text) > 3

    def propose(self) -> Iterator[Proposal]:
        if self._target:
            yield from self._return_to(self._target)
        self._returning = False
        yield from self._explore()

    def _return_to(self, cell: Cell) -> Iterator[Proposal]:
        world, start = self.world, len(self._trace.actions)
        key = f"{cell.sort} {cell.name} {cell.rank}"
        world.returns.add(key)
        if start >= cell.length:
            return
        shortcut = cell.without_detours(start)
        # A route from before the game changed is played as new: what it meets now is what gets recorded.
        unchecked = cell.trace.stale
        self._returning = not unchecked
        worth_trying = len(shortcut) < (cell.length - start) * (
            0.95 if self._mind.role is SPEEDRUNNER else 0.6
        )
        if worth_trying and not unchecked and not world.returns.add(f"shortcut {key} {cell.length}"):
            # Played as new, so that the archive takes it wherever it proves as good.
            self._returning = False
            for action in shortcut:
                yield Proposal(action, "tries a shorter way to a frontier")
            return
        misses = 0
        for index in range(start, cell.length):
            if unchecked and not self._moves.allows(cell.trace.actions[index]):
                misses = 1
                break
            yield Proposal(
                cell.trace.actions[index], "checks an old route" if unchecked else "returns to a frontier"
            )
            misses = (
                0
                if self._trace.marks[-1] == cell.trace.marks[index + 1] or self._mind.tainted
                else misses + 1
            )
            if (
                misses >= _MISSES_TO_GIVE_UP_A_ROUTE
                and self._mind.here.dull_streak >= _MISSES_TO_GIVE_UP_A_ROUTE
            ):
                break
        if misses:
            self._mind.world.habits.add("missed returns")
            if world.returns.add(key, 3) > 10 or unchecked:
                world.archive.drop(cell)

    def _explore(self) -> Iterator[Proposal]:
        """Goes on for as long as new things keep coming."""
        here = self._mind.here
        patience = min(_MOST_PATIENCE, max(_LEAST_PATIENCE, 1.5 * len(self._trace.actions)))
        left, gain, refusals = patience, self._gain, 0
        depth: object = ()
        end = len(self._trace.actions) + _LONGEST_EXPLORATION
        while left > 0 and len(self._trace.actions) < end and refusals < _REFUSALS_TO_GIVE_UP:
            refusals += 1
            # A large game always has something new to say, and a level that leads nowhere would hold the bot.
            if here.player and here.depth != depth:
                depth, end = here.depth, len(self._trace.actions) + _STEPS_PER_LEVEL
            for proposal in self._moves.next_moves():
                self._proposal = proposal
                yield proposal
                left, refusals = left - 1, 0
            left = min(_MOST_PATIENCE, left + (self._gain - gain) * _STEPS_PER_GAIN)
            gain = self._gain
            if self._mind.tainted:
                left = min(left, _PATIENCE_WHEN_TAINTED)
            if here.dull_streak > _STUCK_STEPS * (8 if here.room and not here.is_asked else 1):
                self._moves.blame_last_effect()
                return

    def finish(self) -> None:
        for walked in (self._places, self._topics):
            self._mind.prospects.learn(walked)
            walked.clear()
        self._scheduler.reward(self._mind.role, self._gain)

    def share(self) -> bytes:
        return self.world.take_changes()

    def absorb(self, learned: bytes) -> None:
        self.world.merge(learned)

    def conclude(self) -> Conclusion:
        setup = self._assignment.setup
        return Conclusion(
            self.world.packed(), tuple(self._hunches.sightings(setup)), frontiers.furthest(self.world, setup)
        )
