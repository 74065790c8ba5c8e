"""A quick look at a test plan, or at an expression, on play that has been recorded. It proves and stores nothing."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from typing import NamedTuple

from playtroupe.jobs.exchange import as_lead
from playtroupe.jobs.rule_results import rule_results
from playtroupe.model.code.signals import PlanState
from playtroupe.model.errors import InputError, Interrupted
from playtroupe.model.game import Game, Setup
from playtroupe.model.plan import PLAN_NAME, Plan, PlanFile
from playtroupe.model.replay import Replay
from playtroupe.model.results.rule_checks import RuleChecks, RuleResult
from playtroupe.model.symptoms import Kind
from playtroupe.oracles.plan.process import PlanProcess
from playtroupe.project.options import Options
from playtroupe.project.plans import with_plan
from playtroupe.reports.plan import counts_of
from playtroupe.reports.steps import steps_line
from playtroupe.search.batches import Assignment, Batch, Highlight, Report, Sighting
from playtroupe.store.damage import Damaged
from playtroupe.store.runs import Runs
from playtroupe.store.store import Store
from playtroupe.workers import worker
from playtroupe.workers.pool import Pool, Worker
from playtroupe.workers.preflight import obstacle, try_out

_BATCH_SECONDS, _SECONDS_FOR_A_SCRIPT, _MOST_SECONDS, _LEAST_ACTIONS = 0.25, 20, 90, 60
_MOST_PLAYS, _MOST_FAILURES_OF_A_RULE, _LONGEST_VALUE, _LONGEST_SAMPLE = 8, 2, 3000, 160


class Tried(NamedTuple):
    plan: Plan
    steps: int
    checks: RuleChecks
    results: tuple[RuleResult, ...]
    failures: tuple[Sighting, ...]
    samples: Mapping[str, object]
    """A value of each name in `STATE`."""
    script_seconds: float

    @property
    def passed(self) -> bool:
        return not (self.failures or self.checks.faults)


def _recorded(game: Game) -> list[Replay]:
    """The latest first."""
    if not Store.exists(game.project):
        return []
    with closing(Store(game.project)) as store:
        runs, plays = Runs(store, game), []
        for run in runs.all()[: -_MOST_PLAYS - 1 : -1]:
            try:
                plays.append(runs.replay(run.id))
            except Damaged:
                continue
        broken = [each.replay for each in store.findings_of(game) if each.symptom.rule_name]
    return [*broken[-_MOST_PLAYS:], *plays]


def _setup(pool: Pool, hand: Worker, plays: Sequence[Replay]) -> Setup:
    if plays:
        return plays[0].setup
    trial, _ = try_out(pool, hand, 1, Options())
    if stuck := obstacle(trial):
        raise InputError(f"It cannot be played: {stuck.cause}.", stuck.next_step)
    return trial.setup


def _scripts_have_ended(plan: Plan, checks: RuleChecks) -> bool:
    ended = {*checks.finished, *checks.broke, *checks.skipped, *checks.faults}
    return all(each.name in ended for each in plan.of_kind("script"))


def try_plan(
    game: Game, should_stop: Callable[[], bool], plays: Sequence[Replay] = (), seconds: float = 1
) -> Tried:
    """Its scripts are played, then those plays and the stored ones, and the bots go on from each."""
    config = game.config
    if not (plan := config.test_plan):
        raise InputError(f"There is no {config.plan or 'test plan'}.", "Write one, or run: playtroupe plan")
    PlanProcess(plan, config)
    checks, reports = RuleChecks(), list[Report]()
    with Pool(game, should_stop) as pool:
        hand = pool.start_worker()
        usable = (each for each in (*plays, *_recorded(game)) if each.setup.size == config.size)
        plays = [
            each for each in usable if not each.setup.keeps_files and each.setup.clock in pool.machine.clocks
        ]
        setup = _setup(pool, hand, plays)
        pool.release(hand)
        code = pool.call(worker.code, setup)
        seen = code.fingerprint if code.can_be_seen else ""
        pool.call(worker.begin_play, Assignment(0, 1, setup, code=seen, watching=frozenset({Kind.RULE})))

        def play(leads: Sequence[Replay], is_done: Callable[[float], bool]) -> None:
            began = time.monotonic()
            while not is_done(time.monotonic() - began):
                batch = Batch(_BATCH_SECONDS, 2**62, config.timeouts.hang, leads=tuple(leads))
                reports.append(pool.call(worker.play, batch))
                checks.add(reports[-1].rule_checks)
                leads = ()
                if should_stop():
                    raise Interrupted

        def has_played_enough(spent: float) -> bool:
            is_little = sum(each.actions for each in reports) < _LEAST_ACTIONS
            return spent > (_SECONDS_FOR_A_SCRIPT if is_little else seconds)

        began, limit = (
            time.monotonic(),
            min(_MOST_SECONDS, _SECONDS_FOR_A_SCRIPT * len(plan.of_kind("script"))),
        )
        play((), lambda spent: _scripts_have_ended(plan, checks) or spent > limit)
        script_seconds = time.monotonic() - began
        play([*filter(None, map(as_lead, plays))], has_played_enough)
        pool.call(worker.end_play)
        best = max(
            (each for report in reports for each in report.highlights.values()), default=None, key=_states
        )
        states = pool.call(worker.states, best.replay) if best and plan.state else []
    shortest: dict[str, Sighting] = {}
    sightings = (each for report in reports for each in report.sightings if each.symptom.rule_name)
    for each in sorted(sightings, key=lambda each: len(each.replay.actions)):
        shortest.setdefault(each.symptom.signature, each)
    return Tried(
        plan,
        sum(each.actions for each in reports),
        checks,
        tuple(each for each in rule_results(config, checks) if each.kind != "invariant"),
        tuple(shortest.values()),
        {name: value for state in states for name, value in state.values.items()},
        script_seconds,
    )


def _states(highlight: Highlight) -> int:
    return highlight.states


def _shown(value: object, longest: int) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= longest else f"{text[:longest]}… ({len(text):,} characters)"


def result_line(result: RuleResult) -> str:
    remark = "" if result.remark.startswith("it ") and "," not in result.remark else result.remark
    return f"{result.kind} {result.name}: {counts_of(result)}" + (f"; {remark}" if remark else "")


def tried_lines(tried: Tried) -> list[str]:
    lines = [f"Tried on {tried.steps:,} steps."]
    for name in tried.plan.state:
        if name in tried.samples:
            lines.append(f"STATE {name} = {_shown(tried.samples[name], _LONGEST_SAMPLE)}")
        elif name not in tried.checks.read:
            lines.append(f"STATE {name} was never read: {tried.checks.unread.get(name, 'it had no value')}")
    for result in tried.results:
        lines.append(result_line(result))
        own = [each for each in tried.failures if each.symptom.rule_name == result.name]
        for each in own[:_MOST_FAILURES_OF_A_RULE]:
            symptom = each.symptom
            lines.append(f"    expected {symptom.expected}, but {symptom.observed}")
            lines.append(f"    steps, not shrunk: {steps_line(each.replay)}")
    return lines


def evaluate(
    game: Game, way: Replay, expressions: Sequence[str], should_stop: Callable[[], bool]
) -> PlanState:
    """At the end of that way, in a process of its own, so that nothing comes of what they call."""
    plan = PlanFile(PLAN_NAME, f"STATE = {dict(zip(expressions, expressions, strict=True))!r}")
    with Pool(with_plan(game, plan), should_stop) as pool:
        pool.call(worker.code, way.setup)
        return pool.call(worker.states, way)[-1]


def value_lines(expressions: Sequence[str], state: PlanState) -> list[str]:
    return [
        f"{each} = {_shown(state.values[each], _LONGEST_VALUE)}"
        if each in state.values
        else f"{each} has no value: {state.problems.get(each, 'the game gave none')}"
        for each in expressions
    ]
