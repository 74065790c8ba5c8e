"""Personas' claims: replayed with no model, merged, stored, and left for a person to judge."""

import threading
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from playtroupe.evidence.verify import verify
from playtroupe.model.errors import InputError, Interrupted, StoreError
from playtroupe.model.results.events import ClaimChanged, Listener
from playtroupe.model.results.findings import Status
from playtroupe.model.results.opinions import Claim, ClaimStatus
from playtroupe.proving.findings_log import FindingsLog
from playtroupe.store.opinions import Opinions
from playtroupe.store.store import Store, short_id
from playtroupe.workers.pool import Pool

_SHORTEST_ID = 4


def _about_the_same(ours: Claim, theirs: Claim) -> bool:
    """Two players who point at the same words have seen the same thing, however they put it."""
    same_words = ours.quote.split() == theirs.quote.split() and ours.personas[0] not in theirs.personas
    return ClaimStatus.DROPPED not in (ours.status, theirs.status) and (same_words or ours.id == theirs.id)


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


def judge_claim(project: Path, id_start: str, judgement: ClaimStatus | None) -> Claim:
    """`judgement` is CONFIRMED or DISMISSED, or None to take one back. Later personas hear of dismissals."""
    found = [claim for claim in stored_claims(project) if claim.id.startswith(id_start)]
    if len(found) != 1 or len(id_start) < _SHORTEST_ID:
        raise InputError(
            f"{id_start!r} does not name one claim in {project}.", "`playtroupe claims` lists the ids."
        )
    if found[0].status is ClaimStatus.DROPPED:
        raise InputError(
            f"That claim was dropped: {found[0].reason}.", "Only one with evidence can be judged."
        )
    with closing(Store(project)) as store:
        Opinions(store).judge_claim(found[0].id, judgement)
    return next(claim for claim in stored_claims(project) if claim.id == found[0].id)
