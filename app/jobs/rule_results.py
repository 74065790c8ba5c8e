"""What became of each rule in the config and each part of the test plan. Not checked is never passed."""

from collections.abc import Iterator

from playtroupe.model.config import Config
from playtroupe.model.obstacle import Obstacle
from playtroupe.model.plan import Part, Plan
from playtroupe.model.results.rule_checks import RuleChecks, RuleResult
from playtroupe.oracles.invariants import rules_of

_NEVER = {"rule": "it never applied", "goal": "it was never met", "progress": "it never had a value"}
_UNREAD = " could not be read"


def _lacked(part: Part, plan: Plan, checks: RuleChecks) -> str:
    """The name in `STATE` that the part was seen to need, and that never had a value."""
    name = checks.skipped.get(part.name, "").removesuffix(_UNREAD).rpartition(", ")[2]
    return name if name in plan.state and name not in checks.read else ""


def _remark(part: Part, plan: Plan, checks: RuleChecks) -> str:
    if fault := checks.faults.get(part.name):
        return fault
    if part.kind == "player":
        return ""
    if part.kind == "script":
        if checks.finished[part.name] or checks.broke[part.name]:
            return ""
        if not checks.applied[part.name]:
            return "play ended before its turn"
        why = checks.skipped.get(part.name)
        return f"it stopped {why}" if why else "it never came to its end"
    if checks.applied[part.name]:
        return ""
    if name := _lacked(part, plan, checks):
        return f"{_NEVER[part.kind]}, since {name} could never be read: {checks.unread.get(name, 'no value')}"
    return _NEVER[part.kind]


def _remark_on_an_invariant(title: str, checks: RuleChecks) -> str:
    if title in checks.ambiguous:
        return checks.ambiguous[title]
    if title in checks.skipped:
        return f"at some steps, {checks.skipped[title]}"
    return "" if checks.applied[title] else "no step showed all that it names, on screen or as variables"


def _result(part: Part, plan: Plan, checks: RuleChecks) -> RuleResult:
    applied, broke = checks.applied[part.name], checks.broke[part.name]
    return RuleResult(
        part.kind,
        part.name,
        f"{plan.name}:{part.line}",
        part.doc,
        bool(part.proposed),
        applied,
        checks.finished[part.name] if part.kind == "script" else applied - broke,
        broke,
        checks.best.get(part.name),
        _remark(part, plan, checks),
        part.name in checks.faults or bool(_lacked(part, plan, checks)),
    )


def rule_results(config: Config, checks: RuleChecks) -> tuple[RuleResult, ...]:
    plan = config.test_plan
    results = [_result(part, plan, checks) for part in plan.parts.values()] if plan else []
    for title in (rule.title for rule in rules_of(config)):
        applied, broke, remark = (
            checks.applied[title],
            checks.broke[title],
            _remark_on_an_invariant(title, checks),
        )
        results.append(
            RuleResult("invariant", title, "", "", False, applied, applied - broke, broke, None, remark)
        )
    return tuple(results)


def unchecked(results: tuple[RuleResult, ...]) -> Iterator[str]:
    """Goals are told of with their routes."""
    for each in results:
        if each.remark and each.kind != "goal":
            yield f"{each.kind.capitalize()} {each.name!r}: {each.remark.removesuffix('.')}."


def faulty_rule(config: Config, checks: RuleChecks, has_instruments: bool) -> Obstacle | None:
    """A job whose rules are at fault does not pass."""
    for title, ambiguity in sorted(checks.ambiguous.items()):
        return Obstacle(f"in the rule {title!r}, {ambiguity}", "Write the one that you mean in the rule.")
    if not (plan := config.test_plan):
        return None
    for _, fault in sorted(checks.faults.items()):
        return Obstacle(
            f"the plan fails at {fault.removesuffix('.')}", "Correct the plan. The game is not at fault."
        )
    for part in plan.parts.values() if has_instruments else ():
        if name := _lacked(part, plan, checks):
            why = checks.unread.get(name, "it had no value").removesuffix(".")
            return Obstacle(
                f"{part.name} needs {name}, which could never be read ({plan.name}:{plan.state_lines[name]}): {why}",
                "Correct its expression in STATE. If it only exists later in the game, play for longer.",
            )
    return None
