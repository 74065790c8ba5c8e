"""What every oracle does. To add one, subclass this and put it in a list in `judge.py`."""

from dataclasses import dataclass, field
from typing import Protocol

from playtroupe.model.actions import Action
from playtroupe.model.config import Launch
from playtroupe.model.observation import Observation
from playtroupe.model.symptoms import Symptom
from playtroupe.oracles.reading import Reading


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
    checked_rules: set[str] = field(default_factory=set)
    """The designer's rules that could be told true or false at least once."""
    reading: Reading = field(default_factory=lambda: Reading(None, Observation(""), None))
    """Only kept up to date while a logic oracle is on."""


class Oracle(Protocol):
    """One is made for each episode."""

    probe: Action | None = None
    """What it needs tried next to tell whether something is wrong."""
    _launch: Launch

    def __init__(self, launch: Launch) -> None:
        self._launch = launch

    def examine(self, step: Step) -> list[Symptom]:
        return []

    def reproduces(self, expected: Symptom, step: Step) -> bool | None:
        """For a symptom that a replay can show again and `examine` cannot raise. None if it is not its own."""
        return None
