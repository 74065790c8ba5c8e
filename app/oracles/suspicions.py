"""Suspicions that take a whole search to form. A replay can only show the scene again."""

from playtroupe.model.symptoms import SUSPECTED, Kind, Symptom
from playtroupe.oracles.masking import as_title
from playtroupe.oracles.oracle import Oracle, Step
from playtroupe.oracles.ruling import HELD, Ruling, broken, not_checked
from playtroupe.perception.lines import read_line, template_of
from playtroupe.perception.view import View

_DEAD_CONTROL, _TRAP = f"{SUSPECTED}dead control", f"{SUSPECTED}trap"


def dead_control(label: str, action: str, tries: int) -> Symptom:
    evidence = f"It was offered and tried {tries} times, in different situations, and never had an effect."
    return Symptom(
        Kind.DEAD_CONTROL,
        as_title(f"“{label}” is offered and does nothing"),
        _DEAD_CONTROL,
        label,
        action,
        evidence,
    )


def trap(line: str, places: int, actions: int) -> Symptom:
    evidence = (
        f"{actions} actions from here stayed within {places} screens. The goal was reached by other ways."
    )
    return Symptom(
        Kind.SOFTLOCK, as_title(f"The goal cannot be reached from “{line}”"), _TRAP, line, trace=evidence
    )


def closed_menu(line: str, label: str, tries: int) -> Symptom:
    evidence = f"“{label}” was chosen {tries} times and never led out, and neither did anything else."
    return Symptom(
        Kind.SOFTLOCK, as_title(f"A menu cannot be left by “{label}”"), _TRAP, line, trace=evidence
    )


def needs_a_search(symptom: Symptom) -> bool:
    return symptom.identity in (_DEAD_CONTROL, _TRAP)


def is_trap(symptom: Symptom) -> bool:
    return symptom.identity == _TRAP


class DeadControls(Oracle):
    def rule_on(self, expected: Symptom, step: Step) -> Ruling | None:
        if expected.identity != _DEAD_CONTROL:
            return None
        if str(step.action) != expected.trigger or expected.site not in template_of(step.before.text):
            return not_checked(f"“{expected.site}” is no longer offered in the same way.")
        shown = {read_line(row).template for row in step.before.text.split("\n")}
        if step.seen.over or any(line.template not in shown for line in View(step.seen).prose):
            return HELD
        return broken(expected)


class Traps(Oracle):
    def rule_on(self, expected: Symptom, step: Step) -> Ruling | None:
        if not is_trap(expected):
            return None
        if any(line.template == expected.site for line in View(step.seen).prose):
            return broken(expected)
        return not_checked("Only a whole run can tell whether the goal can be reached from there.")
