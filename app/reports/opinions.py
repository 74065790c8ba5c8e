"""Estimates, claims, impressions and summaries, as JSON and in words. They are never listed among findings."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from playtroupe.model.actions import action_to_data
from playtroupe.model.reports import Conditions
from playtroupe.model.results.money import Estimate, dollars
from playtroupe.model.results.opinions import DISCLAIMER, Claim, ClaimStatus, Criterion, PersonaRun, Summary
from playtroupe.model.text import counted
from playtroupe.reports.paths import from_here
from playtroupe.reports.steps import steps_line


def estimate_document(estimate: Estimate) -> dict[str, Any]:
    return {
        "expected_usd": estimate.expected_usd,
        "max_usd": estimate.max_usd,
        "lines": [
            asdict(line) | {"tokens": line.tokens._asdict(), "ceiling": line.ceiling._asdict()}
            for line in estimate.lines
        ],
        "budget_usd": estimate.budget_usd,
        "server": estimate.server or None,
        "hub_pays": estimate.hub_pays,
        "balance_usd": estimate.balance_usd,
        "notes": estimate.notes,
    }


def estimate_lines(estimate: Estimate) -> list[str]:
    rows = [("", "model", "expected", "at most", "")]
    for line in estimate.lines:
        prices = (
            (dollars(line.expected_usd), dollars(line.max_usd), line.basis)
            if line.model
            else ("free", "free", "")
        )
        rows.append((line.name, line.model, *prices))
    capped = "your --budget" * (estimate.max_usd == estimate.budget_usd)
    rows.append(("total", "", dollars(estimate.expected_usd), dollars(estimate.max_usd), capped))
    names, models = (max(len(row[column]) for row in rows) for column in (0, 1))
    table = [f"{a:<{names}}  {b:<{models}}  {c:>8}  {d:>8}  {e}".rstrip() for a, b, c, d, e in rows]
    return [*table, *[f"Requests go to {estimate.server}."] * bool(estimate.server), *estimate.notes]


def claim_document(claim: Claim) -> dict[str, Any]:
    names = (
        "id",
        "status",
        "personas",
        "title",
        "expected",
        "observed",
        "quote",
        "step",
        "reason",
        "screen",
        "after",
        "without",
        "finding",
    )
    return {name: getattr(claim, name) for name in names} | {
        "label": claim.status.wording,
        "actions": len(claim.replay.actions) if claim.replay else None,
        "replay": from_here(claim.path),
        "steps": [action_to_data(each) for each in claim.replay.actions] if claim.replay else [],
    }


def run_document(run: PersonaRun) -> dict[str, Any]:
    return {
        name: getattr(run, name) for name in ("persona", "model", "ending", "reason", "actions", "calls")
    } | {
        "cost_usd": round(run.cost_usd, 6),
        "tokens": run.usage._asdict(),
        "answers": [{"question": question, "answer": answer} for question, answer in run.answers],
        "steps": [
            {"action": moment.action, "commentary": moment.commentary, "news": moment.news}
            for moment in run.moments
        ],
    }


def summary_document(summary: Summary) -> dict[str, Any]:
    return asdict(summary) | {"disclaimer": DISCLAIMER}


def one_line(text: str) -> str:
    """A model's line break could start what looks like a line of ours."""
    return " ".join(text.split())


def claim_lines(claim: Claim) -> list[str]:
    head = f"{claim.id}  claim by {', '.join(claim.personas)}: {one_line(claim.title)}"
    if claim.status is ClaimStatus.DROPPED:
        return [head, f"    dropped   {claim.reason}"]
    rows: tuple[tuple[str, str | Path | None], ...] = (
        ("status", claim.status.wording),
        ("expected", claim.expected),
        ("observed", claim.observed),
        ("evidence", f"step {claim.step}: “{claim.quote}”"),
        ("only", str(Conditions(claim.after, claim.without))),
        ("steps", steps_line(claim.replay) if claim.replay else ""),
        (
            "finding",
            claim.finding and f"{claim.finding}. To keep it as a test: playtroupe keep {claim.finding}",
        ),
        ("replay", from_here(claim.path)),
    )
    return [head, *(f"    {label:<10}{one_line(str(value))}" for label, value in rows if value)]


def criterion_line(criterion: Criterion) -> str:
    shown = f" ({criterion.persona}, step {criterion.step}: “{criterion.quote}”)" * (
        criterion.step is not None
    )
    return f"{criterion.verdict:<11}{one_line(criterion.text + (shown or f' {criterion.remark}'))}"


def _summary_lines(summary: Summary) -> list[str]:
    lines = [f"Question: {one_line(summary.question)}"] * bool(summary.question)
    lines += [
        f"Answer: {one_line(summary.answer)}",
        *(f"    {each.persona}, step {each.step}: {one_line(each.shows)}" for each in summary.evidence),
        *(f"    {criterion_line(each)}" for each in summary.criteria),
    ]
    lines += [f"    {', '.join(theme.personas)}: {one_line(theme.text)}" for theme in summary.themes]
    return [*lines, *(f"    Ask human players: {one_line(question)}" for question in summary.needs_humans)]


def opinion_lines(
    runs: tuple[PersonaRun, ...], claims: tuple[Claim, ...], summary: Summary | None
) -> list[str]:
    if summary is None:
        return []
    lines = [DISCLAIMER, "", *_summary_lines(summary), ""]
    for claim in claims:
        lines += [*claim_lines(claim), ""]
    for run in runs:
        lines.append(
            f"{run.persona}: {run.ending} after {counted(run.actions, 'action')}, {dollars(run.cost_usd)}"
        )
        lines += [f"    step {each.step}, {each.kind}: {one_line(each.text)}" for each in run.impressions]
        lines += [f"    {one_line(question)} {one_line(answer)}" for question, answer in run.answers]
        lines.append("")
    return lines
