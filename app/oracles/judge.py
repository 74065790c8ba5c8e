"""Follows one episode and says when the game has failed."""

from dataclasses import replace

from playtroupe.model.actions import Action, Key, Relaunch
from playtroupe.model.cloning import cloned
from playtroupe.model.config import Launch
from playtroupe.model.keys import SYSTEM_KEYS
from playtroupe.model.observation import STALLED, Observation
from playtroupe.model.reports import Conditions
from playtroupe.model.results.rule_checks import RuleChecks
from playtroupe.model.symptoms import FAILS_TO_START, Kind, Symptom
from playtroupe.oracles.complaints import Complaints
from playtroupe.oracles.errors import Errors
from playtroupe.oracles.exits import REFUSED_TO_START, Exits
from playtroupe.oracles.hangs import Hangs
from playtroupe.oracles.invariants import BY_VARIABLES, Invariants
from playtroupe.oracles.leaks import Leaks
from playtroupe.oracles.limits import Limits
from playtroupe.oracles.logic import saved_state
from playtroupe.oracles.logic.amounts import Amounts
from playtroupe.oracles.logic.contradictions import Contradictions
from playtroupe.oracles.logic.growth import Growth, MemoryGrowth
from playtroupe.oracles.logic.layouts import Layouts
from playtroupe.oracles.logic.restarts import Restarts
from playtroupe.oracles.logic.saved_state import SavedState
from playtroupe.oracles.logic.saves import Saves, after_a_cut
from playtroupe.oracles.logic.stuck import BrokePlayers, LostPlayers, StuckPrompts
from playtroupe.oracles.masking import as_title, shape
from playtroupe.oracles.names import Binding
from playtroupe.oracles.oracle import Oracle, Step
from playtroupe.oracles.plan.process import Moment
from playtroupe.oracles.plan.rules import PlanRules
from playtroupe.oracles.reading import Reading
from playtroupe.oracles.reported import Reported
from playtroupe.oracles.ruling import HELD, Answer, Ruling, not_checked
from playtroupe.oracles.softlock import Softlock
from playtroupe.oracles.statements import Sources
from playtroupe.oracles.suspicions import DeadControls, Traps

# The first of these that finds something has the step, and the rest are not asked.
FAILURES: list[type[Oracle]] = [Errors, Hangs, Limits, Exits]
# These all see every step on which the game is running and listening.
MISBEHAVIOURS: list[type[Oracle]] = [Invariants, Leaks, Softlock]
# These only rule on what a whole search, or a person, has noticed.
REPLAY_CHECKS: list[type[Oracle]] = [DeadControls, Traps, Reported]
# Each of these runs only while its kind is watched for, and play goes on past what they find. They see every step.
LOGIC: dict[type[Oracle], Kind] = {
    PlanRules: Kind.RULE,
    Saves: Kind.SAVE_MISMATCH,
    SavedState: Kind.SAVE_MISMATCH,
    Restarts: Kind.STALE_AFTER_RESTART,
    Amounts: Kind.NEGATIVE_ACCEPTED,
    Contradictions: Kind.CONTRADICTION,
    StuckPrompts: Kind.SOFTLOCK,
    BrokePlayers: Kind.SOFTLOCK,
    LostPlayers: Kind.SOFTLOCK,
    Growth: Kind.LEAK,
    MemoryGrowth: Kind.LEAK,
    Layouts: Kind.LAYOUT,
}


def needs_instruments(symptom: Symptom) -> bool:
    """Only a replay with instruments can show it."""
    if symptom.kind is Kind.REPORTED:
        return bool(Conditions.of(symptom).rule)
    if symptom.swallowed:
        return True
    return symptom.identity == saved_state.IDENTITY or (
        symptom.kind is Kind.INVARIANT and symptom.trigger == BY_VARIABLES
    )


def may_be_our_size(symptom: Symptom) -> bool:
    """A game may well refuse a size that we chose, or draw its answers out of sight."""
    return symptom.kind is Kind.SOFTLOCK or symptom.identity in (REFUSED_TO_START, "blank")


class Judge:
    def __init__(self, launch: Launch, watching: frozenset[Kind] = frozenset()) -> None:
        self._logic = [oracle(launch) for oracle, kind in LOGIC.items() if kind in watching]
        self._was_cut = False
        self.suspicions: list[Symptom] = []
        """What the logic oracles made of the latest step. Play goes on as if they had said nothing."""
        self._failures, self._misbehaviours, self._replay_checks = (
            [oracle(launch) for oracle in oracles] for oracles in (FAILURES, MISBEHAVIOURS, REPLAY_CHECKS)
        )
        self._sources = Sources(launch.folder, launch.target)
        self.step = Step(Observation(""), Observation(""), drew=not launch.require_output)
        self.symptoms: list[Symptom] = []
        """What the latest step showed. An engine may report several errors at once."""
        self.probe: Action | None = None
        """What has to be tried next to tell whether something is wrong."""

    def examine(self, action: Action | None, seen: Observation) -> Symptom | None:
        """Returns the step's first symptom. `action` is None for the first screen."""
        step = self.step
        step.before, step.seen, step.action = step.seen if action else seen, seen, action
        step.number += action is not None
        step.drew = step.drew or bool(
            seen.text or seen.output.strip() or seen.styled.strip() or seen.picture or seen.controls
        )
        self.note_unseen(action)
        self.symptoms, self.suspicions, self.probe = [], [], None
        if isinstance(action, Relaunch):
            self._was_cut, step.asked_to_quit = action.cut, False
        if self._logic:
            step.reading = Reading(action, seen, step.reading if action else None)
        for oracle in self._failures:
            if (found := oracle.examine(step)) and self._was_cut:
                self.suspicions = [after_a_cut(found[0])]
                return None
            if found:
                self.symptoms, self.probe = (
                    [*map(self._sources.placed, (self._placed(found[0]), *found[1:]))],
                    None,
                )
                return self.symptoms[0]
            self.probe = self.probe or oracle.probe
        for oracle in () if self.probe else self._misbehaviours:
            found = oracle.examine(step)
            self.symptoms, self.probe = self.symptoms + found, self.probe or oracle.probe
        for oracle in self._logic if seen.activity not in STALLED else ():
            self.suspicions += oracle.examine(step)
            self.probe = self.probe or (None if seen.over else oracle.probe)
        if self.suspicions:
            self.suspicions = self._worth_telling(self.suspicions)
        if self._was_cut:
            self.symptoms = []  # Nothing that follows from our damage is a finding.
        return self.symptoms[0] if self.symptoms else None

    def _worth_telling(self, found: list[Symptom]) -> list[Symptom]:
        rules = [each for each in found if each.kind is Kind.RULE and not self._was_cut]
        if any(not each.is_suspicion for each in rules) or any(
            each.kind is Kind.INVARIANT for each in self.symptoms
        ):
            return rules  # The designer's own rule has said it.
        # Two oracles of one kind have seen one fault.
        return [*rules, *{each.kind: each for each in reversed(found) if each.kind is not Kind.RULE}.values()]

    @property
    def moment(self) -> Moment | None:
        """The latest step that the plan has seen."""
        first = self._logic[0] if self._logic else None
        return first.latest if isinstance(first, PlanRules) else None

    def note_unseen(self, action: Action | None) -> None:
        """What the oracles have to know even of a step in a burst."""
        self.step.asked_to_quit |= isinstance(action, Key) and action.name in SYSTEM_KEYS

    def clone(self) -> "Judge":
        """Not while it is probing."""
        clone = cloned(self)
        for oracles in (clone._failures, clone._misbehaviours, clone._replay_checks, clone._logic):
            oracles[:] = [cloned(oracle, Complaints, Binding) for oracle in oracles]
        clone.step = replace(self.step, rule_checks=RuleChecks())
        return clone

    def _placed(self, failure: Symptom) -> Symptom:
        step = self.step
        if failure.kind is Kind.STARTUP_FAILURE:
            return failure
        if step.action is None and step.seen.exit:
            return replace(failure, kind=Kind.STARTUP_FAILURE, title=as_title(FAILS_TO_START + failure.title))
        if failure.site:
            return failure
        return replace(failure, trigger=shape(step.action) if step.stalled_by is None else step.stalled_by)

    def rule_on(self, expected: Symptom, same_build: bool) -> Ruling:
        """What the latest step says of a known symptom. It has to be asked at every step from the start."""
        if expected.kind is Kind.RULE:
            return self._ruling_of_its_owner(expected)
        if expected.experiment:
            shown = [each for each in self.suspicions if each.same_failure(expected)]
        else:
            same = Symptom.same_failure if same_build and not expected.statement else self._sources.same_bug
            shown = [each for each in self.symptoms if same(expected.undoubted, each.undoubted)]
        ruling = self._ruling_of_its_owner(expected)
        if shown:
            return Ruling(
                Answer.BROKEN, "", replace(shown[0], called_from=expected.called_from), ruling.values
            )
        return ruling

    def _ruling_of_its_owner(self, expected: Symptom) -> Ruling:
        owners = self._logic if expected.experiment else self._plain_oracles
        for oracle in owners:
            if ruling := oracle.rule_on(expected, self.step):
                return ruling
        if expected.experiment and expected.trigger in self.step.reading.tested:
            return HELD
        return not_checked("Its steps no longer complete its check.")

    @property
    def _plain_oracles(self) -> tuple[Oracle, ...]:
        return (*self._replay_checks, *self._misbehaviours, *self._failures)
