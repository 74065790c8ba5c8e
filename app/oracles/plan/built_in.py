"""Runs our own rules. They read the same steps as a plan's, and being ours they need no process of their own."""

from collections.abc import Callable, Mapping

from playtroupe import plan
from playtroupe.model.config import Launch
from playtroupe.model.symptoms import Symptom
from playtroupe.oracles.oracle import Oracle, Step
from playtroupe.oracles.plan.facts import own_step
from playtroupe.oracles.reading import Reading


class BuiltInRules(Oracle):
    rules: tuple[Callable[[plan.Step, Reading], Symptom | None], ...]
    """Each also gets our reading of the latest screen, adds what it compared to `tested`, and returns a suspicion."""

    def __init__(self, launch: Launch) -> None:
        self._latest: plan.Step | None = None
        self._told: set[Symptom] = set()

    def state(self, now: Reading) -> Mapping[str, object]:
        """What stands in for a plan's `STATE`."""
        return now.values

    def examine(self, step: Step) -> list[Symptom]:
        self._latest = latest = own_step(self._latest, step.reading, self.state(step.reading))
        found = [rule(latest, step.reading) for rule in self.rules]
        latest.pack_notes()
        new = [each for each in found if each and each not in self._told]
        self._told.update(new)
        return new
