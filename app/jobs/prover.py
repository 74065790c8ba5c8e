"""Proves sightings while the bots play on. All are verified before any is shrunk."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from playtroupe.drivers.contract import Patience
from playtroupe.evidence.causes import overflows
from playtroupe.evidence.replaying import Trial
from playtroupe.evidence.verify import verify
from playtroupe.jobs import proof
from playtroupe.jobs.crew import Crew
from playtroupe.jobs.errands import Errands
from playtroupe.jobs.ledger import Ledger
from playtroupe.model.events import Listener, Shrinking
from playtroupe.model.findings import Finding, Needs, Route, Status
from playtroupe.model.replay import Goal, Replay
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.oracles.hunches import is_hunch
from playtroupe.search.batches import Sighting
from playtroupe.store.store import short_id

_VERIFY, _SHRINK, _CONTROL, _SHRINK_MORE, _LAST = range(5)
_SHRINK_SECONDS, _SECONDS_TO_VERIFY, _MOST_TURNS = 16, 5, 12
_SHORT_ENOUGH = 3
_ATTEMPTS_PER_SIGNATURE = 3
# Without a site, each key that sets a bug off is a new signature until it has been shrunk.
_MOST_SITELESS = {Kind.HANG: 4, Kind.OUTPUT_FLOOD: 4, Kind.RESOURCE_LIMIT: 3}
_MOST_SITELESS_OTHERWISE = 12
_THINKING_SECONDS = 1.0
_HANG_PER_THOUGHT = 5


class Prover:
    """Hangs have a thread of their own, so that waiting them out holds nothing else up."""

    def __init__(
        self, crew: Crew, ledger: Ledger, listener: Listener, seconds_left: Callable[[], float]
    ) -> None:
        self._crew, self._ledger, self._listener, self._seconds_left = crew, ledger, listener, seconds_left
        self._game = crew.game
        self._queues = (Errands(ledger.note), Errands(ledger.note))
        self._open: dict[str, Sighting] = {}
        self._attempts: Counter[str] = Counter()
        self._sightings: Counter[str] = Counter()
        self._siteless: Counter[tuple[Kind, str]] = Counter()
        self._goals: dict[str, int] = {}
        self.ignored: Counter[str] = Counter()
        self.longest_thought = 0.0
        self._shortest: dict[str, Replay] = {}
        self._tried_again: set[str] = set()
        self._refused: dict[str, set[int]] = {}

    def _queue(self, stage: int, slow: bool, run: Callable[[], object], size: int = 0) -> None:
        self._queues[slow].put((stage, size), run)

    def finish(self, hands: int) -> int:
        """Waits for the proofs, and returns how many suspected hangs there was no time to wait out."""
        self._queues[0].add_threads(hands - 1)
        for queue in self._queues:
            queue.finish()
        for first_id, sighting in self._open.items():
            # Seen again, with no time to prove it again. The store keeps the earlier proof.
            missing = self._ledger.current_id(first_id) not in self._ledger.findings
            if (
                missing
                and sighting.symptom.kind is not Kind.HANG
                and (earlier := self._ledger.earlier(first_id))
            ):
                self._ledger.findings[earlier.id] = replace(earlier, remark="The proof is an earlier job's.")
        counts: Counter[str] = Counter()
        for finding_id, count in self._sightings.items():
            counts[self._ledger.current_id(finding_id)] += count
        for finding in list(self._ledger.findings.values()):
            if counts[finding.id] > finding.sightings:
                self._ledger.put(replace(finding, sightings=counts[finding.id]))
        return sum(sighting.symptom.kind is Kind.HANG for sighting in self._open.values())

    def add(self, sighting: Sighting, needs: Needs = Needs.UNTRIED) -> None:
        symptom = sighting.symptom
        if any(rule.covers(symptom) for rule in self._game.config.ignore):
            self.ignored[symptom.title] += sighting.count
            return
        first_id = short_id(self._game, symptom.signature)
        with self._ledger.lock:
            self._sightings[first_id] += sighting.count
            self._shortest[first_id] = min(
                self._shortest.get(first_id, sighting.replay),
                sighting.replay,
                key=lambda each: len(each.actions),
            )
            if waiting := self._open.get(first_id):
                self._open[first_id] = min(waiting, sighting, key=lambda each: len(each.replay.actions))
                return
            if self._ledger.current_id(first_id) != first_id or not self._deserves_attempt(first_id, symptom):
                return
            self._attempts[first_id] += 1
            self._open[first_id] = sighting
            earlier = self._ledger.earlier(first_id) if self._attempts[first_id] == 1 else None
            # A slow step is no finding until it has been waited out.
            if symptom.kind is not Kind.HANG and self._attempts[first_id] == 1 and not earlier:
                self._ledger.put(self._finding(first_id, sighting))
        self._queue(_VERIFY, symptom.kind is Kind.HANG, lambda: self._verify(first_id, needs, earlier))

    def _deserves_attempt(self, first_id: str, symptom: Symptom) -> bool:
        if self._attempts[first_id]:
            known = self._ledger.findings.get(self._ledger.current_id(first_id))
            unsettled = known is None or (known.attempts > known.reproduced and known.id == first_id)
            return unsettled and self._attempts[first_id] < _ATTEMPTS_PER_SIGNATURE
        if symptom.site:
            return True
        self._siteless[symptom.kind, symptom.identity] += 1
        return self._siteless[symptom.kind, symptom.identity] <= _MOST_SITELESS.get(
            symptom.kind, _MOST_SITELESS_OTHERWISE
        )

    def _finding(self, finding_id: str, sighting: Sighting) -> Finding:
        replay = sighting.replay
        return Finding(
            finding_id,
            self._game.name,
            sighting.symptom,
            replay,
            sighting.screen,
            original_actions=len(replay.actions),
        )

    def _patience(self) -> Patience:
        """A game that is known to think for long is given longer."""
        return Patience(max(self._game.config.timeouts.hang, _HANG_PER_THOUGHT * self.longest_thought))

    def _verify(self, first_id: str, needs: Needs, earlier: Finding | None) -> None:
        finding = replace(self._finding(first_id, self._open[first_id]), needs=needs)
        if earlier and (earlier.id in self._ledger.findings or self._still_holds(earlier)):
            self._ledger.alias(first_id, earlier.id)
        elif finding.symptom.kind is Kind.HANG:
            self._wait_out(finding)
        else:
            finding = proof.verified(finding, self._crew)
            known = self._ledger.findings.get(first_id)
            if known is None or finding.reproduced >= known.reproduced:
                self._ledger.put(finding)
            if finding.always_replays:
                self._queue_shrink(finding)
        del self._open[first_id]

    def try_again(self, findings: list[Finding], routes: list[Replay]) -> None:
        """What earlier jobs proved is replayed first: the game may have been fixed, or not."""
        clocks, rules = self._crew.machine.clocks, self._game.config.ignore
        for finding in findings:
            wanted = finding.always_replays and not any(rule.covers(finding.symptom) for rule in rules)
            if wanted and finding.replay.setup.clock in clocks and not is_hunch(finding.symptom):
                self._queue(_VERIFY, finding.symptom.kind is Kind.HANG, partial(self._still_holds, finding))
        for route in routes:
            goal = route.expects
            if (
                isinstance(goal, Goal)
                and route.setup.clock in clocks
                and self._game.config.goals.get(goal.name, goal.pattern) == goal.pattern
            ):
                self._queue(_VERIFY, False, partial(self._verify_route, goal, route, shrink=False))

    def _still_holds(self, earlier: Finding) -> bool:
        if (
            earlier.id in self._tried_again
            or not earlier.always_replays
            or earlier.replay.setup.clock not in self._crew.machine.clocks
        ):
            return earlier.id in self._ledger.findings
        self._tried_again.add(earlier.id)
        again = proof.verified(replace(earlier, sightings=1), self._crew)
        if not again.always_replays:
            self._ledger.retire(again)
            return False
        self._ledger.put(again)
        # A rebuild may have moved its site, and with that its signature.
        self._ledger.alias(short_id(self._game, again.symptom.signature), again.id)
        if not again.minimal:
            self._queue_shrink(again)
        return True

    def _wait_out(self, finding: Finding) -> None:
        outcome = self._crew.replay(Trial(finding.replay, self._patience()))
        if outcome.reproduced:
            self._ledger.put(finding)
            self._queue_shrink(finding)
        elif outcome.slowest_step >= _THINKING_SECONDS:
            self.longest_thought = max(self.longest_thought, outcome.slowest_step)
            self._siteless[finding.symptom.kind, finding.symptom.identity] -= 1

    def _shrink_seconds(self, reserve: float = _SECONDS_TO_VERIFY) -> float:
        """A turn at shrinking. What is not finished in it goes to the back of the queue."""
        return min(_SHRINK_SECONDS, self._seconds_left() - reserve)

    def _queue_shrink(self, finding: Finding, turn: int = 0) -> None:
        slow = finding.symptom.kind is Kind.HANG
        self._queue(
            _SHRINK_MORE if turn else _SHRINK,
            slow,
            lambda: self._shrink(finding, turn),
            len(finding.replay.actions) * (not turn),
        )

    def _shortest_sighting(self, finding: Finding) -> Replay:
        """Play may since have come upon a shorter way."""
        replay = self._shortest.pop(finding.id, finding.replay)
        shorter = len(replay.actions) < len(finding.replay.actions) and finding.symptom.kind is not Kind.HANG
        return replay if shorter and self._crew.replay(Trial(replay)).reproduced else finding.replay

    def _shrink(self, finding: Finding, turn: int) -> None:
        if finding.id not in self._ledger.findings:
            return
        hang = finding.symptom.kind is Kind.HANG
        twin = self._ledger.twin_of(finding)
        if (
            twin
            and len(twin.replay.actions) <= _SHORT_ENOUGH
            and overflows(finding.replay, self._crew.replay)
        ):
            self._ledger.merge(finding, twin)
            return
        seconds = self._shrink_seconds(3 * self._game.config.timeouts.hang if hang else _SECONDS_TO_VERIFY)
        smaller = proof.shrunk(
            self._shortest_sighting(finding),
            self._crew,
            seconds * (1 if hang else min(turn + 1, 4) / 4),
            lambda best: self._listener(Shrinking(finding.id, len(best.actions))),
            self._refused.setdefault(finding.id, set()),
        )
        candidate = proof.with_replay(finding, smaller)
        if hang and (twin := self._ledger.twin_of(candidate)):
            self._ledger.merge(candidate, twin)
            return
        holds = True
        if proof.is_unchanged(finding, smaller):
            finding = replace(finding, minimal=smaller.finished)
        elif holds := (candidate := proof.verified(candidate, self._crew, self._patience())).always_replays:
            finding = replace(candidate, needs=Needs.UNTRIED)
        if not finding.attempts:
            finding = proof.verified(finding, self._crew, self._patience())
        with self._ledger.lock:
            if finding.minimal and (twin := self._ledger.twin_of(finding)):
                self._ledger.merge(finding, twin)
                finding = twin
            else:
                self._ledger.put(finding)
        if holds and not finding.minimal and not hang and seconds > 0 and turn < _MOST_TURNS:
            self._queue_shrink(finding, turn + 1)
        self._queue(_CONTROL if finding.minimal else _LAST, hang, lambda: self._control(finding.id))

    def _control(self, finding_id: str) -> None:
        finding = self._ledger.findings.get(finding_id)
        if finding and finding.status is Status.VERIFIED and finding.needs is Needs.UNTRIED:
            checked = proof.controlled(finding, self._crew)
            with self._ledger.lock:
                if (now := self._ledger.findings.get(finding_id)) and now.replay == finding.replay:
                    self._ledger.put(checked)

    def add_route(self, replay: Replay) -> None:
        """A goal's first route is kept, and then any that is much shorter than the last one tried."""
        goal = replay.expects
        assert isinstance(goal, Goal)
        if 2 * len(replay.actions) < self._goals.get(goal.name, 10**9):
            self._goals[goal.name] = len(replay.actions)
            self._queue(_VERIFY, False, lambda: self._verify_route(goal, replay, shrink=True))

    def _verify_route(self, goal: Goal, replay: Replay, shrink: bool) -> None:
        known = self._ledger.routes.get(goal.name)
        if known and len(known.replay.actions) <= len(replay.actions):
            return
        verdict = verify(replay, self._game.config, self._crew.replay_all)
        if verdict.status is not Status.VERIFIED:
            if not known:
                self._goals.pop(goal.name, None)
            return
        self._ledger.put_route(Route(goal.name, verdict.replay))
        if shrink:
            self._queue(_SHRINK_MORE, False, lambda: self._shrink_route(goal))

    def _shrink_route(self, goal: Goal) -> None:
        smaller = proof.shrunk(
            self._ledger.routes[goal.name].replay, self._crew, self._shrink_seconds(), lambda _: None
        )
        self._verify_route(goal, smaller.replay, shrink=False)
