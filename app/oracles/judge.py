"""Follows one episode and says when the game has failed."""

from dataclasses import replace

from playtroupe.model.actions import ENTER, Action, Key
from playtroupe.model.config import Launch
from playtroupe.model.keys import SYSTEM_KEYS
from playtroupe.model.observation import STALLED, Activity, Observation
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.model.text import last_lines
from playtroupe.oracles.complaints import Complaints
from playtroupe.oracles.crashes import crash
from playtroupe.oracles.invariants import Invariants
from playtroupe.oracles.leaks import Leaks
from playtroupe.oracles.masking import as_title, shape
from playtroupe.oracles.softlock import Softlock
from playtroupe.oracles.tracebacks import reported_error

REFUSED_TO_START = "exit at start"

_HANGS = {
    Activity.BUSY: "Hangs in a busy loop and takes no input",
    Activity.BLOCKED: "Hangs, blocked on something other than input",
    Activity.SLEEPING: "Hangs, sleeping without ever reading input",
}
_KEYS_TO_A_BLANK_SCREEN = 2
_WAYS_OUT = ("KeyboardInterrupt", "EOFError", "SystemExit")


def may_be_our_size(symptom: Symptom) -> bool:
    """A game may well refuse a size that we chose, or draw its answers out of sight."""
    return symptom.kind is Kind.SOFTLOCK or symptom.identity in (REFUSED_TO_START, "blank")


class Judge:
    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._steps = 0
        self._drew = not launch.require_output
        self._stalled_by: str | None = None
        self._asked_to_quit = False
        self._softlock, self._leaks = Softlock(launch), Leaks()
        self._complaints = Complaints()
        self.invariants = Invariants(launch)
        self.further: list[Symptom] = []
        """An engine may report several errors in one step. These are the ones after the first."""
        self.probe: Action | None = None
        """What has to be tried next to tell whether something is wrong."""

    def examine(self, action: Action | None, seen: Observation) -> Symptom | None:
        """`action` is None for the first screen."""
        self._steps += action is not None
        self._drew = self._drew or bool(
            seen.text or seen.output.strip() or seen.styled.strip() or seen.picture or seen.controls
        )
        self._asked_to_quit |= isinstance(action, Key) and action.name in SYSTEM_KEYS
        self.probe = None
        symptom, self.further = self._error(seen), []
        if seen.errors and (reported := self._complaints.examine(seen.errors, explained=symptom is not None)):
            symptom, *self.further = [symptom, *reported] if symptom else reported
        symptom = symptom or self._stall(action, seen) or self._excess(seen) or self._ending(seen)
        if symptom is None:
            if not seen.over and (seen.activity in STALLED or not self._drew):
                self.probe = ENTER
                return None
            return self._misbehaviour(action, seen)
        if action is None and seen.exit and symptom.kind is not Kind.STARTUP_FAILURE:
            symptom = replace(
                symptom, kind=Kind.STARTUP_FAILURE, title=as_title(f"Fails to start: {symptom.title}")
            )
        if not symptom.site and symptom.kind is not Kind.STARTUP_FAILURE:
            symptom = replace(
                symptom, trigger=shape(action) if self._stalled_by is None else self._stalled_by
            )
        return symptom

    def _misbehaviour(self, action: Action | None, seen: Observation) -> Symptom | None:
        """All of these keep track of the episode, so each sees every step."""
        broken = self.invariants.examine(action, seen) if self.invariants.rules else None
        leak, softlock = self._leaks.examine(action, seen), self._softlock.examine(action, seen)
        self.probe = self._softlock.probe
        return broken or leak or softlock

    def _error(self, seen: Observation) -> Symptom | None:
        crashed = crash(seen) if seen.exit or seen.fault else None
        reported = reported_error(seen.printed)
        if reported and self._asked_to_quit and reported.identity.startswith(_WAYS_OUT):
            return None
        return reported or crashed

    def _stall(self, action: Action | None, seen: Observation) -> Symptom | None:
        """A game has hung only once it has also left a key unread."""
        if seen.activity not in STALLED:
            self._stalled_by = None
            return None
        if self._stalled_by is None:
            self._stalled_by = "" if seen.input_unread else shape(action)
        if not seen.input_unread:
            return None
        if not self._drew:
            return Symptom(Kind.STARTUP_FAILURE, "Fails to start: draws nothing and takes no input", "blank")
        return Symptom(
            Kind.HANG, _HANGS[seen.activity], "busy" if seen.activity is Activity.BUSY else "asleep"
        )

    def _excess(self, seen: Observation) -> Symptom | None:
        limits = self._launch.limits
        if seen.activity is Activity.FLOODING:
            title = f"Prints over {limits.output_mb:g} MB without waiting for input"
            return Symptom(Kind.OUTPUT_FLOOD, title, "flood", trace=last_lines(seen.output[-1000:], 6))
        if seen.limit == "memory":
            return Symptom(Kind.RESOURCE_LIMIT, f"Uses more than {limits.memory_mb} MB of memory", seen.limit)
        if seen.limit:
            return Symptom(Kind.RESOURCE_LIMIT, f"Starts more than {limits.processes} processes", seen.limit)
        return None

    def _ending(self, seen: Observation) -> Symptom | None:
        code, normal = seen.exit.code if seen.exit else None, self._launch.normal_exit_codes
        said = last_lines(seen.output, 1) if code else ""
        if code and not self._steps and code not in (normal or ()):
            title = as_title(f"Fails to start: {said or 'no message'} (exit code {code})")
            return Symptom(Kind.STARTUP_FAILURE, title, REFUSED_TO_START, trace=last_lines(seen.output, 20))
        if code is not None and normal is not None and code not in normal and not self._asked_to_quit:
            title = as_title(f"Exits with code {code}{f': {said}' if said else ''}")
            return Symptom(Kind.CRASH, title, f"exit code {code}", trace=last_lines(seen.output, 12))
        silent = seen.activity is Activity.READY and self._steps >= _KEYS_TO_A_BLANK_SCREEN
        if not self._drew and (seen.exit or silent):
            return Symptom(Kind.STARTUP_FAILURE, "Fails to start: draws nothing", "blank")
        return None
