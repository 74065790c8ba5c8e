"""From a plan's failed assertion to a symptom, and from a known symptom to what a step says of it."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from playtroupe.model.actions import Key, Text, Use
from playtroupe.model.code.signals import PlanState
from playtroupe.model.symptoms import SUSPECTED, Kind, Symptom
from playtroupe.model.text import harmless, last_lines
from playtroupe.oracles.masking import as_title, shape, without_values
from playtroupe.oracles.plan.facts import said_in
from playtroupe.oracles.plan.process import Moment, PlanProcess, Reply
from playtroupe.oracles.reading import Reading
from playtroupe.oracles.ruling import HELD, Ruling, broken, not_checked
from playtroupe.oracles.statements import digest
from playtroupe.perception.choices import label_of
from playtroupe.perception.lines import template_of
from playtroupe.perception.view import View

DOES_NOT_APPLY = "Its rule no longer applies at that step."
_LONGEST_VALUE, _MOST_CHANGES, _MOST_LINES = 70, 6, 12


class Trigger(NamedTuple):
    """A rule's `Symptom.trigger`. The first two are hashes, so that they outlast edits around the assertion."""

    check: str
    field: str
    steps: int = 0
    """How many actions a script had made."""
    end: int = 0
    """The number of its last one, if it can only begin at the start."""

    def __str__(self) -> str:
        return " ".join(map(str, self))

    @classmethod
    def of(cls, symptom: Symptom) -> "Trigger":
        found = re.fullmatch(r"(\w+) (\w+) (\d{1,5}) (\d{1,6})", symptom.trigger)
        return cls(found[1], found[2], int(found[3]), int(found[4])) if found else cls("", "")


def _cause(now: Reading, asked: View) -> str:
    """The kind of action, in the game's words where it has any."""
    if isinstance(now.action, Use):
        return template_of(now.action.control)
    if now.action is None or not isinstance(now.action, Key | Text):
        return shape(now.action)
    kind = template_of(label_of(now.action, asked)) or shape(now.action)
    return "a number" if re.fullmatch(r"[-0.]+", kind) else kind


def _changed(name: str, was: object, now: object) -> Iterator[str]:
    """Of a table or a list that keeps its shape, only the parts that differ."""
    if isinstance(was, dict) and isinstance(now, dict) and was.keys() == now.keys():
        for key in now:
            yield from _changed(f"{name}.{key}", was[key], now[key])
    elif isinstance(was, list) and isinstance(now, list) and len(was) == len(now) and not _is_short(now):
        for index, pair in enumerate(zip(was, now, strict=True)):
            yield from _changed(f"{name}[{index}]", *pair)
    elif was != now:
        yield f"{name} went from {_brief(was)} to {_brief(now)}"


def _is_short(value: object) -> bool:
    return len(repr(value)) <= _LONGEST_VALUE


def _brief(value: object) -> str:
    return repr(value) if _is_short(value) else f"{repr(value)[:_LONGEST_VALUE]}…"


def _changes(names: list[str], before: PlanState, after: PlanState) -> list[str]:
    """What has changed, and then what has not, if it is short."""
    changed, same = list[str](), list[str]()
    for name in (each for each in names if each in after.values):
        now = after.values[name]
        changed += (rows := list(islice(_changed(name, before.values.get(name, now), now), _MOST_CHANGES)))
        if not rows and _is_short(now):
            same.append(f"{name} is {now!r}")
    return changed + same


def symptoms_of(
    reply: Reply, moment: Moment, earlier: Moment, span: tuple[int, int] = (0, 0)
) -> list[Symptom]:
    """Failures are told apart by their assertion, field, message and cause. `span` is a script's, as in `Trigger`."""
    process, now, before, after = moment.process, moment.reading, earlier.state, moment.state
    plan, symptoms = process.plan, []
    for name, number, message, field, expected, observed in reply.failures:
        part, probe = plan.parts[name], process.probes[number]
        cause = "" if part.kind == "script" else _cause(now, earlier.view)
        when = "" if not cause else " at the start" if now.action is None else f" after “{cause}”"
        detail = ": ".join(filter(None, (field, message)))
        trigger = Trigger(digest(probe.check), digest(field), *span)
        named = [each for each in plan.state if re.search(rf"\b{re.escape(each)}\b", part.source)]
        said = last_lines(said_in(now), _MOST_LINES)
        facts = ", ".join(_changes(named, before, after)) or f"the game said “{said}”"
        trace = (part.source, "", *_changes(list(plan.state), before, after))
        symptom = Symptom(
            Kind.RULE,
            as_title(f"{name} breaks{when}" + (f": {detail}" if detail else "")),
            f"{SUSPECTED}{name}" if part.proposed else name,
            f"{plan.name}:{probe.line}",
            str(trigger),
            "\n".join(map(harmless, "\n".join(trace).split("\n"))).strip(),
            digest(f"{trigger.check} {trigger.field} {without_values(message)} {cause}"),
            as_title(expected),
            as_title(f"{observed} ({facts})" if observed and named and not field else observed or facts),
        )
        symptoms.append(symptom)
    return symptoms


def ruling_on(expected: Symptom, reply: Reply, symptoms: list[Symptom], process: PlanProcess) -> Ruling:
    """Only its own assertion can hold for it. If that has been rewritten, any in its rule does."""
    name, trigger = expected.rule_name, Trigger.of(expected)
    own = [each for each in symptoms if each.rule_name == name]
    checks = {number for number, probe in enumerate(process.probes) if digest(probe.check) == trigger.check}
    if checks:
        own = [each for each in own if Trigger.of(each)[:2] == trigger[:2]]
    if own:
        return broken(max(own, key=expected.same_failure))
    is_script = process.plan.parts[name].kind == "script"
    if checks and checks.isdisjoint(reply.reached):
        has_run = False
    else:
        has_run = name in reply.applied or (is_script and bool(checks))
    for part, line, fault in reply.faults:
        if part == name:
            return not_checked(f"Its rule fails at {process.plan.name}:{line}: {fault}.")
    if unread := dict(reply.unread).get(name):
        return not_checked(f"Its rule was not checked: {unread} can no longer be read at that step.")
    if name in (each.rule_name for each in symptoms) and not has_run:
        return not_checked("Its rule now breaks before it comes to this check.")
    return HELD if has_run else not_checked(DOES_NOT_APPLY)
