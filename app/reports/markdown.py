"""The report as Markdown. What a game or a model wrote can make no link, picture, tag or mention in it."""

import re

from playtroupe.model.results.balance import Balance
from playtroupe.model.results.money import dollars
from playtroupe.model.results.opinions import DISCLAIMER
from playtroupe.model.text import counted, harmless
from playtroupe.reports import balance
from playtroupe.reports.model import Claim, Coverage, Finding, Report

_MOST_PARTS = 10
_MARKUP = re.compile(r"[\\`*_{}\[\]<>#|!~&$]|(?<=\w):(?=//)|(?<=www)\.|^[-+=]|(?<=^\d)[.)]")


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def code(text: str) -> str:
    fence, pad = _fence(text, 1), " " * ("`" in text)
    return f"{fence}{pad}{text.replace(chr(10), ' ')}{pad}{fence}"


def block(text: str) -> str:
    return f"{_fence(text, 3)}text\n{text}\n{_fence(text, 3)}"


def prose(text: str) -> str:
    escaped = _MARKUP.sub(lambda mark: f"\\{mark[0]}", " ".join(text.split()))
    return escaped.replace("@", "@\u200b")  # A backslash does not stop a mention.


def _list(items: list[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _answer(report: Report) -> list[str]:
    if not (summary := report.summary):
        return [f"**{prose(report.question)}**", "No persona played, so this is not answered."] * bool(
            report.question and not report.run
        )
    criteria = [
        f"**{each.verdict}**: {prose(each.text)}"
        + f" ({prose(each.persona)}, step {each.step}: {code(each.quote)})" * (each.step is not None)
        for each in summary.criteria
    ]
    themes = [f"{prose(theme.text)} ({prose(', '.join(theme.personas))})" for theme in summary.themes]
    humans = [f"Ask human players: {prose(question)}" for question in summary.needs_humans]
    return [
        f"**{prose(summary.question or 'Summary')}**",
        prose(summary.answer),
        _list([*criteria, *themes, *humans]),
        f"_{DISCLAIMER}_",
    ]


def _finding(finding: Finding) -> list[str]:
    standing = f"{finding.standing} {finding.kind}" + ", already kept" * finding.known
    known = ", ".join(map(" = ".join, finding.frame.locals.items())) if finding.frame else ""
    facts = [
        f"{standing}, id {code(finding.id)}",
        *[f"Where: {code(finding.site)}"] * bool(finding.site),
        *([f"Code: {code(finding.frame.source)}"] if finding.frame and finding.frame.source else []),
        *[f"Locals: {code(known)}"] * bool(known),
        *[f"Expected {code(finding.expected)}, and got {code(finding.observed)}"] * bool(finding.expected),
        f"Steps: {code(finding.steps_in_words)}",
        f"Proof: {finding.proof}",
    ]
    if finding.met:
        facts.append(f"Met {finding.met}")
    if finding.remark:
        facts.append(prose(finding.remark))
    return [f"### {code(finding.title)}", _list(facts), finding.screen and block(finding.screen)]


def _claim(claim: Claim) -> str:
    head = f"{prose(claim.title)} ({prose(', '.join(claim.personas))}): {claim.label}"
    if claim.status == "dropped":
        return f"{head}, because {prose(claim.reason)}"
    facts = (f"Expected: {prose(claim.expected)}", f"Observed: {prose(claim.observed)}")
    return "\n  - ".join((head, *facts, f"Step {claim.step}: {code(claim.quote)}"))


def _coverage(coverage: Coverage) -> list[str]:
    parts = []
    if names := coverage.functions_unreached[:_MOST_PARTS]:
        parts.append(f"Play never got to: {', '.join(map(code, names))}.")
    if changes := coverage.changed:
        missed = [code(f"{each.path}:{each.line}") for each in changes.lines if not each.ran]
        ran = f"{len(changes.lines) - len(missed)} of {counted(len(changes.lines), 'line')} ran"
        never = f" Never ran: {', '.join(missed[:_MOST_PARTS])}{', …' * (len(missed) > _MOST_PARTS)}" * bool(
            missed
        )
        parts.append(f"Changed since {code(changes.since)}: {ran}.{never}")
    if coverage.story:
        lost = [f"{code(part.name)}: {code(part.guard)}" for part in coverage.unreached[:_MOST_PARTS]]
        return [*parts, "Never reached:", _list(lost)] if lost else parts
    unreached = [
        f"{code(f'{part.path}:{part.line}')}, {counted(part.lines, 'line')} in {code(part.name)}: {code(part.guard)}"
        for part in coverage.unreached[:_MOST_PARTS]
    ]
    return [*parts, *["The largest parts that never ran:", _list(unreached)] * bool(unreached)]


def _balance(figures: Balance) -> list[str]:
    parts = [f"{prose(balance.who_played(figures))}. People play differently."]
    for table in balance.tables(figures):
        rows = [" | ".join((prose(row.label), *balance.cells(row), prose(row.remark))) for row in table.rows]
        head = [" | Mean | 95% interval | Count | ", "---|---|---|---|---"]
        parts += [
            f"**{prose(table.title)}** {prose(table.about)}",
            "\n".join(f"| {row} |" for row in (*head, *rows)),
        ]
    return [
        *parts,
        _list([prose(each) for each in (*map(balance.outlier, figures.curves), *figures.remarks)]),
    ]


def markdown(report: Report) -> str:
    verified = [finding for finding in report.findings if finding.stands]
    details = (
        report.provenance
        | report.conditions
        | {"seed": str(report.seed), "cost": dollars(report.stats.cost_usd)}
    )
    sections = {
        "Balance": _balance(report.balance) if report.balance else [],
        "Verified findings": [part for finding in verified for part in _finding(finding)],
        "Not proven": [
            part for finding in report.findings if finding not in verified for part in _finding(finding)
        ],
        "Claims (a model's, not findings)": [_list([_claim(claim) for claim in report.claims])],
        "Impressions (a model's)": [
            _list(
                [f"{prose(i.persona)}, step {i.step}, {i.kind}: {prose(i.text)}" for i in report.impressions]
            )
        ],
        "What people said": [
            _list([f"{prose(each.question)} {prose(each.answer)}" for each in report.human_feedback])
        ],
        "Test plan": [_list([f"{each.kind} {code(each.name)}: {each.counts}" for each in report.plan])],
        "Story" if report.coverage and report.coverage.story else "Code": _coverage(report.coverage)
        if report.coverage
        else [],
        "Routes": [
            _list(
                [
                    f"{code(r.name)}, {counted(r.actions, 'action')}: {code(r.steps_in_words)}"
                    for r in report.routes
                ]
            )
        ],
        "Rules that held": [
            _list([f"{code(each.check)}: {prose(each.evidence)}" for each in report.proposed_rules])
        ],
        "Tested": [_list(list(map(prose, report.tested)))],
        "Not tested": [_list(list(map(prose, report.not_tested)))],
        "Notes": [_list(list(map(prose, report.notes)))],
        "Versions and conditions": [
            _list(
                [
                    f"{prose(name.replace('_', ' '))}: {code(value)}"
                    for name, value in details.items()
                    if value
                ]
            )
        ],
    }
    whose = f", {prose(report.run)}" if report.run else ""
    parts = [f"# {prose(report.game)}: {prose(report.headline)}", f"Job {code(report.job)}{whose}"]
    if obstacle := report.could_not_test:
        parts += [obstacle.screen and block(obstacle.screen), prose(obstacle.next_step)]
    parts += _answer(report)
    for heading, content in sections.items():
        parts += [f"## {heading}", *content] if any(content) else []
    return harmless("\n\n".join(filter(None, parts))) + "\n"
