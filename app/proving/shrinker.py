"""Takes a finding that has replayed the rest of the way: shrunk, merged with its twins, tried without us."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from playtroupe.drivers.contract import Patience
from playtroupe.evidence.causes import overflows
from playtroupe.evidence.replaying import Trial
from playtroupe.model.replay import Replay
from playtroupe.model.results.events import Listener, Shrinking
from playtroupe.model.results.findings import Finding, Needs, Status
from playtroupe.model.symptoms import Kind
from playtroupe.proving import proof
from playtroupe.proving.findings_log import FindingsLog
from playtroupe.proving.proof_queue import ProofQueue, Urgency
from playtroupe.workers.pool import Pool

_FIRST_TURN_SECONDS, _LONGEST_TURN_SECONDS, _MOST_TURNS = 4, 16, 12
_SECONDS_TO_VERIFY = 5
_SHORT_ENOUGH = 3


class Shrinker:
    """Findings take turns, so that one long replay cannot use up the time of all."""

    def __init__(
        self,
        pool: Pool,
        log: FindingsLog,
        listener: Listener,
        queue_for: Callable[[Finding], ProofQueue],
        seconds_left: Callable[[], float],
        patience: Callable[[], Patience],
    ) -> None:
        self._pool, self._log, self._listener = pool, log, listener
        self._queue_for, self._seconds_left, self._patience = queue_for, seconds_left, patience
        self._shortest: dict[str, Replay] = {}
        self._refused: dict[str, set[int]] = {}

    def note_sighting(self, finding_id: str, replay: Replay) -> None:
        known = self._shortest.get(finding_id, replay)
        self._shortest[finding_id] = min(known, replay, key=lambda each: len(each.actions))

    def add(self, finding: Finding, turn: int = 0) -> None:
        urgency, size = (Urgency.SHRINK_MORE, 0) if turn else (Urgency.SHRINK, len(finding.replay.actions))
        self._queue_for(finding).put(urgency, partial(self._take_turn, finding, turn), size)

    def _start_of(self, finding: Finding) -> Replay:
        """Play may since have come upon a shorter way."""
        replay = self._shortest.pop(finding.id, finding.replay)
        shorter = len(replay.actions) < len(finding.replay.actions) and finding.symptom.kind is not Kind.HANG
        return replay if shorter and self._pool.replay(Trial(replay)).reproduced else finding.replay

    def _seconds(self, hang: bool, turn: int) -> float:
        if hang:
            return min(_LONGEST_TURN_SECONDS, self._seconds_left() - 3 * self._pool.game.config.timeouts.hang)
        left = self._seconds_left()
        return min(
            _FIRST_TURN_SECONDS * (turn + 1), _LONGEST_TURN_SECONDS, max(left - _SECONDS_TO_VERIFY, left / 2)
        )

    def _take_turn(self, finding: Finding, turn: int) -> None:
        pool, log, hang = self._pool, self._log, finding.symptom.kind is Kind.HANG
        if finding.id not in log.findings:
            return
        twin = log.twin_of(finding)
        if twin and len(twin.replay.actions) <= _SHORT_ENOUGH and overflows(finding.replay, pool.replay):
            log.merge(finding, twin)
            return
        smaller = proof.shrunk(
            self._start_of(finding),
            pool,
            self._seconds(hang, turn),
            lambda best: self._listener(Shrinking(finding.id, len(best.actions))),
            self._refused.setdefault(finding.id, set()),
        )
        candidate = proof.with_replay(finding, smaller)
        if hang and (twin := log.twin_of(candidate)):
            log.merge(candidate, twin)  # That saves waiting it out three times more.
            return
        holds = True
        if proof.is_unchanged(finding, smaller):
            finding = replace(finding, minimal=smaller.finished)
        elif holds := (candidate := proof.verified(candidate, pool, self._patience())).always_replays:
            finding = replace(candidate, needs=Needs.UNTRIED)
        if not finding.attempts:
            finding = proof.verified(finding, pool, self._patience())
        with log.lock:
            if finding.minimal and (twin := log.twin_of(finding)):
                log.merge(finding, twin)
                finding = twin
            else:
                log.put(finding)
        more = holds and finding.always_replays and not finding.minimal and turn < _MOST_TURNS
        if more and self._seconds(hang, turn + 1) > _FIRST_TURN_SECONDS:
            self.add(finding, turn + 1)
        urgency = Urgency.CONTROL if finding.minimal else Urgency.LAST
        self._queue_for(finding).put(urgency, partial(self._control, finding.id))
        if pool.machine.renders and not hang and (finding.minimal or not more):
            self._queue_for(finding).put(Urgency.LAST, partial(self._picture, finding.id))

    def _picture(self, finding_id: str) -> None:
        finding = self._log.findings.get(finding_id)
        if finding and finding.always_replays and (picture := proof.picture_of(finding, self._pool)):
            with self._log.lock:
                if (
                    now := self._log.findings.get(finding_id)
                ) and now.replay.actions == finding.replay.actions:
                    self._log.put(replace(now, picture=picture))

    def _control(self, finding_id: str) -> None:
        finding = self._log.findings.get(finding_id)
        if finding and finding.status is Status.VERIFIED and finding.needs is Needs.UNTRIED:
            checked = proof.explained(proof.controlled(finding, self._pool), self._pool)
            with self._log.lock:
                if (now := self._log.findings.get(finding_id)) and now.replay == finding.replay:
                    # Another thread may meanwhile have finished shrinking it, or taken its picture.
                    self._log.put(replace(checked, minimal=now.minimal, picture=now.picture))
