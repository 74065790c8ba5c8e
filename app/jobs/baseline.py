"""Tells a job's findings that are already kept from those that are new."""

from contextlib import suppress
from dataclasses import replace

from playtroupe.evidence.causes import same_cause
from playtroupe.evidence.replaying import Trial
from playtroupe.jobs.crew import Crew
from playtroupe.jobs.keeping import kept_files
from playtroupe.jobs.prover import Prover
from playtroupe.jobs.subjects import load_subject
from playtroupe.model.errors import Interrupted
from playtroupe.model.findings import Finding
from playtroupe.model.replay import Replay
from playtroupe.model.symptoms import Symptom
from playtroupe.search.batches import Sighting


class Baseline:
    """Each kept finding is replayed on today's build, where its line, and so its signature, may have moved."""

    def __init__(self, crew: Crew, prover: Prover) -> None:
        self._known: list[Replay] = []
        # Not by command, which a clone may spell otherwise. Another game's replay just does not reproduce.
        kind = (crew.game.demo, crew.game.config.driver)
        subjects = (load_subject(str(path)) for path in kept_files(crew.game.project))
        for replay in (
            subject.replay for subject in subjects if (subject.game.demo, subject.game.config.driver) == kind
        ):
            if isinstance(replay.expects, Symptom) and replay.setup.clock in crew.machine.clocks:
                with suppress(Interrupted):
                    self._replay(replay, crew, prover)

    def _replay(self, kept: Replay, crew: Crew, prover: Prover) -> None:
        outcome = crew.replay(Trial(kept))
        if outcome.reproduced and outcome.symptom:
            today = Replay(kept.setup, outcome.actions, outcome.symptom)
            if kept.fixed:
                prover.add(Sighting(outcome.symptom, today, outcome.screen))
            else:
                self._known.append(today)

    def marked(self, finding: Finding) -> Finding:
        replay = replace(finding.replay, expects=finding.symptom)
        return replace(finding, known=any(same_cause(replay, kept) for kept in self._known))
