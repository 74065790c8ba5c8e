"""From a job's result to the report's model, with secrets taken out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from playtroupe.model.results.findings import Result
from playtroupe.model.results.runs import Feedback
from playtroupe.model.results.yields import Yields
from playtroupe.model.secrets import redacted, redacted_throughout
from playtroupe.model.text import counted
from playtroupe.reports.balance import who_played
from playtroupe.reports.documents import result_document
from playtroupe.reports.model import Frame, Report
from playtroupe.reports.plain import headline, proof_line
from playtroupe.reports.plan import counts_of
from playtroupe.reports.source_view import source_view
from playtroupe.reports.steps import steps_line

BOTS = "bots"


def of_one_run(result: Result, run: str) -> Result:
    """`run` is `bots`, or a persona's name."""
    personas = tuple(each for each in result.personas if each.persona == run)
    stats = replace(
        result.stats,
        cost_usd=sum(each.cost_usd for each in personas),
        persona_actions=sum(each.actions for each in personas),
    )
    own = replace(
        result, personas=personas, claims=tuple(c for c in result.claims if run in c.personas), summary=None
    )
    findings = tuple(
        each
        for each in result.findings
        if (run in each.found_by if personas else BOTS in each.found_by or not each.found_by)
    )
    if not personas:
        return replace(own, stats=stats, findings=findings)
    return replace(
        own,
        stats=replace(stats, actions=0, episodes=len(personas[0].lives), states=0),
        findings=findings,
        routes=(),
        curve=(),
        places=(),
        explored=None,
        experiments=(),
        rules=(),
        plan=(),
        coverage=None,
        unmeasured="",
        min_coverage=None,
        yields=Yields(),
    )


def _tested(result: Result) -> list[str]:
    stats, lines = result.stats, []
    if result.balance:
        lines.append(f"{who_played(result.balance)}.")
    if stats.actions and not result.is_a_simulation:
        played = f"{counted(stats.actions, 'action')} in {counted(stats.episodes, 'episode')}"
        lines.append(
            f"Bots played {played} over {stats.play_seconds:.0f} s, and met {counted(stats.states, 'state')}."
        )
    lines += [
        f"{run.persona} played {counted(run.actions, 'action')} with {run.model}: {run.ending}."
        for run in result.personas
    ]
    lines += [
        f"Experiment {each.kind}: {counted(each.runs, 'run')}." for each in result.experiments if each.runs
    ]
    if lines:
        softlocks = "" if result.is_a_simulation else "softlocks, "
        lines.append(
            f"Every step was watched for crashes, errors, hangs, {softlocks}leaked values and broken invariants."
        )
    return lines


def without_secrets(frame: Frame, secrets: Sequence[str]) -> Frame:
    """Colour codes could split a secret and hide it from the search, so such a row loses its colours."""
    text = redacted(frame.text, *secrets)
    plain = {"text": text, "action": redacted(frame.action, *secrets)}
    if text == frame.text:
        return frame.model_copy(update=plain)
    coloured = (
        dict(zip(frame.text.split("\n"), frame.styled.split("\n"), strict=False)) if frame.styled else {}
    )
    styled = "\n".join(coloured.get(row, row) for row in text.split("\n"))
    return frame.model_copy(update=plain | {"styled": styled, "picture": None})


def build_report(
    result: Result,
    secrets: Sequence[str] = (),
    frames: Mapping[str, Sequence[Frame]] | None = None,
    question: str = "",
    feedback: Sequence[Feedback] = (),
    run: str | None = None,
) -> Report:
    document: dict[str, Any] = result_document(result) | {
        "run": run,
        "headline": headline(result),
        "question": result.summary.question if result.summary else question,
        "tested": _tested(result),
        "curve": result.curve,
        "places": [place._asdict() for place in result.places],
        "human_feedback": [{"question": each.question, "answer": each.answer} for each in feedback],
    }
    for fields, finding in zip(document["findings"], result.findings, strict=True):
        fields |= {"steps_in_words": steps_line(finding.replay), "proof": proof_line(finding)}
        fields["met"] = str(finding.frequency or "")
    for fields, rule in zip(document["plan"], result.plan, strict=True):
        fields["counts"] = counts_of(rule)
    for fields, route in zip(document["routes"], result.routes, strict=True):
        fields["steps_in_words"] = steps_line(route.replay)
    for fields, claim in zip(document["claims"], result.claims, strict=True):
        fields["steps_in_words"] = steps_line(claim.replay) if claim.replay else ""
    if not result.personas and not run:
        document["not_tested"] = [
            *document["not_tested"],
            "What players find confusing or enjoy: no persona played.",
        ]
    not_run = [f"Experiment {each.kind}: {each.why_not}." for each in result.experiments if not each.runs]
    document["not_tested"] = [*document["not_tested"], *not_run]
    document = redacted_throughout(document, secrets)
    for fields in document["findings"]:
        fields["frames"] = [without_secrets(frame, secrets) for frame in (frames or {}).get(fields["id"], ())]
    report = Report.model_validate(document)
    report._source = source_view(result.coverage, secrets)
    return report
