"""Crashes, tracebacks and the errors that an engine reports."""

from playtroupe.model.config import Launch
from playtroupe.model.symptoms import Symptom
from playtroupe.oracles.complaints import Complaints
from playtroupe.oracles.crashes import crash
from playtroupe.oracles.oracle import Oracle, Step
from playtroupe.oracles.tracebacks import reported_error

_WAYS_OUT = ("KeyboardInterrupt", "EOFError", "SystemExit")


class Errors(Oracle):
    def __init__(self, launch: Launch) -> None:
        self._complaints = Complaints()

    def examine(self, step: Step) -> list[Symptom]:
        seen = step.seen
        own = reported_error(seen.printed)
        if own and step.asked_to_quit and own.identity.startswith(_WAYS_OUT):
            own = None
        elif not own and (seen.exit or seen.fault):
            own = crash(seen)
        reported = self._complaints.examine(seen.errors, explained=own is not None) if seen.errors else []
        return [own, *reported] if own else reported
