"""Past jobs: list them, open one again, or compare two."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from playtroupe.model.code.story import Story
from playtroupe.model.game import Game
from playtroupe.model.obstacle import Obstacle
from playtroupe.model.replay import Goal
from playtroupe.model.results.balance import Balance
from playtroupe.model.results.coverage import Coverage, FileCoverage
from playtroupe.model.results.explored import Explored
from playtroupe.model.results.findings import (
    Experiment,
    Finding,
    Place,
    ProposedRule,
    Result,
    Route,
    Stop,
    ranked,
)
from playtroupe.model.results.opinions import Claim, PersonaRun, Summary
from playtroupe.model.results.rule_checks import RuleResult
from playtroupe.model.results.runs import INTERRUPTED, RUNNING, PastJob
from playtroupe.model.results.triage import Entry
from playtroupe.model.results.yields import Yield, Yields
from playtroupe.store.coverage import Coverages
from playtroupe.store.damage import Damaged
from playtroupe.store.history import History
from playtroupe.store.opinions import Opinions
from playtroupe.store.store import Store, short_id


class Comparison(NamedTuple):
    earlier: PastJob
    later: PastJob
    new: list[Entry]
    persisting: list[Entry]
    gone: list[Entry]
    """A recheck has shown that they are fixed."""
    not_seen: list[Entry]
    """The later job did not meet them, which does not say that they are fixed."""


def past_jobs(game: Game) -> list[PastJob]:
    if not Store.exists(game.project):
        return []
    with closing(Store(game.project)) as store:
        return History(store).jobs(game)


def reported_in_no_job(project: Path) -> list[Finding]:
    if not Store.exists(project):
        return []
    with closing(Store(project)) as store:
        return store.findings_in_no_job()


def _as_in_job(finding: Finding, noted: dict[str, Any]) -> Finding:
    known, found_by = noted.get(finding.id, (False, ()))
    return replace(finding, known=known, found_by=tuple(found_by))


def _coverage(files: tuple[FileCoverage, ...], summary: dict[str, Any]) -> Coverage:
    story = Story.from_data(summary["story"]) if summary.get("story") else None
    return replace(Coverage(files, *summary.get("coverage") or ()), story=story)


def reopen(game: Game, job: PastJob) -> Result:
    """Its findings are as they stand today."""
    with closing(Store(game.project)) as store:
        summary, findings, routes = (
            History(store).summary(job.id),
            store.findings(job.id),
            store.routes_of(game, job.id),
        )
        try:
            files = Coverages(store, game).of_job(job.id)
        except Damaged as error:
            files, summary["not_tested"] = (
                (),
                [*summary.get("not_tested", ()), f"How much code ran: {error.cause}"],
            )
    _, runs, written = opinions(game, job.id)
    names = [route.expects.name if isinstance(route.expects, Goal) else "" for route in routes]
    paths = [store.folder / "routes" / f"{short_id(game, name)}.json" for name in names]
    unfinished = {
        RUNNING: "This job is still running.",
        INTERRUPTED: "This job's process ended before it did.",
    }
    return Result(
        job.id,
        job.game,
        job.seed,
        Stop.CANCELLED if job.state in unfinished else Stop(job.state),
        job.stats,
        findings=tuple(_as_in_job(each, summary.get("findings", {})) for each in ranked(findings)),
        provenance=summary.get("provenance", {}),
        curve=tuple(map(tuple, summary.get("curve", ()))),
        places=tuple(Place._make(place) for place in summary.get("places", ())),
        explored=Explored.from_data(summary["explored"]) if summary.get("explored") else None,
        balance=Balance.model_validate(summary["balance"]) if summary.get("balance") else None,
        experiments=tuple(map(Experiment._make, summary.get("experiments", ()))),
        rules=tuple(map(ProposedRule._make, summary.get("rules", ()))),
        plan=tuple(map(RuleResult._make, summary.get("plan", ()))),
        yields=Yields({name: Yield(*each) for name, each in summary.get("yields", {}).items()}),
        coverage=_coverage(files, summary) if files else None,
        unmeasured=summary.get("unmeasured", ""),
        min_coverage=summary.get("min_coverage"),
        obstacle=Obstacle(*summary["obstacle"]) if summary.get("obstacle") else None,
        routes=tuple(map(Route, names, routes, paths)),
        conditions=summary.get("conditions", {}),
        not_tested=tuple(summary.get("not_tested", ())),
        notes=(unfinished[job.state],) if job.state in unfinished else tuple(summary.get("notes", ())),
        processes_left=summary.get("processes_left"),
        personas=tuple(runs),
        claims=tuple(claims(game, job.id)),
        summary=written,
    )


def latest_result(game: Game) -> Result | None:
    """Of the latest job that was no simulation."""
    job = next((each for each in past_jobs(game) if not each.is_a_simulation), None)
    return reopen(game, job) if job else None


def latest_balance(game: Game) -> Balance | None:
    for job in past_jobs(game):
        with closing(Store(game.project)) as store:
            if job.is_a_simulation and (stored := History(store).summary(job.id).get("balance")):
                return Balance.model_validate(stored)
    return None


def latest_coverage(game: Game) -> Coverage | None:
    """Of the latest job that measured any, unless a later one found that the game cannot be measured."""
    for job in past_jobs(game):
        with closing(Store(game.project)) as store:
            summary = History(store).summary(job.id)
            if summary.get("unmeasured"):
                return None
            if files := Coverages(store, game).of_job(job.id):
                return _coverage(files, summary)
    return None


def as_it_stands(game: Game, result: Result) -> Result:
    """With the marks, proofs and shrinking that its findings have had since, and what was reported or judged."""
    if not Store.exists(game.project):
        return result
    with closing(Store(game.project)) as store:
        now = [(each, store.find(each.id)) for each in result.findings]
        now += [
            (each, [])
            for each in store.findings(result.job)
            if each.reported_by and each not in result.findings
        ]
        result = replace(result, claims=tuple(Opinions(store).claims(result.job, game)) or result.claims)
    findings = [
        replace(found[0][0], known=old.known, found_by=old.found_by) if found else old for old, found in now
    ]
    return replace(result, findings=tuple({each.id: each for each in findings}.values()))


def claims(game: Game, job: str | None = None) -> list[Claim]:
    if not Store.exists(game.project):
        return []
    with closing(Store(game.project)) as store:
        return Opinions(store).claims(job, game)


def opinions(game: Game, job: str | None = None) -> tuple[str, list[PersonaRun], Summary | None]:
    """By default, of the latest job that had personas."""
    if not Store.exists(game.project):
        return "", [], None
    with closing(Store(game.project)) as store:
        job = job or History(store).latest_with_personas(game)
        return job, Opinions(store).runs(job), Opinions(store).summary(job)


def compare(game: Game, one: PastJob, other: PastJob) -> Comparison:
    earlier, later = sorted((one, other), key=lambda job: job.started_at)
    with closing(Store(game.project)) as store:
        before, after = History(store).finding_ids(earlier.id), History(store).finding_ids(later.id)
        entries = store.entries(game)
        missing = [entry for entry in entries if entry.id in before and entry.id not in after]
        gone = {found.id for entry in missing for found, _ in store.find(entry.id) if found.replay.fixed}
    return Comparison(
        earlier,
        later,
        [entry for entry in entries if entry.id in after and entry.id not in before],
        [entry for entry in entries if entry.id in after and entry.id in before],
        [entry for entry in missing if entry.id in gone],
        [entry for entry in missing if entry.id not in gone],
    )
