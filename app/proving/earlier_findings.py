"""What earlier jobs found: tried again on today's game, and matched with what this job sees."""

import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from playtroupe.evidence.replaying import Trial
from playtroupe.model.results.checks import Standing
from playtroupe.model.results.findings import Finding, Status
from playtroupe.model.results.triage import Mark
from playtroupe.model.symptoms import Symptom
from playtroupe.oracles.suspicions import needs_a_search
from playtroupe.proving import proof
from playtroupe.proving.findings_log import FindingsLog
from playtroupe.store.store import short_id
from playtroupe.workers import worker
from playtroupe.workers.pool import Pool

_RETIRED = "Its replay no longer shows it"


def _is_settled(finding: Finding) -> bool:
    return finding.replay.fixed or finding.triage.mark in (Mark.FIXED, Mark.NOT_REPRODUCIBLE)


class EarlierFindings:
    def __init__(self, pool: Pool, log: FindingsLog, shrink: Callable[[Finding], None]) -> None:
        self._pool, self._log, self._shrink = pool, log, shrink
        self._stored = {finding.id: finding for finding in log.stored()}
        self._locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self._tried: set[str] = set()
        self._today: dict[str, Symptom | None] = {}

    def id_for(self, symptom: Symptom) -> str:
        """A bare line or address may hold another bug in another build. A replay then shows whether it does."""
        usual, build = short_id(self._pool.game, symptom.signature), self._pool.machine.build
        stored = self._stored.get(usual)
        if stored and symptom.is_in_code and not symptom.statement and stored.replay.build not in ("", build):
            return short_id(self._pool.game, f"{symptom.signature} {build}")
        return usual

    def callers_of(self, finding_id: str) -> tuple[str, ...]:
        return self._stored[finding_id].replay.callers if finding_id in self._stored else ()

    def worth_trying(self) -> list[Finding]:
        """Those that were once proven, fixed or not: a fix may have been undone."""
        clocks, rules = self._pool.machine.clocks, self._pool.game.config.ignore
        return [
            finding
            for finding in self._stored.values()
            if (finding.always_replays or (finding.replay.hashes and not finding.reproduced))
            and finding.replay.setup.clock in clocks
            and not finding.replay.cheats
            and finding.symptom.experiment <= self._pool.game.config.watched_kinds
            and not (needs_a_search(finding.symptom) or any(rule.covers(finding.symptom) for rule in rules))
        ]

    def _shows_today(self, earlier: Finding) -> Symptom | None:
        if earlier.id not in self._today:
            outcome = self._pool.replay(Trial(earlier.replay))
            shown = outcome.symptom if outcome.reproduced else None
            neighbour = shown and self._stored.get(self.id_for(shown))
            # Its steps may now lead to a bug that is known by itself.
            apart = neighbour and neighbour is not earlier and earlier.symptom.statement
            self._today[earlier.id] = None if apart else shown
        return self._today[earlier.id]

    def owner_of(self, first_id: str, symptom: Symptom) -> Finding | None:
        """The finding that this is a sighting of, under whatever signature it had."""
        if found := self._log.earlier(first_id, among=self._stored.keys()):
            return found
        for earlier in self.worth_trying() if symptom.is_in_code else ():
            outdated = earlier.replay.build != self._pool.machine.build or not earlier.symptom.statement
            if earlier.symptom.kind is symptom.kind and outdated:
                shown = self._shows_today(earlier)
                if shown and self.id_for(shown) == first_id:
                    return earlier
        return None

    def still_holds(self, earlier: Finding) -> bool:
        """If it does, it is now one of this job's."""
        with self._locks[earlier.id]:
            if earlier.id not in self._tried and earlier.replay.setup.clock in self._pool.machine.clocks:
                self._tried.add(earlier.id)
                self._try(earlier)
            return self._log.current_id(earlier.id) in self._log.findings

    def _try(self, earlier: Finding) -> None:
        unchanged = earlier.always_replays and earlier.replay.build == self._pool.machine.build
        if unchanged or (earlier.replay.hashes and self._shows_today(earlier)):
            again = proof.verified(earlier, self._pool)
        else:
            again = replace(earlier, reproduced=0, status=Status.UNCONFIRMED)
        if again.always_replays:
            self._adopt(again, explain=again.replay.build != earlier.replay.build or not again.replay.origin)
        elif earlier.always_replays and (again.reproduced or not _is_settled(earlier)):
            self._log.retire(again, f"{_RETIRED}{' every time' * bool(again.reproduced)}.")

    def _adopt(self, again: Finding, explain: bool) -> None:
        again = replace(again, sightings=1)
        if again.remark.startswith(_RETIRED):
            again = replace(again, remark="")
        self._log.adopt(again, self.id_for(again.symptom))
        if explain:
            self._log.put(proof.explained(again, self._pool))
        if not again.minimal:
            self._shrink(again)

    def recheck(self, earlier: Finding) -> None:
        """For one whose replay no longer shows it: is it fixed, or have its steps only gone astray?"""
        if _is_settled(earlier) or self._log.current_id(earlier.id) in self._log.findings:
            return
        found = self._pool.call(worker.recheck, earlier.replay, self._pool.code.can_be_seen)
        if found.healed and isinstance(symptom := found.healed.expects, Symptom):
            neighbour = self._stored.get(self._log.current_id(self.id_for(symptom)))
            again = proof.verified(replace(earlier, replay=found.healed, symptom=symptom), self._pool)
            if again.always_replays and neighbour in (None, earlier):
                self._log.note(f"The steps of {earlier.id} have changed. {found.detail}")
                self._adopt(again, explain=True)
                return
        fixed = found.standing is Standing.FIXED
        gone = replace(
            earlier, reproduced=0, status=Status.UNCONFIRMED, replay=replace(earlier.replay, fixed=fixed)
        )
        self._log.retire(
            gone,
            f"{_RETIRED}, {'and it is fixed' if fixed else 'which does not mean that it is fixed'}. {found.detail}",
        )
