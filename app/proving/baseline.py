"""Tells a job's findings that are already kept from those that are new."""

from contextlib import suppress
from dataclasses import replace

from playtroupe.evidence.causes import same_cause
from playtroupe.evidence.replaying import Trial
from playtroupe.model.errors import Interrupted
from playtroupe.model.replay import Replay
from playtroupe.model.results.findings import Finding
from playtroupe.model.symptoms import Symptom
from playtroupe.project.keeping import kept_files
from playtroupe.project.subjects import load_subject
from playtroupe.proving.prover import Prover
from playtroupe.search.batches import Sighting
from playtroupe.workers.pool import Pool


class Baseline:
    """Each kept finding is replayed on today's build, where its line, and so its signature, may have moved."""

    def __init__(self, pool: Pool, prover: Prover) -> None:
        self._known: list[Replay] = []
        # Not by command, which a clone may spell otherwise. Another game's replay just does not reproduce.
        kind = (pool.game.demo, pool.game.config.driver)
        subjects = (load_subject(str(path)) for path in kept_files(pool.game.project))
        for replay in (
            subject.replay for subject in subjects if (subject.game.demo, subject.game.config.driver) == kind
        ):
            if isinstance(replay.expects, Symptom) and replay.setup.clock in pool.machine.clocks:
                with suppress(Interrupted):
                    self._replay(replay, pool, prover)

    def _replay(self, kept: Replay, pool: Pool, prover: Prover) -> None:
        outcome = pool.replay(Trial(kept))
        if outcome.reproduced and outcome.symptom:
            today = Replay(kept.setup, outcome.actions, outcome.symptom)
            if kept.fixed:
                prover.add(Sighting(outcome.symptom, today, outcome.screen))
            else:
                self._known.append(today)

    def marked(self, finding: Finding) -> Finding:
        replay = replace(finding.replay, expects=finding.symptom)
        return replace(finding, known=any(same_cause(replay, kept) for kept in self._known))
