"""What every oracle does. To add one, subclass this and put it in a list in `judge.py`."""

from dataclasses import dataclass, field
from typing import Protocol

from playtroupe.model.actions import Action
from playtroupe.model.config import Launch
from playtroupe.model.observation import Activity, Observation
from playtroupe.model.results.rule_checks import RuleChecks
from playtroupe.model.symptoms import Symptom
from playtroupe.oracles.reading import Reading
from playtroupe.oracles.ruling import HELD, Ruling, not_checked


@dataclass(slots=True)
class Step:
    """The latest step, and what the oracles share about the episode so far."""

    seen: Observation
    before: Observation
    action: Action | None = None
    """None for the first screen."""
    number: int = 0
    drew: bool = False
    """The game has shown something."""
    asked_to_quit: bool = False
    stalled_by: str | None = None
    """The shape of the input after which the game stopped answering."""
    rule_checks: RuleChecks = field(default_factory=RuleChecks)
    """Since they were last taken."""
    reading: Reading = field(default_factory=lambda: Reading(None, Observation(""), None))
    """Only kept up to date while a logic oracle is on."""

    def held_if_it_ended(self) -> Ruling:
        """For a failure that would have shown by the end of the step."""
        if self.seen.activity in (Activity.READY, Activity.EXITED):
            return HELD
        return not_checked("The game does not finish that step.")


class Oracle(Protocol):
    """One is made for each episode."""

    probe: Action | None = None
    """What it needs tried next to tell whether something is wrong."""
    _launch: Launch

    def __init__(self, launch: Launch) -> None:
        self._launch = launch

    def examine(self, step: Step) -> list[Symptom]:
        return []

    def rule_on(self, expected: Symptom, step: Step) -> Ruling | None:
        """Whether this step puts a known symptom to the test. None if the symptom is another oracle's.

        What `examine` has raised is broken whatever this says. A symptom that no oracle owns is never checked.
        """
        return None
