"""The troupe's episodes: return to a frontier, play on while new things come, and keep the routes to them."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from playtroupe.drivers.contract import Glance
from playtroupe.evidence.checkpoints import Checkpoints
from playtroupe.evidence.session import Session
from playtroupe.model.actions import Action, Cheat, Relaunch, Resize, Use
from playtroupe.model.code.source import Code
from playtroupe.model.config import Config
from playtroupe.model.controls import is_a_setting
from playtroupe.model.game import Setup
from playtroupe.model.observation import Activity, Observation
from playtroupe.model.replay import BEST_SCORE, Replay
from playtroupe.model.results.rule_checks import RuleChecks
from playtroupe.model.results.yields import Yields
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.oracles.plan.process import Moment
from playtroupe.search import atlas, frontiers, tuning
from playtroupe.search.archive import LONGEST_ROUTE, Cell, Trace
from playtroupe.search.batches import Assignment, Conclusion
from playtroupe.search.bot import Bot
from playtroupe.search.bursts import Bursts
from playtroupe.search.code_view import CodeView
from playtroupe.search.experiments.asides import Asides
from playtroupe.search.experiments.schedule import Schedule
from playtroupe.search.features import BRANCH, PLACE, features_of, register
from playtroupe.search.planned import Planned, lines_named, words_in
from playtroupe.search.planner import ODD_SIZE, Plan, Planner
from playtroupe.search.player import Move
from playtroupe.search.sources.cheats import Cheating, Cheats
from playtroupe.search.sources.mixer import Mixer
from playtroupe.search.sources.odd import odd_size
from playtroupe.search.steps.reader import StepReader
from playtroupe.search.steps.step import Step
from playtroupe.search.suspicions import Suspicions
from playtroupe.search.sweep import Sweep
from playtroupe.search.tables import RecentSet
from playtroupe.search.valuing import has_stalled, is_browsing, setback_of, worth_to_its_move
from playtroupe.search.words.data_files import words_in_data
from playtroupe.search.world import World


def _is_lifeless(step: Step) -> bool:
    """Nothing has had any effect for long, or for a short while in a window that shows nothing."""
    seen = step.seen
    has_bodies = seen.scene and (seen.scene.player or seen.scene.things)
    is_blank = seen.surface and not (seen.text.strip() or seen.controls or seen.picture or has_bodies)
    return step.idle >= (tuning.IDLE_STEPS if is_blank else 2 * tuning.PATIENCE)


class Explorer:
    def __init__(
        self,
        config: Config,
        assignment: Assignment,
        code: Code,
        checkpoints: Checkpoints[object] | None = None,
        sees_every_step: bool = True,
        latest: Callable[[], Moment | None] = lambda: None,
        cheats: Cheats | None = None,
    ) -> None:
        """Unless it `sees_every_step`, some of its play is in bursts. `latest` is the test plan's view of a step."""
        self._config, self._assignment, self._checkpoints = config, assignment, checkpoints
        self.world = world = World()
        fingerprint = code.fingerprint if code.can_be_seen else ""
        for packed in assignment.inheritance.worlds:
            world.inherit(packed, assignment.inheritance.changed, fingerprint)
        world.notes.put("code", fingerprint)
        test_plan = config.test_plan if Kind.RULE in assignment.watching else None
        self._planned = Planned(world, config.plan, latest)
        self._code = (
            CodeView(code, assignment.aims, world, lines_named(test_plan, code)) if code.can_be_seen else None
        )
        chance = random.Random(f"{assignment.setup.seed}/{assignment.index}/{world.counts['episodes']}")
        self._bot = bot = Bot(world, chance, assignment.setup, self._code)
        self._reader, self._frontiers = StepReader(config, world, self._code), frontiers.Frontiers(bot)
        words = {"data": words_in_data(config, code), "plan": words_in(test_plan)}
        self._mixer = Mixer(bot, config, words, Asides(bot, assignment.watching))
        self._cheats = cheats is not None
        if cheats:
            self._mixer.add(Cheating(bot, cheats))
        self._planner = Planner(bot, config, assignment, self._frontiers)
        self._sweep = Sweep(bot, self._mixer.allows) if code.story and not cheats else None
        sees_every_step |= bool(code.story)
        bot.may_skip_steps = not sees_every_step
        self._bursts = None if sees_every_step else Bursts(bot, self._mixer)
        watching = assignment.watching if config.keys is None else frozenset()
        self._schedule, self._suspicions = Schedule(bot, watching, self._mixer.next_moves), Suspicions(world)
        self._states, self.steps, self._is_led = RecentSet(), 0, False
        self._quiet_steps = 0
        self._ways_out: dict[str, list[Move]] = {}
        """By site: the moves that last ended the game well from there."""
        self._begin(Plan(assignment.setup))
        self.absorb(b"")

    @property
    def role(self) -> str:
        return self._bot.role.name

    @property
    def objective(self) -> str:
        return self._bot.role.objective

    @property
    def places(self) -> int:
        return len(self.world.archive.of(PLACE))

    @property
    def way(self) -> Sequence[Action]:
        return self._plan.way

    @property
    def step(self) -> Step:
        return self._bot.step

    @property
    def is_stuck(self) -> bool:
        patience = tuning.STEPS_BEFORE_BURSTS if self._bot.sees_a_window else tuning.STEPS_BEFORE_CHEATS
        return self._quiet_steps >= patience

    @property
    def has_swept_all(self) -> bool:
        return bool(self._sweep and self._sweep.is_whole and not self._config.opening)

    def learn_from(self, other: "Explorer") -> None:
        self.world.inherit(other.packed(), False, self.world.notes["code"])
        self.absorb(b"")

    def head_for(self, hits: tuple[int, ...]) -> None:
        if self._code:
            self._code.head_for(hits)

    def _begin(self, plan: Plan) -> None:
        self._plan, self._trace = plan, Trace(plan.setup.seed)
        self._move: Move | None = None
        self._branches: set[int] = set()
        self._replayed, self._cost = 0, self._frontiers.cost_of_return(plan.setup.seed, 0)
        self.is_bursting = self._is_distorted = self._past_goal = self._opened = self._was_resumed = False
        self._is_at_a_fork, self._cost_at_checkpoint = False, self._cost
        self._bot.gain = 0.0
        self._bot.stand_at(Step())
        self._bot.change_style()
        self._bot.tinkers = self._bot.sees_a_window and self._bot.chance.random() < tuning.SOMETIMES

    def plan(self, given: Setup | None = None, resting: frozenset[str] = frozenset()) -> Setup:
        usual, warm = self._assignment.setup, self._checkpoints.setups() if self._checkpoints else []
        self._frontiers.warm_seeds = {each.seed for each in warm if each.size == usual.size}
        self._planner.may_burst |= bool(self._bursts) and self._quiet_steps >= tuning.STEPS_BEFORE_BURSTS
        self._bot.role, self._schedule.current = self._planner.role(resting), None
        self._is_led = given is not None
        if given:
            self._begin(Plan(given))
        elif not self._planner.follow_ups and (cell := self._schedule.choose(self._frontiers.launch_cost)):
            setup = replace(usual, seed=cell.trace.seed, keeps_files=self._schedule.keeps_files)
            self._begin(Plan(setup, cell, tuple(cell.route)))
        elif self._sweep and not self._planner.has_a_script_waiting and (cell := self._sweep.next_cell()):
            self._begin(Plan(replace(usual, seed=cell.trace.seed), cell, tuple(cell.route), sweeps=True))
        else:
            self._begin(self._planner.plan())
        if self._plan.setup.size != usual.size:
            self._cost = self._frontiers.launch_cost
        self.world.counts.add("episodes")
        return self._plan.setup

    def wants_checkpoint(self) -> bool:
        """At the start, on arriving where a return took long, where a story forks, and after many slow frames."""
        length = len(self._trace.actions)
        has_arrived = length == len(self._plan.way) and self._replayed >= tuning.SNAPSHOT
        is_at_start = length == len(self._config.opening) and not self._was_resumed
        is_far = self._opened and self._cost >= self._cost_at_checkpoint + tuning.PATIENCE
        is_due = (
            has_arrived or is_at_start or self._is_at_a_fork or (is_far and self.step.where.scene.is_opaque)
        )
        if not is_due or self._is_distorted or self.is_bursting:
            return False
        self._cost_at_checkpoint = self._cost
        return True

    def wants_mark(self) -> bool:
        opened, self._opened = self._opened, False
        return opened

    def saved(self) -> object:
        return self._bot.step, self._trace, self._past_goal

    def resume(self, saved: Any, actions: Sequence[Action], played: int) -> None:
        step, trace, self._past_goal = saved
        self._bot.stand_at(step)
        self._trace, self._replayed, self._was_resumed = trace.until(len(actions)), played, True
        self._cost += played * tuning.BURST_STEP

    def see(
        self, action: Action | None, seen: Observation, symptom: Symptom | None, at_goal: bool
    ) -> int | None:
        bot, trace, before = self._bot, self._trace, self._bot.step
        move, self._move = self._move, None
        step = self._reader.read(before, move, action, seen)
        bot.stand_at(step)
        trace.add(action, step.state)
        trace.has_tinkered |= isinstance(action, Use) and is_a_setting(before.seen.controls, action.control)
        if seen.surface and not action:
            work = step.signals.work / tuning.PROBES_IN_A_STEP
            self._frontiers.launch_cost = min(tuning.LONGEST_OUTING, tuning.LAUNCH_OF_A_WINDOW + work)
        self._cost += move.cost if move else 1
        self._past_goal |= at_goal
        # No route may hold a relaunch.
        self._is_distorted |= isinstance(action, Relaunch) or seen.size != self._config.size
        if isinstance(action, Cheat) and len(trace.actions) > len(self._config.opening):
            self._is_distorted |= not self._cheats
        self._is_distorted |= not self._is_scripted and self._mixer.prompts.distorts(before, step)
        is_returning = self._plan.cell is not None and len(trace.actions) <= len(self._plan.way)
        self._schedule.follow(trace, not (is_returning or self._is_distorted))
        self._is_at_a_fork = bool(
            self._sweep and not self._is_distorted and self._sweep.see(before, step, trace)
        )
        if is_returning:
            self._replayed += 1
            self._opened = len(trace.actions) == len(self._plan.way)
            return None
        self._learn(before, move, step, symptom)
        return step.state if not self._is_distorted and self._states.add(step.state) else None

    @property
    def _is_scripted(self) -> bool:
        """A name that a script or the sweep has given is the same each time, also on the way back to where it led."""
        return (
            self._planned.is_in_a_script
            or self._plan.sweeps
            or len(self._trace.actions) <= len(self._plan.way)
        )

    def _learn(self, before: Step, move: Move | None, step: Step, symptom: Symptom | None) -> None:
        bot, world, trace, seen = self._bot, self.world, self._trace, step.seen
        self.steps += 1
        gain = tuning.MAJOR if symptom and not world.seen.add(f"symptom {symptom.signature}") else 0.0
        rarity = 0.0
        if self._is_distorted:
            gain += tuning.MAJOR if step.new_probes else 0.0
        else:
            can_go_on = step.had_effect and seen.activity is Activity.READY
            found = features_of(step, before, len(trace.actions), world, self._code)
            found += self._planned.features()
            new, rarity, self._opened = register(found, trace, world, can_go_on)
            self._opened &= new >= tuning.MINOR
            # A plan's features may lie anywhere.
            is_idle = not self._config.test_plan and is_browsing(step, self._code)
            gain += new * tuning.SELDOM if is_idle else new
            self._keep_routes(step)
            # A crash is not worth making again, and the words of its trace are not the game's.
            self._mixer.learn(before, move, step, 0 if symptom else gain)
            self._suspicions.learn(before, move, step, trace, self._past_goal)
            atlas.note(world, before, step, trace)
            if self._bursts:
                self._bursts.learn(before, move, step)
            if seen.exit and not symptom:
                self._note_way_out(step)
        bot.gain += gain
        self._quiet_steps = 0 if gain >= tuning.MAJOR else self._quiet_steps + 1
        if move:
            self._reward(
                before, move, step, worth_to_its_move(before, step, rarity, self._code), gain, symptom
            )

    def _reward(
        self, before: Step, move: Move, step: Step, worth: float, gain: float, symptom: Symptom | None
    ) -> None:
        if has_stalled(step):
            self._cost += tuning.HANG
            loss: float = tuning.HANG
        elif step.seen.over or symptom or self._is_distorted or step.has_started_over:
            loss = self._cost_of_ending
        else:
            loss = setback_of(step)
        self._mixer.reward(before, move, worth, gain if step.is_prompted else 0.0, move.cost + loss)

    @property
    def _cost_of_ending(self) -> float:
        """Less than the whole way back, since the only way on is often also a way to lose."""
        way_back = self._frontiers.cost_of_return(self._trace.seed, len(self._trace.actions))
        return float(tuning.PATIENCE + way_back**0.5)

    def _keep_routes(self, step: Step) -> None:
        """Those that end at no feature: to just before a test with unreached code behind it, and to the best score."""
        archive, trace, length = self.world.archive, self._trace, len(self._trace.actions)
        if length > len(self._config.opening) and not self._branches.issuperset(step.path.branches):
            for line in step.path.branches:
                if line not in self._branches:
                    self._branches.add(line)
                    archive.offer(BRANCH, str(line), trace, length - 1)
        score = step.score if step.scored > 0 else None
        if score and score.words and archive.offer(BEST_SCORE, "", trace, length, score.value):
            self.world.notes.put(f"{BEST_SCORE} {score.value}", score.words)

    def _note_way_out(self, step: Step) -> None:
        last = step.history.moves[-2:] if step.before.asks_yes_or_no else step.history.moves[-1:]
        if last and last[-1][1].action == step.action:
            self._ways_out[last[0][0]] = [
                Move(move.action, "leaves by the game's own way out") for _, move in last
            ]

    def glimpse(self, glance: Glance, session: Session) -> None:
        assert self._bursts
        self._schedule.follow(self._trace, learning=False)
        self._quiet_steps += 1
        self._cost += tuning.BURST_STEP * self._bursts.moves[-1].cost
        self._bursts.glimpse(glance, session, self._cost_of_ending)

    def propose(self) -> Iterator[Move]:
        plan = self._plan
        if self._is_led:
            # Another player thought it worth going there, and one try is easily spoiled.
            end = Cell(PLACE, "", self._trace, len(self._trace.actions))
            self._planner.follow_ups += [Plan(plan.setup, end, tuple(end.route))] * tuning.TRIES
        yield from self._return()
        if experiment := self._schedule.current:
            yield from self._play(experiment.moves(self._trace), "experiments")
        elif plan.sweeps and self._sweep:
            yield from self._play(self._sweep.moves(), "sweep")
        elif plan.burst and self._bursts:
            self.is_bursting = True
            yield from self._bursts.propose(plan.burst)
        else:
            for move in self._planned.play(plan.script) if plan.script else ():
                self._move, self._mixer.source = move, "scripts"
                yield move
            if self._planned.symptoms or (plan.script and self._planner.has_a_script_waiting):
                return
            yield from self._play(iter(plan.moves), "")
            yield from self._outing()
            yield from self._ending()

    def _ending(self) -> Iterator[Move]:
        """What would spoil an episode costs nothing at its end."""
        bot, step = self._bot, self._bot.step
        if bot.chance.random() > tuning.SOMETIMES * bot.role.taste(ODD_SIZE):
            return
        resize = Resize(odd_size(step.seen.size, bot.world.counts["resizes"]))
        if step.view.transcript or step.seen.surface or not self._mixer.allows(resize):
            # Quitting runs code too: scores are added up and saved.
            yield from self._play(iter(self._ways_out.get(step.site, ())), "")
            return
        bot.world.counts.add("resizes")
        yield from self._play(iter([Move(resize, "resizes the window")]), ODD_SIZE)
        yield from self._outing()

    def _return(self) -> Iterator[Move]:
        cell, trace = self._plan.cell, self._trace
        for action in self._plan.way[len(trace.actions) :]:
            yield Move(action, "returns to a frontier")
            self._mixer.yields.count("returning", 0)
        has_missed = cell and trace.states[-1] != cell.trace.states[cell.length]
        if cell and has_missed and self.world.counts.add(f"missed {cell.end}") >= tuning.TRIES:
            self.world.archive.drop(cell)

    def _play(self, moves: Iterator[Move], source: str) -> Iterator[Move]:
        for move in moves:
            if not (isinstance(move.action, Resize) or self._mixer.allows(move.action)):
                return
            self._move, self._mixer.source = move, source
            yield move

    def _outing(self) -> Iterator[Move]:
        """Patience grows with what the return cost, so that returning does not eat the budget."""
        bot, actions = self._bot, self._trace.actions
        patience = max(
            tuning.PATIENCE,
            tuning.PATIENCE_PER_COST * self._frontiers.cost_of_return(self._trace.seed, len(actions)),
        )
        if self._trace.seed not in self._frontiers.warm_seeds and not bot.step.seen.surface:
            # A launch may be far slower than it is taken to be, so there are ever fewer.
            patience = max(patience, min(LONGEST_ROUTE, self.steps) * tuning.MINOR)
        left, end = patience, min(LONGEST_ROUTE, len(actions) + max(patience, tuning.LONGEST_OUTING))
        while left > 0 and len(actions) < end and not _is_lifeless(bot.step):
            if self._sweep:
                if self._sweep.is_due or (self.has_swept_all and not self._config.test_plan):
                    return
                self._sweep.wait_a_step()
            gain, left = bot.gain, left - tuning.SELDOM
            for move in self._mixer.next_moves():
                self._move = move
                yield move
                left += 1 if bot.step.went_on else -1
            left = min(2 * patience, left + (bot.gain - gain) * patience)
            if self._is_distorted:
                left = min(left, 2 * tuning.PATIENCE)
            if bot.chance.random() < 1 / tuning.LONG_MEMORY:
                bot.change_style()

    def finish(self) -> list[Symptom]:
        plan = self._plan
        if self.is_bursting and self._bursts and self._bursts.found:
            self._planner.follow_ups += (
                plan._replace(moves=each, burst=0) for each in self._bursts.replays()
            )
        elif self._bursts and self._bursts.is_met_again:
            self._planner.drop_replays()
            self._bursts.forget_news()
        if not (self._schedule.current or plan.sweeps):
            self._planner.reward(plan, self._bot.gain, self._cost)
        self.is_bursting = False
        return self._planned.finish()

    def take_rule_checks(self) -> RuleChecks:
        checks, self._planned.checks = self._planned.checks, RuleChecks()
        return checks

    def frontier(self) -> Replay | None:
        return frontiers.unshared(self.world, self._assignment.setup)

    def packed(self) -> bytes:
        return self.world.packed()

    def share(self) -> bytes:
        return self.world.take_changes()

    def take_yields(self) -> Yields:
        yields, self._mixer.yields = self._mixer.yields, Yields()
        self._schedule.move_counts_to(yields)
        return yields

    def absorb(self, learned: bytes) -> None:
        if learned:
            self.world.merge(learned)
        if self._code:
            self._code.catch_up()

    def conclude(self) -> Conclusion:
        world, setup = self.world, self._assignment.setup
        return Conclusion(
            world.packed(),
            (*self._suspicions.sightings(setup), *self._schedule.sightings(setup)),
            next((cell.replay(setup) for cell in frontiers.furthest_first(world)), None),
            atlas.places(world),
            frontiers.best_score(world, setup),
            atlas.explored(world, setup),
        )
