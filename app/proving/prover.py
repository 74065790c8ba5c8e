"""Proves sightings while the bots play on. All are verified before any is shrunk at length."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from playtroupe.drivers.contract import Patience
from playtroupe.evidence.causes import ends_in_an_overflow
from playtroupe.evidence.replaying import Trial
from playtroupe.model.results.events import Listener
from playtroupe.model.results.findings import Finding, Needs, Status
from playtroupe.model.symptoms import SUSPICIONS, Kind, Symptom
from playtroupe.model.text import counted
from playtroupe.oracles.thinking import SLOW_ANSWER_SECONDS, Thoughts
from playtroupe.proving import proof
from playtroupe.proving.earlier_findings import EarlierFindings
from playtroupe.proving.findings_log import FindingsLog
from playtroupe.proving.proof_queue import ProofQueue, Urgency
from playtroupe.proving.route_keeper import RouteKeeper
from playtroupe.proving.shrinker import Shrinker
from playtroupe.search.batches import Sighting
from playtroupe.workers.pool import Pool

_ATTEMPTS_PER_SIGNATURE = 3
# Without a site, each key that sets a bug off is a new signature until it has been shrunk.
_MOST_SITELESS = {Kind.HANG: 4, Kind.OUTPUT_FLOOD: 4, Kind.RESOURCE_LIMIT: 3}
_MOST_SITELESS_OTHERWISE = 12
# One fault may break a rule after every kind of action, and in every field that it compares.
_MOST_OF_A_FIELD, _MOST_OF_AN_ASSERTION = 4, 8
_MOST_CALLERS, _MOST_CHEATED = 200, 20


class Prover:
    """Hangs have a thread of their own, so that waiting them out holds nothing else up."""

    def __init__(
        self,
        pool: Pool,
        log: FindingsLog,
        listener: Listener,
        seconds_left: Callable[[], float],
        players: int = 1,
    ) -> None:
        self._pool, self._log = pool, log
        self._game = pool.game
        self._quick, self._slow = ProofQueue(log.note, players), ProofQueue(log.note, players)
        self._open: dict[str, Sighting] = {}
        self._cheated: dict[str, Sighting] = {}
        self._is_playing = True
        self._attempts: Counter[str] = Counter()
        self._sightings: Counter[str] = Counter()
        self._queued: Counter[str] = Counter()
        self._finders: set[tuple[str, str]] = set()
        self._siteless: Counter[tuple[Kind, str]] = Counter()
        self.set_apart: Callable[[Symptom], Symptom] = lambda symptom: symptom
        """A baseline may know a sighting for another bug than the one that has its signature."""
        self.ignored: Counter[str] = Counter()
        self.thoughts = Thoughts()
        self._long_thought = ""
        self.routes = RouteKeeper(pool, log, self._quick, seconds_left)
        self._shrinker = Shrinker(
            pool,
            log,
            listener,
            lambda finding: self._queue(finding.symptom),
            seconds_left,
            self._patience,
        )
        self._earlier = EarlierFindings(pool, log, self._shrinker.add)

    @property
    def log(self) -> FindingsLog:
        return self._log

    @property
    def build(self) -> str:
        return self._pool.machine.build

    def _queue(self, symptom: Symptom) -> ProofQueue:
        return self._slow if symptom.kind is Kind.HANG else self._quick

    def finish(self, hands: int) -> int:
        """Waits for the proofs, and returns how many suspected hangs there was no time to wait out."""
        self._release_cheated()
        self._slow.end_of_play()
        self._quick.add_threads(hands - 1)
        self._quick.finish()
        self._slow.finish()
        for first_id, sighting in self._open.items():
            # Seen again, with no time to prove it again. The store keeps the earlier proof.
            missing = self._log.current_id(first_id) not in self._log.findings
            if (
                missing
                and sighting.symptom.kind is not Kind.HANG
                and (earlier := self._log.earlier(first_id))
            ):
                self._log.carry_over(replace(earlier, remark="The proof is an earlier job's."))
        # Whether an overflow crashes, and how, depends on what lies in memory, so some sightings never replay.
        for finding in list(self._log.findings.values()):
            loose = not finding.always_replays and ends_in_an_overflow(finding.replay)
            if loose and (twin := self._log.twin_of(finding)):
                self._log.merge(finding, twin)
        counts: Counter[str] = Counter()
        for finding_id, count in self._sightings.items():
            counts[self._log.current_id(finding_id)] += count
        for finding in list(self._log.findings.values()):
            seen = (caller for each, caller in self._log.callers if self._log.current_id(each) == finding.id)
            callers = tuple(sorted({*self._earlier.callers_of(finding.id), *seen})[:_MOST_CALLERS])
            if counts[finding.id] > finding.sightings or callers != finding.replay.callers:
                sightings, replay = (
                    max(counts[finding.id], finding.sightings),
                    replace(finding.replay, callers=callers),
                )
                self._log.put(replace(finding, sightings=sightings, replay=replay))
        self._log.wind_up()
        if self.thoughts.longest >= 1:
            self._log.note(
                f"The game took up to {self.thoughts.longest:.1f} s over a move, and then answered."
            )
        for title, count in self.ignored.items():
            self._log.note(f"Ignored by a rule, {counted(count, 'time')}: {title}")
        return sum(sighting.symptom.kind is Kind.HANG for sighting in self._open.values())

    def doubt_rules(self, ambiguities: dict[str, str]) -> None:
        """A rule with an ambiguous name may have been broken by the wrong variable, before the other was met."""
        for finding in list(self._log.findings.values()):
            if finding.symptom.kind is Kind.INVARIANT and finding.symptom.identity in ambiguities:
                remark = f"The rule is ambiguous: {ambiguities[finding.symptom.identity]}."
                self._log.put(replace(finding, status=Status.UNCONFIRMED, reproduced=0, remark=remark))

    def id_of(self, symptom: Symptom) -> str:
        """Of the finding that its sightings have become part of."""
        return self._log.current_id(self._earlier.id_for(self.set_apart(symptom)))

    def finders_of(self, finding: Finding) -> tuple[str, ...]:
        return tuple(
            sorted(
                {player for first_id, player in self._finders if self._log.current_id(first_id) == finding.id}
            )
        )

    def add(self, sighting: Sighting, needs: Needs = Needs.UNTRIED) -> None:
        symptom = self.set_apart(sighting.symptom)
        sighting = replace(sighting, symptom=symptom, replay=replace(sighting.replay, expects=symptom))
        config = self._game.config
        if symptom.is_suspicion and symptom.kind in SUSPICIONS and symptom.kind not in config.suspected_kinds:
            return
        if any(rule.covers(symptom) for rule in config.ignore):
            self.ignored[symptom.title] += sighting.count
            return
        first_id = self._earlier.id_for(symptom)
        if sighting.replay.cheats and self._is_playing:
            self._hold_back(first_id, sighting)
            return
        with self._log.lock:
            self._sightings[first_id] += sighting.count
            self._finders.add((first_id, sighting.player))
            self._log.callers.update((first_id, caller) for caller in symptom.callers)
            self._shrinker.note_sighting(first_id, sighting.replay)
            if waiting := self._open.get(first_id):
                self._open[first_id] = min(waiting, sighting, key=lambda each: len(each.replay.actions))
                return
            if self._log.current_id(first_id) != first_id or not self._deserves_attempt(first_id, symptom):
                return
            self._attempts[first_id] += 1
            self._open[first_id] = sighting
            # A slow step is no finding until it has been waited out.
            is_new = self._attempts[first_id] == 1 and not self._log.earlier(first_id)
            if symptom.kind is not Kind.HANG and is_new:
                self._log.put(self._finding(first_id, sighting))
        self._queue(symptom).put(
            Urgency.VERIFY, lambda: self._verify(first_id, needs), self._turn_of(symptom)
        )

    def _hold_back(self, first_id: str, sighting: Sighting) -> None:
        """Until play is over, as honest play may still come upon it. Its own steps are tried at once."""
        if first_id not in self._cheated:
            self._quick.put(Urgency.SHRINK, partial(self._try_honestly, sighting))
        known = self._cheated.get(first_id, sighting)
        self._cheated[first_id] = min(known, sighting, key=lambda each: len(each.replay.actions))

    def _try_honestly(self, sighting: Sighting) -> None:
        honest = sighting.replay.without_cheats()
        if (outcome := self._pool.replay(Trial(honest))).reproduced:
            self.add(replace(sighting, replay=replace(honest, actions=outcome.actions)))

    def _release_cheated(self) -> None:
        self._is_playing = False
        shortest_first = sorted(self._cheated.items(), key=lambda each: len(each[1].replay.actions))
        for first_id, sighting in shortest_first[:_MOST_CHEATED]:
            earlier = self._log.earlier(first_id)
            if not self._sightings[first_id] and not (earlier and not earlier.replay.cheats):
                self.add(sighting)

    def _deserves_attempt(self, first_id: str, symptom: Symptom) -> bool:
        if self._attempts[first_id]:
            known = self._log.findings.get(self._log.current_id(first_id))
            unsettled = known is None or (known.attempts > known.reproduced and known.id == first_id)
            return unsettled and self._attempts[first_id] < _ATTEMPTS_PER_SIGNATURE
        if symptom.kind is Kind.RULE:
            return self._has_room_for(first_id, symptom)
        if symptom.site:
            return True
        self._siteless[symptom.kind, symptom.identity] += 1
        return self._siteless[symptom.kind, symptom.identity] <= _MOST_SITELESS.get(
            symptom.kind, _MOST_SITELESS_OTHERWISE
        )

    def _has_room_for(self, first_id: str, symptom: Symptom) -> bool:
        others = (each.symptom for each in self._log.findings.values() if each.id != first_id)
        alike = [each for each in others if each.kind is Kind.RULE and each.site == symptom.site]
        of_the_field = sum(each.trigger == symptom.trigger for each in alike)
        if len(alike) < _MOST_OF_AN_ASSERTION and of_the_field < _MOST_OF_A_FIELD:
            return True
        self._log.note(f"{symptom.rule_name} breaks in more ways than are listed. Fix those first.")
        return False

    def _turn_of(self, symptom: Symptom) -> int:
        """Each rule has one failure verified before any has two."""
        if not symptom.rule_name:
            return 0
        self._queued[symptom.rule_name] += 1
        return self._queued[symptom.rule_name] - 1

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
        return Patience(self.thoughts.patience(self._game.config.timeouts.hang))

    def _verify(self, first_id: str, needs: Needs) -> None:
        finding = replace(self._finding(first_id, self._open[first_id]), needs=needs)
        earlier = self._earlier.owner_of(first_id, finding.symptom) if self._attempts[first_id] == 1 else None
        holds = earlier and not earlier.replay.cheats and self._earlier.still_holds(earlier)
        if earlier:  # If its old steps miss it, it keeps its id and takes the new ones.
            self._log.alias(first_id, earlier.id)
            finding = replace(finding, id=earlier.id)
        if not holds and self._log.current_id(first_id) == finding.id:
            self._prove(finding)
        del self._open[first_id]

    def _prove(self, finding: Finding) -> None:
        if finding.symptom.kind is Kind.HANG:
            self._wait_out(finding)
        else:
            shorter = self._shrinker.verified_in_short(finding, len(self._open))
            finding = shorter or proof.verified(finding, self._pool)
            if not (finding.reproduced or finding.symptom.rule_name) and self._pool.code.can_be_seen:
                finding = proof.blamed_on_instruments(finding, self._pool)
            known = self._log.findings.get(finding.id)
            if known is None or finding.reproduced >= known.reproduced:
                self._log.put(finding)
            if finding.always_replays:
                self._shrinker.add(finding)

    def try_again(self) -> None:
        """What earlier jobs proved is replayed first: the game may have been fixed, or not."""
        for finding in self._earlier.worth_trying():
            task = partial(self._try_again, finding)
            self._queue(finding.symptom).put(Urgency.VERIFY, task, self._turn_of(finding.symptom))

    def _try_again(self, earlier: Finding) -> None:
        if not self._earlier.still_holds(earlier) and earlier.replay.build != self.build:
            self._queue(earlier.symptom).put(Urgency.SHRINK_MORE, partial(self._earlier.recheck, earlier))

    def _wait_out(self, finding: Finding) -> None:
        symptom = finding.symptom
        outcome = self._pool.replay(Trial(finding.replay, self._patience()))
        if not outcome.reproduced:
            if outcome.slowest_step >= SLOW_ANSWER_SECONDS:
                self.thoughts.note(symptom.trigger, outcome.slowest_step)
                self._siteless[symptom.kind, symptom.identity] -= 1
        elif symptom.identity == "busy" and self.thoughts.explain(symptom.trigger):
            self._note_long_thought(finding)
        else:
            self._log.put(finding)
            self._shrinker.add(finding)

    def _note_long_thought(self, finding: Finding) -> None:
        """The first stands for the rest, since no wait can settle any of them."""
        if self._long_thought:
            self._log.alias(finding.id, self._long_thought)
        else:
            self._long_thought = finding.id
            self._log.put(replace(finding, remark=proof.MAY_BE_THINKING))
