"""One playtest, from the trial launch to the result."""

import secrets
import time
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from playtroupe.evidence.calibration import Calibration
from playtroupe.jobs import gaps, preflight, worker
from playtroupe.jobs.backstage import Venue
from playtroupe.jobs.baseline import Baseline
from playtroupe.jobs.bots import play_bots
from playtroupe.jobs.cast import Cast
from playtroupe.jobs.controls import Controls
from playtroupe.jobs.crew import Crew, Worker
from playtroupe.jobs.engagement import Engagement, engage
from playtroupe.jobs.exchange import Exchange
from playtroupe.jobs.lanes import ProcessLane
from playtroupe.jobs.ledger import Ledger
from playtroupe.jobs.options import Options, with_options
from playtroupe.jobs.pricing import Consent
from playtroupe.jobs.prover import Prover
from playtroupe.jobs.pulse import Pulse
from playtroupe.jobs.reporting import export
from playtroupe.jobs.resuming import note_orders
from playtroupe.model.errors import InputError, Interrupted, StoreError, UsageError
from playtroupe.model.events import Event, Listener, Phase, PhaseBegan
from playtroupe.model.findings import Needs, Result, Stats, Status, Stop
from playtroupe.model.game import Game, Setup
from playtroupe.model.replay import Replay
from playtroupe.model.symptoms import Symptom
from playtroupe.model.version import __version__
from playtroupe.reports.export import check_out_folder
from playtroupe.search.batches import Sighting
from playtroupe.store.history import History
from playtroupe.store.states import States
from playtroupe.store.store import Store

if TYPE_CHECKING:
    from playtroupe.jobs.cluster.joining import Cluster, Company
    from playtroupe.jobs.team.shared_job import SharedJob

_LARGEST_DRAWN_SEED = 2**31 - 1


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
        self._pulse: Pulse | None = None
        self._shared: SharedJob | None = None
        self._baseline: Baseline | None = None
        self._company: Company | None = None
        self.seed = secrets.randbelow(_LARGEST_DRAWN_SEED) if options.seed is None else options.seed
        self.seed = options.start.setup.seed if options.start else self.seed
        self.controls = Controls(self._listener)
        self._new_executor, self._consent = new_executor, consent
        self._should_stop, self._told_to_stop = should_stop, False
        self._proof_deadline = float("inf")
        self._result = Result(self.id, self.game.name, self.seed, Stop.CANCELLED, Stats())
        self._not_tested: list[str] = []
        self._goals_seen: set[str] = set()

    def _listener(self, event: Event) -> None:
        if self._pulse:
            self._pulse.hear(event)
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
        from playtroupe.jobs.team.shared_job import SharedJob

        with SharedJob(self.game, self.id, self._front_end, self.cancel, self._cancelled) as self._shared:
            result = self._run()
            return self._shared.finish(self.game, result)

    def _run(self) -> Result:
        began = time.monotonic()
        self.game = with_options(self.game, self._options)
        if self._options.stop_on_goal and not self.game.config.goals:
            raise UsageError("There is no goal to stop on.", "Add --goal REGEX, or [goals] to the config.")
        if self._options.out:
            check_out_folder(self._options.out)
        self._listener(PhaseBegan(Phase.CHECKING, {}))
        with ExitStack() as stack:
            try:
                engagement = stack.enter_context(
                    engage(self.game, self._options, self._consent, self._cancelled, self._shared)
                )
                cluster = self._join_cluster(stack)
                crew = stack.enter_context(
                    Crew(self.game, lambda: self._seconds_left() <= 0, self._new_executor)
                )
                workers = [crew.hire() for _ in range(self._options.worker_count())]
                trial = preflight.preflight(crew, workers[0], self.seed)
                self._company = cluster.enlist(crew, self._options) if cluster else None
            except Interrupted:
                return self._result
            store = Store(self.game.project)
            try:
                pulse = self._pulse = Pulse(store, self.id, began)
                self._begin(store, engagement)
                self._play_and_prove(crew, workers, trial, store, engagement)
            except BaseException as error:
                self.cancel()
                pulse.end(error)
                with closing(store), suppress(StoreError):
                    store.end_job(replace(self._result, stop=Stop.FAILED))
                raise
        with closing(store):
            notes = ("Room ran short, so replays lost their recorded screens.",) * store.artifacts.trimmed
            result = replace(
                self._result, processes_left=crew.processes_left, notes=self._result.notes + notes
            )
            with suppress(StoreError):
                store.end_job(result)
            pulse.end(result)
        return export(result, self.game, self._options.out, self._cancelled) if self._options.out else result

    def _join_cluster(self, stack: ExitStack) -> "Cluster | None":
        if not self._options.cluster:
            return None
        from playtroupe.jobs.cluster.joining import connected

        return stack.enter_context(connected(self._options.cluster))

    def _begin(self, store: Store, engagement: Engagement | None) -> None:
        if (earlier := self._options.resumes) and not States(store).take_over(earlier):
            raise InputError(
                f"Job {earlier} is running, or has just been resumed elsewhere.", "See: playtroupe jobs"
            )
        store.begin_job(self.id, self.game, self.seed)
        with suppress(StoreError):
            note_orders(
                store, self.id, self._named, self._options, engagement.casting.personas if engagement else ()
            )
            if earlier:
                History(store).note_resumed(earlier, self.id)

    def _play_and_prove(
        self,
        crew: Crew,
        workers: list[Worker],
        trial: Calibration,
        store: Store,
        engagement: Engagement | None,
    ) -> None:
        ledger = Ledger(store, self.game, self.id, self._listener)
        conditions = preflight.conditions(crew, trial)
        limitations, hands = preflight.limitations(crew, trial), len(workers)
        if company := self._company:
            self._release(crew, workers)
            workers, conditions = company.players, company.conditions(conditions)
            limitations, hands = limitations + company.notes, Options().worker_count()
        for limitation in limitations:
            ledger.note(limitation)
        prover = Prover(crew, ledger, self._listener, self._seconds_left)
        venue = Venue(
            self.id, crew, store, ledger, prover, self.controls, Exchange(), self._listener, self._cancelled
        )
        cast = Cast(venue, engagement, self._options) if engagement else None
        provenance = {"version": __version__, "game_hash": crew.machine.build} | (
            cast.provenance() if cast else {}
        )
        try:
            if trial.failure:
                assert isinstance(trial.failure.expects, Symptom)
                needs = Needs.NOTHING if trial.fails_plainly else Needs.UNTRIED
                prover.add(Sighting(trial.failure.expects, trial.failure, trial.first_screen.text), needs)
                self._not_tested.append("Play: the game failed before it took any input.")
                stop, stats = Stop.UNPLAYABLE, Stats(episodes=1)
                self._release(crew, workers)
            else:
                self._listener(PhaseBegan(Phase.PLAYING, conditions))
                stop, stats = self._play(venue, workers, trial.setup, cast)
            self._listener(PhaseBegan(Phase.PROVING, conditions))
        except BaseException:
            self.cancel()
            if cast:
                cast.wait()
            raise
        finally:
            self._proof_deadline = time.monotonic() + self._options.proof_seconds
            unsettled_hangs = prover.finish(hands)
        self._not_tested += gaps.unproven_goals(self.game.config, prover, self._goals_seen)
        self._not_tested += gaps.unjudged_steps(prover, unsettled_hangs)
        findings = [replace(each, found_by=prover.finders_of(each)) for each in ledger.findings.values()]
        findings = list(map(self._baseline.marked, findings)) if self._baseline else findings
        result = replace(
            self._result,
            stats=stats,
            findings=tuple(sorted(findings, key=lambda f: (list(Status).index(f.status), f.id))),
            routes=tuple(ledger.routes.values()),
            conditions=conditions,
            not_tested=tuple(self._not_tested),
            notes=tuple(ledger.notes),
            provenance=provenance,
        )
        result = cast.added_to(result) if cast else result
        self._result = replace(result, stop=Stop.CANCELLED if self._cancelled() else stop)

    def _release(self, crew: Crew, workers: list[Worker]) -> None:
        for each in workers:
            each.submit(worker.end_play)
            crew.release(each)
        crew.side_by_side = True

    def _play(
        self, venue: Venue, workers: list[Worker], setup: Setup, cast: Cast | None
    ) -> tuple[Stop, Stats]:
        options, config = self._options, self.game.config
        start = Replay(setup, config.opening)
        venue.crew.side_by_side = False
        if cast:
            cast.begin(None if options.from_frontier else start)
        if options.baseline:
            self._baseline = Baseline(venue.crew, venue.prover)
        for unproven in venue.store.findings(options.resumes) if options.resumes else ():
            if not unproven.always_replays:
                venue.prover.add(Sighting(unproven.symptom, unproven.replay, unproven.screen))
        if not options.fresh:
            venue.prover.try_again(venue.store.findings_of(self.game))
            venue.prover.routes.try_again(venue.store.routes_of(self.game))
        bots = play_bots(venue, workers, setup, options)
        self._release(venue.crew, workers if bots.stop is not Stop.FAILED else [])
        self._result = replace(self._result, curve=bots.curve, places=bots.places)
        self._goals_seen, checked = bots.goals_seen, bots.checked_invariants
        if cast:
            cast.wait((bots.furthest or start) if options.from_frontier else None)
            for backstage in cast.backstages.values():
                self._goals_seen |= backstage.goals_seen
                checked |= backstage.checked_invariants
        if bots.stop is Stop.UNPLAYABLE:
            self._not_tested.append("Play: the program ends without taking input, or is allowed none.")
        self._not_tested += gaps.unchecked_invariants(config, checked)
        return bots.stop, bots.stats
