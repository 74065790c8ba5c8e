"""What a plan is told of a step."""

from collections import Counter
from collections.abc import Mapping

from playtroupe.model.actions import Action, Key, Text, Use, action_to_data, times_of
from playtroupe.model.code.signals import PlanState
from playtroupe.model.observation import Observation
from playtroupe.model.plan import Plan
from playtroupe.oracles.reading import Reading
from playtroupe.perception.choices import label_of
from playtroupe.perception.news import news
from playtroupe.perception.view import View
from playtroupe.plan import Step

NO_INSTRUMENTS = "the game's variables cannot be read"
NOT_WAITING = "the game was not waiting for input"


def state_of(seen: Observation, plan: Plan) -> PlanState:
    """Where no agent evaluates them, an expression may be the name of something that the game exposes."""
    if seen.signals and seen.signals.state:
        return seen.signals.state
    exposed, why = seen.state or {}, NOT_WAITING if seen.signals else NO_INSTRUMENTS
    if seen.state is not None and not seen.signals:
        why = "the game exposes no state of that name"
    values = {name: exposed[path.lower()] for name, path in plan.state.items() if path.lower() in exposed}
    return PlanState(values, dict.fromkeys(plan.state.keys() - values.keys(), why))


def said_in(now: Reading) -> str:
    """Of a game that draws in place, the rows that were not there before."""
    seen = now.seen
    if not seen.full_screen and (seen.printed or seen.reads_lines):
        return news(now.action, None, seen)
    old = Counter(map(str.strip, now.before.seen.text.split("\n")) if now.action else ())
    new = []
    for row in filter(None, map(str.strip, seen.text.split("\n"))):
        old[row] -= 1
        if old[row] < 0:
            new.append(row)
    return "\n".join(new)


def _asking(view: View) -> str:
    if view.question.prose or not view.transcript:
        return view.question.text.strip()
    return "\n".join(line.text.strip() for line in (*view.prose[-1:], view.question)).strip()


def _action(action: Action | None) -> tuple[str, str]:
    match action:
        case None:
            return "start", ""
        case _ if times_of(action) > 1:
            return "repeat", str(action)
        case Text(text, enter):
            return "line" if enter else "text", text
        case Key(name):
            return "key", name
        case Use(control):
            return "use", control
    return next(iter(action_to_data(action))), str(action)


def facts_of(now: Reading, asked: View, asking: View, plan: Plan) -> list[object]:
    """As `plan.steps.Step` takes them, less the values. What takes time is left out of a plan that never names it."""
    action, seen, label = now.action, now.seen, ""
    if action and "label" in plan.text:
        label = action.control if isinstance(action, Use) else label_of(action, asked)
    styled = seen.styled if "styled" in plan.text else ""
    controls = [control.name for control in seen.controls]
    return [*_action(action), label, said_in(now), seen.text, styled, _asking(asking), controls, seen.over]


def own_step(parent: Step | None, now: Reading, state: Mapping[str, object]) -> Step:
    """For a built-in rule or script. `said` is only the prose, and a "yes" is labelled with its question."""
    said, asking = "\n".join(line.text for line in now.fresh), now.view.question.text
    facts = [*_action(now.action), now.meaning, said, now.seen.text, "", asking, [], now.seen.over, state]
    return Step(parent, facts, list(state))
