"""Tells a job's findings that are already kept from those that are new."""

from contextlib import suppress
from dataclasses import replace

from playtroupe.evidence.causes import overflowed_question, same_cause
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
        self._size = pool.game.config.size
        self._known: list[Replay] = []
        self._callers: dict[str, set[str]] = {}
        """By each kept signature, the calls through which it is known to fail."""
        # Not by command, which a clone may spell otherwise. Another game's replay just does not reproduce.
        kind = (pool.game.demo, pool.game.config.driver)
        subjects = (load_subject(str(path)) for path in kept_files(pool.game.project))
        for replay in (
            subject.replay for subject in subjects if (subject.game.demo, subject.game.config.driver) == kind
        ):
            if isinstance(replay.expects, Symptom) and replay.setup.clock in pool.machine.clocks:
                with suppress(Interrupted):
                    self._replay(replay, pool, prover)
        prover.set_apart, prover.log.is_new = self._set_apart, self._is_a_new_overflow

    def _replay(self, kept: Replay, pool: Pool, prover: Prover) -> None:
        outcome = pool.replay(Trial(kept, frames=True))
        # Edits may have changed both its function and its line, while its last step fails as it always did.
        at_its_step = outcome.symptom_step == len(kept.actions)
        fails_alike = at_its_step and getattr(outcome.symptom, "title", "") == getattr(
            kept.expects, "title", None
        )
        if outcome.symptom and (outcome.reproduced or fails_alike):
            screens = tuple(frame.text for frame in outcome.frames)
            today = Replay(kept.setup, outcome.actions, outcome.symptom, screens=screens)
            if kept.fixed:
                prover.add(Sighting(outcome.symptom, today, outcome.screen))
            else:
                self._know(today, outcome.symptom, kept.callers)
        elif isinstance(kept.expects, Symptom) and kept.expects.statement and not kept.fixed:
            self._know(kept, kept.expects, kept.callers)  # Its steps may only have gone astray.

    def _know(self, replay: Replay, symptom: Symptom, callers: tuple[str, ...]) -> None:
        self._known.append(replay)
        known = self._callers.setdefault(symptom.signature, set())
        known.update(callers, symptom.callers, [overflowed_question(replay)])

    def _set_apart(self, seen: Symptom) -> Symptom:
        """A failure at a kept one's line is another bug, if it comes through a call that the kept one never did."""
        if not seen.callers or seen.called_from:
            return seen
        for caller in seen.callers:
            if (apart := replace(seen, called_from=caller)).signature in self._callers:
                return apart
        known = self._callers.get(seen.signature, seen.callers)
        new = [caller for caller in seen.callers if caller not in known]
        return replace(seen, called_from=new[0]) if new else seen

    def _is_a_new_overflow(self, replay: Replay) -> bool:
        """Overflows look alike wherever they crash, so they are told apart by the question that they answer."""
        question = overflowed_question(replay)
        return bool(question and self._known) and not any(question in each for each in self._callers.values())

    def marked(self, finding: Finding) -> Finding:
        replay = replace(finding.replay, expects=self._set_apart(finding.symptom))
        is_alike = any(same_cause(replay, kept, self._size) for kept in self._known)
        return replace(finding, known=is_alike and not self._is_a_new_overflow(replay))
