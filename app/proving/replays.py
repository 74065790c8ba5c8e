"""Replay, verify and minimize, for a replay that already exists."""

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from playtroupe.drivers import open_driver
from playtroupe.drivers.contract import Films
from playtroupe.evidence.replaying import Outcome, StepWatcher, Trial, play
from playtroupe.evidence.screens import Divergence, first_divergence
from playtroupe.evidence.verify import Verdict, verify
from playtroupe.model.errors import InputError, PlaytroupeError
from playtroupe.model.game import Clock, Game
from playtroupe.model.replay import Replay, change_between
from playtroupe.model.results.findings import Finding, Needs, Status
from playtroupe.model.text import counted
from playtroupe.project import keeping, triage
from playtroupe.project.subjects import Subject, finding_subject
from playtroupe.proving import proof
from playtroupe.reports.export import add_replay
from playtroupe.store.store import Store
from playtroupe.workers.pool import Pool

_SECONDS_TO_SHRINK = 60
NO_CLOCK = "It was recorded with clock control, which this machine lacks, so the game chose its own seed."


@dataclass(frozen=True, slots=True)
class Replayed:
    outcome: Outcome
    divergence: Divergence | None
    notes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Minimized:
    verdict: Verdict
    before: int
    path: Path
    finished: bool = False


def playable(replay: Replay, clocks: tuple[Clock, ...]) -> Replay:
    return (
        replay
        if replay.setup.clock in clocks
        else replace(replay, setup=replace(replay.setup, clock=Clock.REAL))
    )


def replay(
    subject: Subject,
    watcher: StepWatcher | None = None,
    pictured_steps: int = 0,
    show: Callable[[int, Any], None] | None = None,
) -> Replayed:
    """`show` is given each frame, as in `Films`."""
    subject.require_secrets()
    config = subject.game.config
    with closing(open_driver(subject.game)) as driver:
        if show and isinstance(driver, Films):
            driver.film(show)
        possible = playable(subject.replay, driver.clocks())
        outcome = play(
            driver,
            config,
            Trial(possible, frames=True, pictured_steps=pictured_steps, rendered=bool(pictured_steps)),
            watcher,
        )
    notes = [*subject.notes, *([NO_CLOCK] if possible is not subject.replay else [])]
    if change := change_between(subject.replay.build, outcome.build):
        notes.append(change)
    return Replayed(outcome, first_divergence(subject.replay, outcome.frames, config.volatile), tuple(notes))


def _with_expectation(subject: Subject, pool: Pool) -> Replay:
    """A Playtestr replay does not say what should come of it, so one play finds out."""
    subject.require_secrets()
    possible = playable(subject.replay, pool.machine.clocks)
    if possible.expects:
        return possible
    outcome = pool.replay(Trial(possible))
    if outcome.symptom is None:
        raise InputError(
            f"{subject.path} names no failure, and playing it shows none.", "There is nothing to prove."
        )
    return replace(possible, expects=outcome.symptom)


def _update(subject: Subject, finding: Finding, verdict: Verdict, pool: Pool) -> Verdict:
    finding = proof.judged(finding, verdict)
    if finding.status is Status.VERIFIED:
        finding = proof.controlled(finding, pool)
    with closing(Store(subject.game.project)) as store:
        store.save_finding(finding, subject.game)
    return verdict


def verify_subject(subject: Subject, should_stop: Callable[[], bool] = lambda: False) -> Verdict:
    """A stored finding takes the new status."""
    with Pool(subject.game, should_stop) as pool:
        verdict = verify(_with_expectation(subject, pool), subject.game.config, pool.replay_all)
        return _update(subject, subject.finding, verdict, pool) if subject.finding else verdict


def minimize_subject(
    subject: Subject,
    seconds: float,
    on_progress: Callable[[Replay], None] = lambda _: None,
    should_stop: Callable[[], bool] = lambda: False,
) -> Minimized:
    """A stored finding takes the smaller replay. Any other file stays as it is, and gets a smaller one beside it."""
    game, before = subject.game, len(subject.replay.actions)
    with Pool(game, should_stop) as pool:
        original = _with_expectation(subject, pool)
        smaller = proof.shrunk(original, pool, seconds, on_progress)
        verdict = verify(smaller.replay, game.config, pool.replay_all)
        if verdict.status is not Status.VERIFIED:
            return Minimized(verdict, before, subject.path)
        if subject.finding:
            _update(
                subject,
                replace(subject.finding, minimal=smaller.finished, needs=Needs.UNTRIED),
                verdict,
                pool,
            )
            return Minimized(verdict, before, subject.path, smaller.finished)
    path = add_replay(subject.path.parent, f"{subject.path.stem}.min.json", verdict.replay, game)
    return Minimized(verdict, before, path, smaller.finished)


def keep_shrunk(game: Game, finding: Finding, tell: Callable[[str], None]) -> Path:
    """Keeps it as a regression test, once shrinking has had the time that its job could not give it."""
    if finding.always_replays and not finding.minimal:
        tell(f"Shrinking {finding.id} first, from {counted(len(finding.replay.actions), 'action')}…")
        with suppress(PlaytroupeError):  # It can be kept as it is, even if the game no longer starts.
            minimize_subject(finding_subject(game, finding), _SECONDS_TO_SHRINK)
        finding = triage.finding(game, finding.id)
    path = keeping.keep(game, finding)
    if not finding.minimal:
        tell(f"{finding.id} has not finished shrinking. `playtroupe minimize` goes on; then keep it again.")
    return path


def stored_findings(project: Path, job: str | None = None) -> list[Finding]:
    if not Store.exists(project):
        return []
    with closing(Store(project)) as store:
        if job and not (job.isascii() and store.has_job(job)):
            raise InputError(
                f"There is no job {job!r} in {store.folder}.", "Leave out --job to list all findings."
            )
        return store.findings(job)
