"""What someone has reported. It stands for as long as its steps show the quote, under its conditions."""

from playtroupe.model.config import Invariant, Launch
from playtroupe.model.reports import Conditions, pattern_of
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.oracles.invariants import Invariants
from playtroupe.oracles.oracle import Oracle, Step


class Reported(Oracle):
    """It has to be asked at every step from the start."""

    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._shown: set[str] = set()
        self._rule: Invariants | None = None

    def _breaks(self, rule: str, name: str, step: Step) -> bool:
        if self._rule is None:
            self._rule = Invariants(
                self._launch.model_copy(update={"invariants": (Invariant(check=rule, name=name),)})
            )
        return any(each.identity == name for each in self._rule.examine(step))

    def reproduces(self, expected: Symptom, step: Step) -> bool | None:
        if expected.kind is not Kind.REPORTED:
            return None
        if not expected.trigger:  # As version 0.1 judged it.
            return expected.identity in step.seen.text
        (after, without, rule), said = Conditions.of(expected), step.seen.said
        self._shown |= {text for text in (*after, *without) if pattern_of(text).search(said)}
        broken = not rule or self._breaks(rule, expected.identity, step)
        met = self._shown.issuperset(after) and self._shown.isdisjoint(without)
        return broken and met and bool(pattern_of(expected.identity).search(said))
