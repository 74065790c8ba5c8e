"""Takes a finding that has replayed the rest of the way: shrunk, merged with its twins, tried without us."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from playtroupe.drivers.contract import Patience
from playtroupe.evidence.causes import overflows
from playtroupe.evidence.minimize import Shrunk
from playtroupe.evidence.replaying import Trial
from playtroupe.model.actions import Resize
from playtroupe.model.replay import Replay
from playtroupe.model.results.events import Listener, Shrinking
from playtroupe.model.results.findings import Finding, Needs
from playtroupe.model.symptoms import Kind
from playtroupe.proving import proof
from playtroupe.proving.findings_log import FindingsLog
from playtroupe.proving.proof_queue import ProofQueue, Urgency
from playtroupe.workers.pool import Pool

_FIRST_TURN_SECONDS, _LONGEST_TURN_SECONDS, _MOST_TURNS = 4, 16, 12
_SECONDS_TO_VERIFY = 5
_SHORT_ENOUGH = 3
# Most crashes are minimal by then, and are so verified once instead of twice.
_SECONDS_BEFORE_VERIFYING = 2


def _is_untried(finding: Finding) -> bool:
    return finding.is_proven and finding.needs is Needs.UNTRIED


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
        self._at_usual_size: dict[str, Replay] = {}
        self._resized: set[str] = set()
        self._refused: dict[str, set[int]] = {}

    def note_sighting(self, finding_id: str, replay: Replay) -> None:
        known = self._shortest.get(finding_id, replay)
        self._shortest[finding_id] = min(known, replay, key=lambda each: len(each.actions))
        if self._has_usual_size(replay) and not replay.cheats:
            self._at_usual_size.setdefault(finding_id, replay)
            if finding := self._log.findings.get(finding_id):
                self._consider_size(finding)

    def _has_usual_size(self, replay: Replay) -> bool:
        resizes = any(isinstance(action, Resize) for action in replay.actions)
        return replay.setup.size == self._pool.game.config.size and not resizes

    def _consider_size(self, finding: Finding) -> None:
        """Its steps may need their odd size, as when the map depends on it, though the bug does not."""
        with self._log.lock:
            is_odd = finding.minimal and not self._has_usual_size(finding.replay)
            if is_odd and finding.id in self._at_usual_size and finding.id not in self._resized:
                self._resized.add(finding.id)
                self._queue_for(finding).put(Urgency.SHRINK, partial(self._move_to_usual_size, finding.id))

    def _move_to_usual_size(self, finding_id: str) -> None:
        finding = self._log.findings.get(finding_id)
        if finding and finding.symptom.site:  # Without one, the other sighting may be of another bug.
            other = replace(
                finding, replay=self._at_usual_size[finding_id], minimal=False, needs=Needs.UNTRIED
            )
            other = self.verified_in_short(other) or proof.verified(other, self._pool)
            if other.always_replays:
                self._log.put(other)
                self.add(other)

    def _shrunk(self, finding: Finding, start: Replay, seconds: float) -> Shrunk:
        return proof.shrunk(
            start,
            self._pool,
            seconds,
            lambda best: self._listener(Shrinking(finding.id, len(best.actions))),
            self._refused.setdefault(finding.id, set()),
        )

    def verified_in_short(self, finding: Finding, waiting: int = 1) -> Finding | None:
        """A crash or an exception, shrunk for a moment and then verified. None if its own steps have to be.

        There has to be time left to verify all the findings that are `waiting`, this one among them.
        """
        if (
            finding.symptom.kind not in (Kind.CRASH, Kind.EXCEPTION, Kind.RULE)
            or (finding.symptom.is_suspicion and not finding.symptom.rule_name)
            or not self._queue_for(finding).has_time
            or self._seconds_left() < _SECONDS_TO_VERIFY * (waiting + 2)
            or self._log.twin_of(finding)
        ):
            return None
        smaller = self._shrunk(finding, finding.replay, _SECONDS_BEFORE_VERIFYING)
        shorter = proof.verified(proof.with_replay(finding, smaller), self._pool)
        if shorter.always_replays:
            return shorter
        return replace(shorter, minimal=False) if proof.is_unchanged(finding, smaller) else None

    def add(self, finding: Finding, turn: int = 0) -> None:
        urgency, size = (Urgency.SHRINK_MORE, 0) if turn else (Urgency.SHRINK, len(finding.replay.actions))
        self._queue_for(finding).put(urgency, partial(self._take_turn, finding, turn), size)

    def _start_of(self, finding: Finding) -> Replay:
        """Play may since have come upon a shorter way."""
        replay = self._shortest.pop(finding.id, finding.replay)
        if replay.cheats:
            return finding.replay
        shorter = len(replay.actions) < len(finding.replay.actions) and finding.symptom.kind is not Kind.HANG
        shorter &= self._has_usual_size(replay) or not self._has_usual_size(finding.replay)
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
        # A hang is only verified once it is short.
        if not (hang or finding.minimal or self._queue_for(finding).has_time):
            self._queue_for(finding).put_off(Urgency.SHRINK, partial(self._take_turn, finding, turn))
            return
        twin = log.twin_of(finding)
        if twin and len(twin.replay.actions) <= _SHORT_ENOUGH and overflows(finding.replay, pool.replay):
            log.merge(finding, twin)
            return
        if finding.minimal:
            smaller = Shrunk(finding.replay, finished=True)
        else:
            smaller = self._shrunk(finding, self._start_of(finding), self._seconds(hang, turn))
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
        self._consider_size(finding)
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
        if not (finding and _is_untried(finding)):
            return
        queue = self._queue_for(finding)
        if not queue.has_time and proof.is_cleared(finding, self._pool):
            self._update(finding, proof.explained(finding, self._pool))
            queue.put_off(Urgency.CONTROL, partial(self._control_at_last, finding_id))
        else:
            self._update(finding, proof.explained(proof.controlled(finding, self._pool), self._pool))

    def _control_at_last(self, finding_id: str) -> None:
        finding = self._log.findings.get(finding_id)
        if finding and _is_untried(finding):
            checked = proof.controlled(finding, self._pool)
            self._update(finding, checked if finding.replay.origin else proof.explained(checked, self._pool))

    def _update(self, finding: Finding, checked: Finding) -> None:
        with self._log.lock:
            if (now := self._log.findings.get(finding.id)) and now.replay == finding.replay:
                # Another thread may meanwhile have finished shrinking it, or taken its picture.
                self._log.put(replace(checked, minimal=now.minimal, picture=now.picture))
