"""One playtest, from the trial launch to the result."""

import secrets
import time
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import closing, suppress
from dataclasses import replace

from playtroupe.evidence.calibration import Calibration
from playtroupe.jobs import preflight, worker
from playtroupe.jobs.campaign import Campaign
from playtroupe.jobs.controls import Controls
from playtroupe.jobs.crew import Crew, Worker
from playtroupe.jobs.exchange import Exchange
from playtroupe.jobs.lanes import ProcessLane
from playtroupe.jobs.ledger import Ledger
from playtroupe.jobs.options import Options
from playtroupe.jobs.play import Play, bot_roles
from playtroupe.jobs.prover import Prover
from playtroupe.model.errors import Interrupted, PlaytroupeError, StoreError, UsageError
from playtroupe.model.events import Listener, Phase, PhaseBegan, player_name
from playtroupe.model.findings import Needs, Result, Stats, Status, Stop
from playtroupe.model.game import Game, Setup
from playtroupe.model.size import Size
from playtroupe.model.symptoms import Symptom
from playtroupe.model.text import counted
from playtroupe.oracles.adapters import adapter_of
from playtroupe.reports.export import check_out_folder, export
from playtroupe.search.batches import Assignment, Sighting
from playtroupe.store.store import Store

_LARGEST_DRAWN_SEED = 2**31 - 1


def _with_options(game: Game, options: Options) -> Game:
    goals = adapter_of(game.config).goals | game.config.goals | {goal: goal for goal in options.goals}
    changes: dict[str, object] = {"goals": goals}
    if options.size:
        changes |= {"size": Size.parse(options.size), "vary_size": False}
    if start := options.start:
        setup = start.setup
        changes |= {"opening": start.actions, "size": setup.size, "vary_size": False}
        changes |= {"clock": str(setup.clock), "pace": str(setup.pace)}
    return replace(game, config=game.config.model_copy(update=changes))


class Job:
    """`run` blocks. `cancel` may be called from any thread, or from a signal handler."""

    def __init__(
        self,
        game: Game,
        options: Options,
        listener: Listener = lambda _: None,
        should_stop: Callable[[], bool] = lambda: False,
        new_executor: Callable[[], Executor] = ProcessLane,
    ) -> None:
        self.id = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
        self.game, self._options, self._listener = game, options, listener
        self.seed = secrets.randbelow(_LARGEST_DRAWN_SEED) if options.seed is None else options.seed
        self.seed = options.start.setup.seed if options.start else self.seed
        self.controls = Controls(listener)
        self._new_executor = new_executor
        self._should_stop, self._told_to_stop = should_stop, False
        self._proof_deadline = float("inf")
        self._result = Result(self.id, self.game.name, self.seed, Stop.CANCELLED, Stats())
        self._not_tested: list[str] = []
        self._goals_seen: set[str] = set()

    def cancel(self) -> None:
        self._told_to_stop = True

    @property
    def _cancelled(self) -> bool:
        return self._told_to_stop or self._should_stop()

    def _seconds_left(self) -> float:
        return 0 if self._cancelled else self._proof_deadline - time.monotonic()

    def run(self) -> Result:
        """Raises a PlaytroupeError if play cannot begin. After that, whatever was found is returned."""
        self.game = _with_options(self.game, self._options)
        if self._options.stop_on_goal and not self.game.config.goals:
            raise UsageError("There is no goal to stop on.", "Add --goal REGEX, or [goals] to the config.")
        if self._options.out:
            check_out_folder(self._options.out)
        self._listener(PhaseBegan(Phase.CHECKING, {}))
        with Crew(self.game, lambda: self._seconds_left() <= 0, self._new_executor) as crew:
            workers = [crew.hire() for _ in range(self._options.worker_count())]
            try:
                trial = preflight.preflight(crew, workers[0], self.seed)
            except Interrupted:
                return self._result
            store = Store(self.game.project)
            try:
                store.begin_job(self.id, self.game, self.seed)
                self._play_and_prove(crew, workers, trial, store)
            except BaseException:
                self.cancel()
                store.close()
                raise
        with closing(store):
            notes = ("Room ran short, so replays lost their recorded screens.",) * store.artifacts.trimmed
            result = replace(
                self._result, processes_left=crew.processes_left, notes=self._result.notes + notes
            )
            with suppress(StoreError):
                store.end_job(result)
        return export(result, self.game, self._options.out) if self._options.out else result

    def _play_and_prove(self, crew: Crew, workers: list[Worker], trial: Calibration, store: Store) -> None:
        ledger = Ledger(store, self.game, self.id, self._listener)
        conditions = preflight.conditions(crew, trial)
        for limitation in preflight.limitations(crew, trial):
            ledger.note(limitation)
        prover = Prover(crew, ledger, self._listener, self._seconds_left)
        try:
            if trial.failure:
                assert isinstance(trial.failure.expects, Symptom)
                needs = Needs.NOTHING if trial.fails_plainly else Needs.UNTRIED
                prover.add(Sighting(trial.failure.expects, trial.failure, trial.first_screen.text), needs)
                self._not_tested.append("Play: the game failed before it took any input.")
                stop, stats = Stop.UNPLAYABLE, Stats(episodes=1)
            else:
                self._listener(PhaseBegan(Phase.PLAYING, conditions))
                crew.side_by_side = False
                if not self._options.fresh:
                    prover.try_again(store.findings_of(self.game))
                    prover.routes.try_again(store.routes_of(self.game))
                campaign = Campaign(store, self.game, crew.machine.build, trial.setup, self._options)
                stop, stats = self._play(workers, trial.setup, campaign, prover, ledger)
            for each in workers if stop is not Stop.FAILED else ():
                each.submit(worker.end_play)
                crew.release(each)
            crew.side_by_side = True
            self._listener(PhaseBegan(Phase.PROVING, conditions))
        except BaseException:
            self.cancel()
            raise
        finally:
            self._proof_deadline = time.monotonic() + self._options.proof_seconds
            unsettled_hangs = prover.finish(len(workers))
        self._sum_up(prover, ledger, unsettled_hangs)
        self._result = replace(
            self._result,
            stop=Stop.CANCELLED if self._cancelled else stop,
            stats=stats,
            findings=tuple(
                sorted(ledger.findings.values(), key=lambda f: (list(Status).index(f.status), f.id))
            ),
            routes=tuple(ledger.routes.values()),
            conditions=conditions,
            not_tested=tuple(self._not_tested),
            notes=tuple(ledger.notes),
        )

    def _play(
        self, workers: list[Worker], setup: Setup, campaign: Campaign, prover: Prover, ledger: Ledger
    ) -> tuple[Stop, Stats]:
        options, config = self._options, self.game.config
        first = Assignment(
            0,
            len(workers),
            setup,
            options.strategy,
            options.stop_on_goal,
            options.live,
            campaign.inheritance,
            one_seed=options.start is not None,
        )
        for each in workers:
            each.opened.result()
        for begun in [
            each.submit(worker.begin_play, replace(first, index=n)) for n, each in enumerate(workers)
        ]:
            begun.result()
        if campaign.inheritance.worlds and options.strategy == "troupe":
            since = (
                ", checking each route since the game or its settings changed" * campaign.inheritance.changed
            )
            ledger.note(f"Went on from what earlier runs learned{since}. --fresh starts anew.")
        bots = [player_name(role) for role in bot_roles(options)]
        self.controls.enrol(bots)
        play = Play(
            workers,
            options,
            config,
            prover,
            self._listener,
            lambda: self._cancelled,
            self.controls,
            Exchange(),
        )
        try:
            stop = play.run()
            conclusion = play.conclude()
            campaign.keep(conclusion.world)
            for hunch in () if self._cancelled else conclusion.hunches:
                prover.add(hunch)
        except PlaytroupeError as error:
            stop = Stop.FAILED
            ledger.note(f"Play was cut short. {error}")
        for bot in bots:
            self.controls.finish(bot)
        if stop is Stop.UNPLAYABLE:
            self._not_tested.append("Play: the program ends without taking input, or is allowed none.")
        self._goals_seen = play.goals_seen
        for rule in (*config.invariants, *adapter_of(config).invariants):
            if rule.title not in play.checked_invariants:
                self._not_tested.append(f"Invariant {rule.title!r}: no step showed all that it names.")
        for code, count in sorted(play.exit_codes.items()):
            ledger.note(
                f"The game exited with code {code} in {counted(count, 'episode')}, with no sign of a crash. "
                "If that is a bug, set normal_exit_codes = [0]."
            )
        return stop, play.stats

    def _sum_up(self, prover: Prover, ledger: Ledger, unsettled_hangs: int) -> None:
        for name in self.game.config.goals:
            if name not in ledger.routes:
                how = (
                    "was seen, but its route did not replay"
                    if name in self._goals_seen
                    else "was never reached"
                )
                self._not_tested.append(f"Goal {name!r} {how}.")
        if unsettled_hangs:
            self._not_tested.append(
                f"{counted(unsettled_hangs, 'slow step')}: no time was left to tell thinking from a hang."
            )
        if prover.long_thoughts:
            self._not_tested.append(
                f"{counted(prover.long_thoughts, 'move')}: the game was still busy after timeouts.hang, but it has "
                "thought long over such moves and then answered. Raise the timeout to wait it out."
            )
        if prover.thoughts.longest >= 1:
            ledger.note(
                f"The game took up to {prover.thoughts.longest:.1f} s over a move, and then answered."
            )
        for title, count in prover.ignored.items():
            ledger.note(f"Ignored by a rule, {counted(count, 'time')}: {title}")
