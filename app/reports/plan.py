"""The test plan's results in words."""

from collections.abc import Sequence

from playtroupe.model.results.rule_checks import RuleResult
from playtroupe.model.text import counted


def counts_of(result: RuleResult) -> str:
    if result.kind == "player":
        return "plays in simulations"
    if not result.applied:
        return {"goal": "never met", "progress": "no value", "script": "never run"}.get(
            result.kind, "never applied"
        )
    if result.kind == "goal":
        return f"met at {counted(result.applied, 'step')}"
    if result.kind == "progress":
        return (
            f"at {counted(result.applied, 'step')}" if result.best is None else f"up to {result.best:,.10g}"
        )
    if result.kind == "script":
        return f"ran {result.applied:,}, finished {result.held:,}, broke {result.broke:,}"
    return f"applied {result.applied:,}, held {result.held:,}, broke {result.broke:,}"


def plan_lines(results: Sequence[RuleResult]) -> list[str]:
    if not results:
        return []
    width = min(48, max(len(each.name) for each in results))
    rows = [
        f"    {each.kind:<10}{each.name:<{width}}  {counts_of(each)}"
        + (" (proposed)" if each.proposed else "")
        for each in results
    ]
    return ["Test plan:", *rows, ""]
