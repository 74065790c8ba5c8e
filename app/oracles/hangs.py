"""A game that stops taking input."""

from playtroupe.model.actions import ENTER
from playtroupe.model.observation import STALLED, Activity
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.oracles.masking import shape
from playtroupe.oracles.oracle import Oracle, Step

_HANGS = {
    Activity.BUSY: "Hangs in a busy loop and takes no input",
    Activity.BLOCKED: "Hangs, blocked on something other than input",
    Activity.SLEEPING: "Hangs, sleeping without ever reading input",
}


class Hangs(Oracle):
    """A game has hung only once it has also left a key unread."""

    def examine(self, step: Step) -> list[Symptom]:
        seen, stalled = step.seen, step.seen.activity in STALLED and not step.seen.awaits_network
        self.probe = ENTER if (stalled or not step.drew) and not seen.over else None
        if not stalled:
            step.stalled_by = None
            return []
        if step.stalled_by is None:
            step.stalled_by = "" if seen.input_unread else shape(step.action)
        if not seen.input_unread:
            return []
        if not step.drew:
            return [
                Symptom(Kind.STARTUP_FAILURE, "Fails to start: draws nothing and takes no input", "blank")
            ]
        return [
            Symptom(Kind.HANG, _HANGS[seen.activity], "busy" if seen.activity is Activity.BUSY else "asleep")
        ]
