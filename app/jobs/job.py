"""One playtest, from the trial launch to the result."""

import secrets
import time
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from playtroupe.evidence.calibration import Calibration
from playtroupe.jobs import gaps
from playtroupe.jobs.bots import play_bots
from playtroupe.jobs.context import JobContext
from playtroupe.jobs.coverage import CoverageTracker
from playtroupe.jobs.exchange import Exchange
from playtroupe.jobs.heartbeat import Heartbeat
from playtroupe.jobs.personas.authorization import Authorization, authorize
from playtroupe.jobs.personas.persona_runner import PersonaRunner
from playtroupe.jobs.personas.pricing import Consent
from playtroupe.jobs.player_switches import PlayerSwitches
from playtroupe.jobs.rule_results import faulty_rule, rule_results, unchecked
from playtroupe.jobs.sampling.for_personas import figures_for
from playtroupe.model.errors import Interrupted, LaunchError, StoreError, UsageError
from playtroupe.model.game import Game, Setup
from playtroupe.model.replay import Replay
from playtroupe.model.results.events import Event, Listener, Phase, PhaseBegan, RulesCounted
from playtroupe.model.results.findings import Needs, Result, Stats, Stop, ranked
from playtroupe.model.results.rule_checks import RuleChecks
from playtroupe.model.symptoms import Symptom
from playtroupe.model.text import counted
from playtroupe.model.version import __version__
from playtroupe.oracles.plan.process import PlanProcess
from playtroupe.project import resuming
from playtroupe.project.changes import commit_of
from playtroupe.project.options import Options, with_options
from playtroupe.proving.baseline import Baseline
from playtroupe.proving.findings_log import FindingsLog
from playtroupe.proving.prover import Prover
from playtroupe.proving.reporting import export
from playtroupe.reports.export import check_out_folder
from playtroupe.search.batches import Sighting
from playtroupe.search.headway import Headway
from playtroupe.store.store import Store
from playtroupe.workers import preflight, worker
from playtroupe.workers.lanes import ProcessLane
from playtroupe.workers.pool import Pool, Worker

if TYPE_CHECKING:
    from playtroupe.team.shared_job import SharedJob
    from playtroupe.workers.cluster.joining import Cluster, RemotePlayers

_LARGEST_DRAWN_SEED = 2**31 - 1

_SECONDS_TO_LOAD = 20


class Job:
    """`run` blocks. `cancel` may be called from any thread, or from a signal handler."""

    def __init__(
        self,
        game: Game,
        options: Options,
        listener: Listener = lambda _: None,
        should_stop: Callable[[], bool] = lambda: False,
        new_executor: Callable[[], Executor] = ProcessLane,
        consent: Consent | None = None,
    ) -> None:
        self.id = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
        self.game, self._named, self._options, self._front_end = game, game, options, listener
        self._heartbeat: Heartbeat | None = None
        self._shared: SharedJob | None = None
        self._baseline: Baseline | None = None
        self._rule_checks = RuleChecks()
        self._remote: RemotePlayers | None = None
        self.seed = secrets.randbelow(_LARGEST_DRAWN_SEED) if options.seed is None else options.seed
        self.seed = options.start.setup.seed if options.start else self.seed
        self.switches = PlayerSwitches(self._listener)
        self._new_executor, self._consent = new_executor, consent
        self._should_stop, self._told_to_stop = should_stop, False
        self._proof_deadline = float("inf")
        self._result = Result(self.id, self.game.name, self.seed, Stop.CANCELLED, Stats())
        self._not_tested: list[str] = []
        self._goals_seen: set[str] = set()
        self.sightings: list[Sighting] = []
        """Failures that were seen elsewhere, and are to be proven."""
        self._headway = Headway()

    def _listener(self, event: Event) -> None:
        if self._heartbeat:
            self._heartbeat.hear(event)
        if self._shared:
            self._shared.hear(event)
        self._front_end(event)

    def cancel(self) -> None:
        self._told_to_stop = True

    def _cancelled(self) -> bool:
        return self._told_to_stop or self._should_stop()

    def _seconds_left(self) -> float:
        return 0 if self._cancelled() else self._proof_deadline - time.monotonic()

    def run(self) -> Result:
        """Raises a PlaytroupeError if play cannot begin. After that, whatever was found is returned."""
        if not (self.game.config.hub and self._options.hub):
            return self._run()
        from playtroupe.team.shared_job import SharedJob

        with SharedJob(self.game, self.id, self._front_end, self.cancel, self._cancelled) as self._shared:
            result = self._run()
            return self._shared.finish(self.game, result)

    def _run(self) -> Result:
        began = time.monotonic()
        self.game = with_options(self.game, self._options)
        if plan := self.game.config.test_plan:
            PlanProcess(plan, self.game.config)  # One that cannot be loaded fails before anything is spent.
        if self._options.stop_on_goal and not self.game.config.goal_names:
            raise UsageError("There is no goal to stop on.", "Add --goal REGEX, or [goals] to the config.")
        if self._options.out:
            check_out_folder(self._options.out)
        if self._options.changed is not None:
            commit_of(self.game.folder, self._options.changed)
        self._listener(PhaseBegan(Phase.CHECKING, {}))
        with ExitStack() as stack:
            try:
                authorization = stack.enter_context(
                    authorize(self.game, self._options, self._consent, self._cancelled, self._shared)
                )
                cluster = self._join_cluster(stack)
                pool = stack.enter_context(
                    Pool(self.game, lambda: self._seconds_left() <= 0, self._new_executor)
                )
                workers = [pool.start_worker() for _ in range(self._options.worker_count())]
                trial, pool.code = preflight.try_out(
                    pool, workers[0], self.seed, self._options, self._listener
                )
                self._remote = cluster.enlist(pool, self._options) if cluster else None
            except Interrupted:
                return self._result
            store = Store(self.game.project)
            try:
                heartbeat = self._heartbeat = Heartbeat(store, self.id, began)
                self._begin(store, authorization)
                self._play_and_prove(pool, workers, trial, store, authorization)
            except BaseException as error:
                self.cancel()
                heartbeat.end(error)
                with closing(store), suppress(StoreError):
                    store.end_job(replace(self._result, stop=Stop.FAILED))
                raise
        with closing(store):
            notes = ("Room ran short, so replays lost their recorded screens.",) * store.artifacts.trimmed
            result = replace(
                self._result, processes_left=pool.processes_left, notes=self._result.notes + notes
            )
            with suppress(StoreError):
                store.end_job(result)
            heartbeat.end(result)
        return export(result, self.game, self._options.out, self._cancelled) if self._options.out else result

    def _join_cluster(self, stack: ExitStack) -> "Cluster | None":
        if not self._options.cluster:
            return None
        from playtroupe.workers.cluster.joining import connected

        return stack.enter_context(connected(self._options.cluster))

    def _begin(self, store: Store, authorization: Authorization | None) -> None:
        if earlier := self._options.resumes:
            resuming.take_over(store, earlier)
        store.begin_job(self.id, self.game, self.seed)
        with suppress(StoreError):
            resuming.note_orders(
                store,
                self.id,
                self._named,
                self._options,
                authorization.lineup.personas if authorization else (),
            )
            if earlier:
                resuming.note_resumed(store, self.game, earlier, self.id)

    def _play_and_prove(
        self,
        pool: Pool,
        workers: list[Worker],
        trial: Calibration,
        store: Store,
        authorization: Authorization | None,
    ) -> None:
        log = FindingsLog(store, self.game, self.id, self._listener)
        conditions = preflight.conditions(pool, trial)
        limitations, hands = preflight.limitations(pool, trial), len(workers)
        if remote := self._remote:
            self._release(pool, workers)
            workers, conditions = remote.players, remote.conditions(conditions)
            limitations, hands = limitations + remote.notes, Options().worker_count()
        for limitation in (*gaps.mistyped_patterns(self.game.config), *limitations):
            log.note(limitation)
        prover = Prover(pool, log, self._listener, self._seconds_left, len(workers))
        tracker = CoverageTracker(pool.code, self.game, self._options, store, self._listener)
        context = JobContext(
            self.id,
            pool,
            store,
            log,
            prover,
            self.switches,
            Exchange(),
            tracker,
            self._listener,
            self._cancelled,
        )
        personas = PersonaRunner(context, authorization, self._options) if authorization else None
        provenance = {"version": __version__, "game_hash": pool.machine.build} | (
            personas.provenance() if personas else {}
        )
        try:
            if trial.failure:
                assert isinstance(trial.failure.expects, Symptom)
                needs = Needs.NOTHING if trial.fails_plainly else Needs.UNTRIED
                prover.add(Sighting(trial.failure.expects, trial.failure, trial.first_screen.text), needs)
                self._not_tested.append("Play: the game failed before it took any input.")
            elif trial.obstacle:
                self._not_tested.append(f"Play: {trial.obstacle.cause}.")
            if trial.failure or trial.obstacle:
                stop, stats = Stop.UNPLAYABLE, Stats(episodes=1)
                self._release(pool, workers)
            else:
                self._listener(PhaseBegan(Phase.PLAYING, conditions))
                stop, stats = self._play(context, workers, trial, personas)
            self._listener(PhaseBegan(Phase.PROVING, conditions))
        except BaseException:
            self.cancel()
            if personas:
                personas.wait()
            raise
        finally:
            self._proof_deadline = time.monotonic() + self._options.proof_seconds
            unsettled_hangs = prover.finish(hands)
        self._not_tested += gaps.unjudged_steps(unsettled_hangs)
        prover.doubt_rules(self._rule_checks.ambiguous)
        findings = [replace(each, found_by=prover.finders_of(each)) for each in log.findings.values()]
        findings = list(map(self._baseline.marked, findings)) if self._baseline else findings
        result = replace(
            self._result,
            stats=stats,
            findings=ranked(findings),
            routes=tuple(log.routes.values()),
            conditions=conditions,
            not_tested=tuple(self._not_tested),
            stop=stop,
            notes=tuple(log.notes),
            provenance=provenance,
            min_coverage=self._options.min_coverage,
        )
        result = personas.added_to(result) if personas else result
        result = replace(result, stop=Stop.CANCELLED) if self._cancelled() else result
        self._result = self._concluded(result, context, trial)

    def _concluded(self, result: Result, context: JobContext, trial: Calibration) -> Result:
        """With what was not tested, and with why it does not count as a test, if it does not."""
        config, tracker, obstacle = self.game.config, context.coverage, preflight.obstacle(trial)
        not_tested = (
            *gaps.unproven_goals(config, context.prover, self._goals_seen),
            *gaps.unreached_code(tracker, result.coverage, self._options),
            *gaps.unreached_scenes(result.explored),
        )
        if not (obstacle or result.stop is Stop.CANCELLED):
            obstacle = (
                gaps.unreplayed_failure(result.findings)
                or gaps.obstacle_to(result, self._headway, tracker, config, trial.first_screen.text)
                or faulty_rule(config, self._rule_checks, not self._options.black_box)
            )
        return replace(result, obstacle=obstacle, not_tested=(*result.not_tested, *not_tested))

    def _load_the_rest(self, context: JobContext, setup: Setup, reached: tuple[str, ...]) -> None:
        seconds = min(_SECONDS_TO_LOAD, self._options.proof_seconds / 2)
        with suppress(LaunchError, Interrupted):
            loaded = context.pool.call(worker.load_the_rest, setup, reached, seconds)
            for sighting in loaded.sightings:
                context.prover.add(sighting)
            if loaded.left:
                self._not_tested.append(f"Whether {counted(loaded.left, 'more file')} can be loaded.")

    def _release(self, pool: Pool, workers: list[Worker]) -> None:
        for each in workers:
            each.submit(worker.end_play)
            pool.release(each)
        pool.side_by_side = True

    def _play(
        self, context: JobContext, workers: list[Worker], trial: Calibration, personas: PersonaRunner | None
    ) -> tuple[Stop, Stats]:
        options, config, setup = self._options, self.game.config, trial.setup
        start = Replay(setup, config.opening)
        context.pool.side_by_side = False
        if personas:
            personas.begin(None if options.from_frontier else start)
        if options.baseline:
            self._baseline = Baseline(context.pool, context.prover)
        for unproven in context.store.findings(options.resumes) if options.resumes else ():
            if not unproven.always_replays:
                context.prover.add(Sighting(unproven.symptom, unproven.replay, unproven.screen))
        if not options.fresh:
            context.prover.try_again()
            context.prover.routes.try_again(context.store.routes_of(self.game))
        for sighting in self.sightings:
            context.prover.add(sighting)
        bots = play_bots(context, workers, setup, options)
        if personas and personas.has_a_question and bots.stop in (Stop.TIME, Stop.ACTIONS, Stop.WHOLE):
            figures = figures_for(context, workers, setup, bots.stats.play_seconds)
            self._result = replace(self._result, balance=figures)
        self._release(context.pool, workers if bots.stop is not Stop.FAILED else [])
        if bots.explored and options.cheats and config.cheats and not self._cancelled():
            self._load_the_rest(context, setup, bots.explored.scenes_reached)
        self._result = replace(
            self._result,
            curve=bots.curve,
            places=bots.places,
            explored=bots.explored,
            rules=bots.rules,
            experiments=gaps.experiments(config, bots.yields, trial.first_screen)
            if bots.stats.actions
            else (),
            yields=bots.yields,
            coverage=context.coverage.finish(self.id, context.pool.machine.build),
            unmeasured="" if options.black_box else context.coverage.why_unmeasured,
        )
        self._goals_seen, self._rule_checks = bots.goals_seen, bots.rule_checks
        self._headway = bots.headway
        if personas:
            personas.wait((bots.furthest or start) if options.from_frontier else None)
            for recorder in personas.recorders.values():
                self._goals_seen |= recorder.goals_seen
                self._rule_checks.add(recorder.rule_checks)
        if bots.stop is Stop.UNPLAYABLE:
            self._not_tested.append("Play: the program ends without taking input, or is allowed none.")
        results = rule_results(config, self._rule_checks)
        self._result = replace(self._result, plan=results)
        self._not_tested += unchecked(results)
        if results:
            self._listener(RulesCounted(results))
        return bots.stop, bots.stats
