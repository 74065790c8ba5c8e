"""Personas' claims: replayed with no model, merged, stored, and made findings once a person confirms them."""

import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from playtroupe.evidence.verify import verify
from playtroupe.model.errors import InputError, Interrupted, StoreError
from playtroupe.model.game import DATA_FOLDER, Game
from playtroupe.model.replay import Replay
from playtroupe.model.reports import AGENT, PERSON, Conditions, pattern_of
from playtroupe.model.results.events import ClaimChanged, Listener
from playtroupe.model.results.findings import Finding, Status
from playtroupe.model.results.opinions import Claim, ClaimStatus
from playtroupe.project.subjects import game_of
from playtroupe.proving import reported
from playtroupe.proving.findings_log import FindingsLog
from playtroupe.proving.replays import playable
from playtroupe.store.opinions import Opinions
from playtroupe.store.store import SHORTEST_ID, Store, short_id
from playtroupe.workers import worker
from playtroupe.workers.pool import Pool

_NO_CONDITIONS = Conditions()


def _about_the_same(ours: Claim, theirs: Claim) -> bool:
    """Two players who point at the same words have seen the same thing, however they put it."""
    same_words = ours.quote.split() == theirs.quote.split() and ours.personas[0] not in theirs.personas
    return ClaimStatus.DROPPED not in (ours.status, theirs.status) and (same_words or ours.id == theirs.id)


def _is_a_duplicate(claim: Claim, other: Claim) -> bool:
    same = (claim.quote.split(), claim.after, claim.without) == (
        other.quote.split(),
        other.after,
        other.without,
    )
    return same and other.id != claim.id and other.status not in (ClaimStatus.DROPPED, ClaimStatus.DISMISSED)


class ClaimBook:
    def __init__(self, store: Store, pool: Pool, job: str, log: FindingsLog, listener: Listener) -> None:
        self._opinions, self._pool, self._job = Opinions(store), pool, job
        self._log, self._listener = log, listener
        self._lock = threading.Lock()
        self.claims: dict[str, Claim] = {}

    def _replayed(self, claim: Claim) -> Claim:
        if claim.status is not ClaimStatus.UNCHECKED or claim.replay is None:
            return claim
        try:
            verdict = verify(claim.replay, self._pool.game.config, self._pool.replay_all)
        except Interrupted:
            return claim
        if verdict.status is Status.VERIFIED:
            return replace(claim, status=ClaimStatus.REPRODUCED, replay=verdict.replay)
        reason = f"the quote came back in {verdict.reproduced} of {verdict.attempts} replays"
        return replace(claim, status=ClaimStatus.DROPPED, reason=reason)

    def add(self, claim: Claim) -> Claim:
        return self.carry_over(replace(claim, id=short_id(self._pool.game, f"claim {claim.id}")))

    def carry_over(self, claim: Claim) -> Claim:
        claim = self._replayed(claim)
        with self._lock:
            if twin := next((other for other in self.claims.values() if _about_the_same(claim, other)), None):
                claim = replace(twin, personas=tuple(dict.fromkeys((*twin.personas, *claim.personas))))
            elif claim.id in self.claims and claim.status is ClaimStatus.DROPPED:
                return claim
            try:
                claim = self._opinions.save_claim(claim, self._pool.game, self._job)
            except StoreError as error:
                self._log.note(f"{error.cause} Some results are only in this report.")
            self.claims[claim.id] = claim
        self._listener(ClaimChanged(claim))
        return claim


def stored_claims(project: Path, job: str | None = None) -> list[Claim]:
    if not Store.exists(project):
        return []
    with closing(Store(project)) as store:
        if job and not store.has_job(job):
            raise InputError(f"There is no job {job!r} in {project}.", "A run's JSON gives its id.")
        return Opinions(store).claims(job)


def _claim_named(project: Path, id_start: str) -> Claim | None:
    found = [claim for claim in stored_claims(project) if claim.id.startswith(id_start)]
    return found[0] if len(found) == 1 and len(id_start) >= SHORTEST_ID else None


def _where_it_was_said(claim: Claim, replay: Replay, pool: Pool) -> Replay:
    """A persona may quote what an earlier step left on the screen."""
    steps = (
        step
        for step, (text, _) in enumerate(pool.call(worker.said, replay))
        if pattern_of(claim.quote).search(text)
    )
    return replay.until(max(steps, default=len(replay.actions)))


def _as_finding(claim: Claim, game: Game, conditions: Conditions, should_stop: Callable[[], bool]) -> Finding:
    assert claim.replay is not None
    conditions = Conditions(
        (*claim.after, *conditions.after), (*claim.without, *conditions.without), conditions.rule
    )
    with Pool(game, should_stop) as pool:
        replay = _where_it_was_said(claim, playable(claim.replay, pool.machine.clocks), pool)
    seen = reported.sighting(replay, claim.title, claim.quote, conditions, claim.expected, claim.observed)
    return reported.save_finding(game, seen, ", ".join(claim.personas), lambda _: None, should_stop)


def judge_claim(
    project: Path,
    id_start: str,
    judgement: ClaimStatus | None,
    conditions: Conditions = _NO_CONDITIONS,
    trusted: bool = False,
    should_stop: Callable[[], bool] = lambda: False,
) -> Claim:
    """`judgement` is CONFIRMED, which makes it a finding, or DISMISSED, or None to take one back.

    It holds for every claim with the same quote. Later personas hear of dismissals.
    """
    if not (claim := _claim_named(project, id_start)):
        raise InputError(
            f"{id_start!r} does not name one claim in {project}.", "`playtroupe claims` lists the ids."
        )
    if claim.status is ClaimStatus.DROPPED:
        raise InputError(f"That claim was dropped: {claim.reason}.", "Only one with evidence can be judged.")
    with closing(Store(project)) as store:
        opinions = Opinions(store)
        game = game_of(opinions.claim_file(claim.id), project, trusted)
        same = [claim, *(each for each in opinions.claims(game=game) if _is_a_duplicate(claim, each))]
        if judgement is ClaimStatus.CONFIRMED:
            finding = _as_finding(claim, game, conditions, should_stop)
            for each in same:
                opinions.link_claim(each.id, finding.id)
        elif claim.finding:
            same += [each for each in opinions.claims(game=game) if each.finding == claim.finding]
            for finding, _ in store.find(claim.finding):
                if {AGENT, PERSON}.isdisjoint(finding.reported_by.split(", ")):
                    store.forget_finding(finding.id)
        for each in same:
            opinions.judge_claim(each.id, judgement)
        return next(each for each in opinions.claims(game=game) if each.id == claim.id)


def finding_name(project: Path, name: str, trusted: bool = False, confirm: bool = False) -> str:
    """For a claim's id or file, the id of its finding. Any other name comes back as it is."""
    is_its_file = Path(name).resolve().parent.parts[-2:] == (DATA_FOLDER, "claims")
    project = Path(name).resolve().parents[2] if is_its_file else project
    if not (is_its_file or name.isalnum()) or not (claim := _claim_named(project, Path(name).stem)):
        return name
    if not (claim.finding or confirm or claim.status is ClaimStatus.CONFIRMED):
        raise InputError(
            f"{claim.id} is a claim, which only you can judge.",
            f"If it is a bug, make it a finding: playtroupe claims --confirm {claim.id}",
        )
    # Version 0.1 confirmed claims without making findings of them.
    return claim.finding or judge_claim(project, claim.id, ClaimStatus.CONFIRMED, trusted=trusted).finding
