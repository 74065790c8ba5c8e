"""The oracle that shows each step to the plan."""

from playtroupe.model.actions import Resize
from playtroupe.model.code.signals import PlanState
from playtroupe.model.config import Launch
from playtroupe.model.results.rule_checks import RuleChecks
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.oracles.oracle import Oracle, Step
from playtroupe.oracles.plan.facts import NOT_WAITING, facts_of, state_of
from playtroupe.oracles.plan.failures import Trigger, ruling_on, symptoms_of
from playtroupe.oracles.plan.process import Moment, Reply, process_for
from playtroupe.oracles.plan.scripts import retrace
from playtroupe.oracles.ruling import Ruling, not_checked

_MOST_SYMPTOMS = 8
_NO_STATE = PlanState()


def count(checks: RuleChecks, reply: Reply, plan_name: str) -> None:
    applied = checks.applied
    for name in (*reply.applied, *reply.goals):
        applied[name] += 1
    if reply.failures:
        checks.broke.update({failure[0] for failure in reply.failures})
    for name, value in reply.progress:
        applied[name] += 1
        if not isinstance(value, str):
            checks.best[name] = max(value, checks.best.get(name, value))
    for name, missing in reply.unread:
        checks.skipped[name] = f"{missing} could not be read"
    for name, line, fault in reply.faults:
        checks.faults.setdefault(
            name, f"{plan_name}:{line}: {fault}" if line else f"{plan_name}: {name}: {fault}"
        )


class PlanRules(Oracle):
    def __init__(self, launch: Launch) -> None:
        self._plan = plan = launch.test_plan
        self._process = process_for(plan, launch) if plan else None
        self._is_off = False
        self.latest: Moment | None = None
        self._symptoms: list[Symptom] = []
        self._recent: tuple[Moment, ...] = ()
        """As many as the script that a replay is about has made."""

    def examine(self, step: Step) -> list[Symptom]:
        if not (process := self._process):
            return []
        # An odd size breaks lines and hides parts of the screen, and the plan was written for the usual one.
        self._is_off |= isinstance(step.action, Resize) and not step.seen.surface
        if self._is_off:
            return []
        plan, earlier, now = process.plan, self.latest, step.reading
        before, state = earlier.state if earlier else _NO_STATE, state_of(step.seen, plan)
        values = None if state is before else state.values
        asked = earlier.view if earlier else now.view
        # After a wait in which nothing was printed, the same question stands.
        view = asked if now.view.transcript and not step.seen.printed else now.view
        node, reply = process.step(
            earlier.node if earlier else None, [*facts_of(now, asked, view, plan), values]
        )
        self.latest = Moment(process, node, step.number, now, view, state, reply)
        count(checks := step.rule_checks, reply, plan.name)
        if state is not before or not checks.read:
            checks.read.update(state.values)
            for name, why in state.problems.items():
                if why != NOT_WAITING or name not in checks.unread:
                    checks.unread[name] = why
        # One that stays broken is said once, at the step that broke it.
        known = {(each.identity, each.trigger) for each in self._symptoms}
        self._symptoms = symptoms_of(reply, self.latest, earlier or self.latest) if reply.failures else []
        return [each for each in self._symptoms if (each.identity, each.trigger) not in known][
            :_MOST_SYMPTOMS
        ]

    def rule_on(self, expected: Symptom, step: Step) -> Ruling | None:
        if expected.kind is not Kind.RULE:
            return None
        name, latest = expected.rule_name, self.latest
        if not (self._plan and name in self._plan.parts):
            return not_checked(f"The plan no longer has {name}. Put it back, or delete this file.")
        if not latest or latest.number != step.number:
            return not_checked("The game does not finish that step.")
        if self._plan.parts[name].kind == "script":
            ruling = self._ruling_of_a_script(expected, latest)
        else:
            ruling = ruling_on(expected, latest.reply, self._symptoms, latest.process)
        values = latest.state.values.items()
        return ruling._replace(values={name: each for name, each in values if isinstance(each, int | float)})

    def _ruling_of_a_script(self, expected: Symptom, latest: Moment) -> Ruling:
        trigger = Trigger.of(expected)
        self._recent = (*self._recent, latest)[-1 - trigger.steps :]
        is_due = len(self._recent) > trigger.steps and trigger.end in (0, latest.number)
        if is_due and (ending := retrace(expected.rule_name, self._recent)):
            ruling = ruling_on(expected, ending.reply, ending.symptoms, latest.process)
            if ruling.symptom or not ruling.why or ending.reply.faults:
                return ruling
        return not_checked("Its script no longer comes to that check by these steps.")
