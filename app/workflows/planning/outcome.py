"""What the planner has done, in words and as JSON."""

from typing import Any

from playtroupe.model.results.money import dollars
from playtroupe.model.text import counted
from playtroupe.reports.documents import finding_document
from playtroupe.reports.opinions import one_line
from playtroupe.reports.plain import finding_lines
from playtroupe.reports.plan import plan_lines
from playtroupe.workflows.planning.planner import Planned


def planned_lines(planned: Planned) -> list[str]:
    result, plan = planned.result, planned.plan
    findings = result.findings if result else ()
    lines = [line for each in findings for line in (*finding_lines(each), "")]
    lines += plan_lines(result.plan if result else ())
    lines += [f"Dropped {name}: {why.removesuffix('.')}." for name, why in planned.dropped.items()]
    if planned.summary:
        lines.append(f"The planner says: {one_line(planned.summary)}")
    if planned.cut_short:
        lines.append(f"It was cut short. {planned.cut_short}")
    elif planned.cancelled:
        lines.append("It was stopped, so the plan may be unfinished.")
    cost = f"It cost {dollars(planned.cost_usd)}, in {counted(planned.calls, 'request')}."
    if not (plan and planned.written):
        return [*lines, f"Nothing was added to the plan. {cost}"]
    lines.append(f"Wrote {counted(len(planned.written), 'part')} of {plan.name}. {cost}")
    lines.append(
        "What a proposed rule finds is a suspicion. Read the plan, commit it, and accept the rules that are right:"
    )
    return [*lines, "    playtroupe plan --accept NAME, or --accept all. Take one out with --reject NAME."]


def planned_document(planned: Planned) -> dict[str, Any]:
    result = planned.result
    return {
        "path": planned.plan.name if planned.plan else None,
        "written": list(planned.written),
        "dropped": planned.dropped,
        "summary": planned.summary,
        "plan": [each._asdict() for each in (result.plan if result else ())],
        "findings": [finding_document(each) for each in (result.findings if result else ())],
        "job": result.job if result else None,
        "cost_usd": round(planned.cost_usd, 6),
        "requests": planned.calls,
        "cut_short": planned.cut_short.cause if planned.cut_short else None,
        "exit_code": planned.exit_code,
    }
