"""What a person has reported. It stands for as long as its steps show the text that they quoted."""

from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.oracles.oracle import Oracle, Step


class Reported(Oracle):
    def reproduces(self, expected: Symptom, step: Step) -> bool | None:
        return expected.identity in step.seen.text if expected.kind is Kind.REPORTED else None
