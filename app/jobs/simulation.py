"""The job of `playtroupe simulate`. What its plays crash on is proven like any finding."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace

from playtroupe.evidence.calibration import Calibration
from playtroupe.jobs import gaps
from playtroupe.jobs.context import JobContext
from playtroupe.jobs.job import Job
from playtroupe.jobs.personas.persona_runner import PersonaRunner
from playtroupe.jobs.sampling.dealer import Seat
from playtroupe.jobs.sampling.sampler import Sampler
from playtroupe.model.errors import (
    InputError,
    Interrupted,
    LaunchError,
    PlaytroupeError,
    StoreError,
    UsageError,
)
from playtroupe.model.formats.replay_format import replay_text
from playtroupe.model.game import Game
from playtroupe.model.obstacle import Obstacle
from playtroupe.model.results.balance import CASUAL, SKILLED, Balance, Frequency, Meeting
from playtroupe.model.results.events import player_name
from playtroupe.model.results.findings import Finding, Result, Stats, Stop, ranked
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.project.old_builds import old_build
from playtroupe.project.options import Sampling, with_options
from playtroupe.proving.baseline import Baseline
from playtroupe.simulation.estimates import share
from playtroupe.simulation.records import Report
from playtroupe.store.meetings import save_meetings
from playtroupe.workers import preflight
from playtroupe.workers.pool import Pool, Worker

_NEEDS_A_SEARCH = (Kind.SOFTLOCK, Kind.DEAD_CONTROL, Kind.UNWINNABLE, Kind.REPORTED)
_MOST_NOTES = 10


def _can_be_met(symptom: Symptom) -> bool:
    return symptom.kind is Kind.RULE or not (symptom.experiment or symptom.kind in _NEEDS_A_SEARCH)


class Simulation(Job):
    _sampler: Sampler | None = None
    _old: Game | None = None

    @property
    def _sampling(self) -> Sampling:
        assert self._options.sampling
        return self._options.sampling

    def run(self) -> Result:
        sampling, plan = self._sampling, self.game.config.test_plan if self._options.plan else None
        players = [CASUAL, SKILLED, *(each.name for each in (plan.of_kind("player") if plan else ()))]
        if sampling.player not in players:
            raise UsageError(
                f"There is no player named {sampling.player!r}.",
                f"Choose from {', '.join(players)}, or define it with @player in the test plan.",
            )
        with ExitStack() as stack:
            if sampling.against:
                self._old = stack.enter_context(
                    old_build(with_options(self.game, self._options), sampling.against)
                )
            return super().run()

    def _seats(self, stack: ExitStack, workers: list[Worker]) -> list[Seat]:
        if not self._old:
            return [(each,) for each in workers]
        pool = stack.enter_context(Pool(self._old, self._cancelled, self._new_executor))
        others = [pool.start_worker() for _ in workers]
        trial, _ = preflight.try_out(pool, others[0], self.seed, self._options)
        if obstacle := preflight.obstacle(trial):
            raise LaunchError(
                f"The build at {self._sampling.against} cannot be played: {obstacle.cause}.\n{obstacle.screen}".strip(),
                "Compare with another one.",
            )
        return list(zip(workers, others, strict=True))

    def _play(
        self, context: JobContext, workers: list[Worker], trial: Calibration, personas: PersonaRunner | None
    ) -> tuple[Stop, Stats]:
        notes: set[str] = set()

        def hear(report: Report) -> None:
            for sighting in report.sightings:
                context.prover.add(sighting)
            for step in report.steps:
                context.listener(step)
            if len(notes) < _MOST_NOTES:
                notes.update(report.notes)

        context.pool.side_by_side = False
        if self._options.baseline:
            self._baseline = Baseline(context.pool, context.prover)
        stop = Stop.TIME
        with ExitStack() as stack, suppress(Interrupted):
            seats = self._seats(stack, workers)
            sampler = self._sampler = Sampler(
                context, seats, trial.setup, self._sampling, self._options.live, hear
            )
            try:
                sampler.run(self._options.seconds)
            except (InputError, UsageError):
                raise
            except PlaytroupeError as error:
                stop = Stop.FAILED
                context.log.note(f"Play was cut short. {error}")
        self._release(context.pool, workers if stop is not Stop.FAILED else [])
        for note in sorted(notes)[:_MOST_NOTES]:
            context.log.note(note)
        stats = self._sampler.stats if self._sampler else Stats()
        return Stop.PLAYS if stats.episodes == self._sampling.plays else stop, stats

    def _frequencies(self, context: JobContext, sampler: Sampler) -> Iterator[tuple[Finding, Frequency]]:
        sample = sampler.sample
        ids = {signature: context.prover.id_of(symptom) for signature, symptom in sample.symptoms.items()}
        known = {each.id: each for each in context.log.stored()} | context.log.findings
        for finding in known.values():
            if _can_be_met(finding.symptom) and not finding.replay.fixed:
                met = (count for each, count in sample.meetings.items() if finding.id in map(ids.get, each))
                yield finding, Frequency(sum(met), sample.tally.plays)

    def _save_outliers(self, context: JobContext, sampler: Sampler, balance: Balance) -> None:
        for number, curve in enumerate(balance.curves, 1):
            replay = replace(sampler.sample.courses.outliers[curve.name][1], build=balance.build)
            context.log.put_run(player_name(balance.player), f"the highest {curve.name}", replay)
            with suppress(StoreError):
                path = context.store.path("plays", f"{self.id}-{number}.json")
                context.store.write_file(path, replay_text(replay, self.game), self.game)
                curve.replay = str(path.relative_to(self.game.project))

    def _obstacle(self, balance: Balance) -> Obstacle | None:
        if not (balance.overall.plays or self._sampling.actions or balance.overall.crashed):
            why = balance.cut_short[0].name
            return Obstacle(
                f"no play came to an end, mostly because {why}",
                "For figures after a fixed time, pass --actions N. Or give the test plan a @player, "
                "or a goal named won.",
            )
        for bound in balance.bounds:
            if bound.verdict == "not measured":
                return Obstacle(
                    f"the plan bounds {bound.name} ({bound.group}), which was not measured",
                    "Correct its name in BOUNDS, or play more.",
                )
        return None

    def _concluded(self, result: Result, context: JobContext, trial: Calibration) -> Result:
        if not (sampler := self._sampler) or not sampler.sample.tally.plays:
            nothing = Obstacle("no play was finished in time", "Give it more --seconds, or fewer --actions.")
            stopped = result.stop is Stop.CANCELLED
            return replace(result, obstacle=preflight.obstacle(trial) or (None if stopped else nothing))
        balance, frequencies = sampler.balance(), list(self._frequencies(context, sampler))
        self._save_outliers(context, sampler, balance)
        balance.meetings = [
            Meeting(finding=finding.id, title=finding.symptom.title, share=share(*frequency))
            for finding, frequency in sorted(frequencies, key=lambda pair: -pair[1].met)
        ]
        by_id = {finding.id: frequency for finding, frequency in frequencies}
        with suppress(StoreError):
            save_meetings(context.store, by_id)
        findings = (replace(each, frequency=by_id.get(each.id)) for each in result.findings)
        result = replace(result, balance=balance, findings=ranked(findings))
        if result.stop is Stop.CANCELLED:
            return result
        return replace(result, obstacle=gaps.unreplayed_failure(result.findings) or self._obstacle(balance))
