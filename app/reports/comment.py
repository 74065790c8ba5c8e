"""A few lines of Markdown for a pull request: what is new, what never ran, what broke and what moved.

Each of the four parts is always there, and says so if it was not checked. A game's words go in code spans, where
they can make no link, picture, mention or reference to an issue.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from playtroupe.model.results.balance import EVERY_PLAY, Balance, BoundResult, Change
from playtroupe.model.results.coverage import meets
from playtroupe.model.results.findings import Stop
from playtroupe.model.text import counted, harmless
from playtroupe.reports.balance import number, who_played
from playtroupe.reports.markdown import code, prose
from playtroupe.reports.model import Finding, Report, RuleResult

# Together these keep it far below the 65,536 characters that GitHub takes.
_MOST_ITEMS, _LONGEST_TEXT = 8, 160
_UNFINISHED = {Stop.CANCELLED.value: "it was stopped early", Stop.FAILED.value: "it was cut short"}
_NOT_CHECKED = "not checked"


class _Part(NamedTuple):
    says: str
    items: Sequence[str] = ()
    trouble: Sequence[str] = ()
    """For the heading."""


def _cut(text: str) -> str:
    text = " ".join(harmless(text).split())
    return text if len(text) <= _LONGEST_TEXT else f"{text[: _LONGEST_TEXT - 1]}…"


def _quoted(text: str) -> str:
    return code(_cut(text) or "…")


def _sentence(text: str) -> str:
    """One of ours, which may hold a game's words. A backslash does not stop a reference to an issue."""
    return prose(_cut(text)).replace("#", "#\u200b")


def _listed(items: Sequence[str]) -> str:
    rows = list(items[:_MOST_ITEMS])
    if len(items) > _MOST_ITEMS:
        rows.append(f"and {len(items) - _MOST_ITEMS:,} more")
    return "\n".join(f"- {row}" for row in rows)


def _counts(*pairs: tuple[int, str]) -> list[str]:
    return [counted(count, noun) for count, noun in pairs if count]


def _why_unfinished(report: Report) -> str:
    if report.could_not_test:
        return f"{_sentence(report.could_not_test.cause)}. {_sentence(report.could_not_test.next_step)}"
    if report.stop in _UNFINISHED:
        return f"{_UNFINISHED[report.stop]}."
    return "" if report.stats.actions or report.stats.persona_actions else "nothing was played."


def _finding(finding: Finding) -> str:
    where = f"{finding.frame.path}:{finding.frame.line}" if finding.frame else finding.site
    row = _quoted(finding.title)
    if where not in finding.title:
        row += f" at {_quoted(where)}"
    return (
        f"{row} ({_sentence(finding.kind)}, id {_quoted(finding.id)})\n  - {_quoted(finding.steps_in_words)}"
    )


def _findings(reports: Sequence[Report]) -> _Part:
    by_id = {each.id: each for report in reports for each in report.findings}
    findings = [each for each in by_id.values() if each.triage.mark != "intended"]
    new = [each for each in findings if each.is_bug]
    known = sum(each.known for each in findings)
    if new:
        says = f"{len(new):,}."
    elif why := _why_unfinished(reports[0]):
        says = f"{_NOT_CHECKED}: {why}"
    else:
        says = f"none in {counted(sum(each.stats.actions for each in reports), 'action')}."
    if known:
        says += f" {known:,} already kept."
    if unproven := len(findings) - len(new) - known:
        says += f" {unproven:,} more seen and not proven."
    return _Part(says, list(map(_finding, new)), _counts((len(new), "new finding")))


def _spans(lines: Sequence[int]) -> str:
    runs = ([line for _, line in run] for _, run in groupby(enumerate(lines), lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _changed_lines(report: Report) -> _Part:
    if not report.coverage:
        return _Part(f"{_NOT_CHECKED}: {_sentence(report.unmeasured or 'coverage was not measured')}.")
    if not (changes := report.coverage.changed):
        return _Part(f"{_NOT_CHECKED}: play was not aimed at a change with `run --changed`.")
    since = _quoted(changes.since)
    if not changes.lines:
        return _Part(f"no line that could be measured differs from {since}.")
    missed = sorted((each.path, each.line) for each in changes.lines if not each.ran)
    ran = f"{len(changes.lines) - len(missed):,} of {len(changes.lines):,} changed since {since} ran."
    if not missed:
        return _Part(ran)
    files = [
        f"{_quoted(path)}: {_cut(_spans([line for _, line in lines]))}"
        for path, lines in groupby(missed, lambda each: each[0])
    ]
    return _Part(f"{ran} These never ran:", files, [f"{counted(len(missed), 'changed line')} never ran"])


def _rule(rule: RuleResult) -> str:
    name = _quoted(rule.name) + (" (proposed)" if rule.proposed else "")
    if rule.broke:
        return f"{name} broke {counted(rule.broke, 'time')}"
    return f"{name} was {_NOT_CHECKED}: {_quoted(rule.remark or rule.counts)}"


def _rules(report: Report) -> _Part:
    if not (rules := [each for each in report.plan if each.kind in ("rule", "invariant", "script")]):
        return _Part(f"{_NOT_CHECKED}: no rule was in force.")
    broken = [each for each in rules if each.broke]
    unchecked = [each for each in rules if not each.broke and (each.faulty or not each.held)]
    counts = {"broke": len(broken), _NOT_CHECKED: len(unchecked)}
    counts["held"] = len(rules) - sum(counts.values())
    says = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    return _Part(
        f"{says}.", [_rule(each) for each in broken + unchecked], _counts((len(broken), "broken rule"))
    )


def _figure_name(figure: Change | BoundResult) -> str:
    return _quoted(figure.name if figure.group == EVERY_PLAY else f"{figure.group}: {figure.name}")


def _move(change: Change) -> str:
    before, after = (number(each.mean, each.is_share) for each in (change.before, change.after))
    return f"{_figure_name(change)} went from {before} to {after}"


def _bound(bound: BoundResult) -> str:
    if not bound.figure:
        return f"{_figure_name(bound)} was not measured, so its bounds were {_NOT_CHECKED}"
    how = "outside its bounds" if bound.verdict == "outside" else "too uncertain to hold against its bounds"
    return f"{_figure_name(bound)} is {number(bound.figure.mean, bound.figure.is_share)}, {how}"


def _comparison(figures: Balance, moved: int) -> str:
    if not figures.against:
        return f"{_NOT_CHECKED} against another build, which takes `simulate --against`."
    if not figures.changes:
        return f"{_NOT_CHECKED}: no figure could be compared with {_quoted(figures.against)}."
    compared = counted(len(figures.changes), "figure")
    return f"{moved:,} of {compared} moved by more than noise since {_quoted(figures.against)}."


def _balance(reports: Sequence[Report]) -> _Part:
    report = reports[-1]
    if len(reports) > 1 and not report.balance:
        says = f"{_NOT_CHECKED}: {_why_unfinished(report) or 'the simulation gave no figures.'}"
        return _Part(says, trouble=[f"balance {_NOT_CHECKED}"])
    if not (figures := report.balance):
        return _Part(f"{_NOT_CHECKED}: this build has no figures from `playtroupe simulate`.")
    moved = [_move(each) for each in figures.changes if each.moved]
    outside = [_bound(each) for each in figures.bounds if each.verdict == "outside"]
    unsure = [_bound(each) for each in figures.bounds if each.verdict not in ("inside", "outside")]
    says = f"{_comparison(figures, len(moved))} From {_sentence(who_played(figures))}."
    trouble = _counts((len(moved), "moved figure"))
    if why := _why_unfinished(report):
        says += f" The simulation is incomplete: {why}"
        trouble.append("simulation incomplete")
    if outside:
        trouble.append(f"{counted(len(outside), 'figure')} out of bounds")
    return _Part(says, [*outside, *moved, *unsure], trouble)


def comment(*reports: Report) -> str:
    """The report of a playtest, of a simulation, or of both in that order."""
    first = reports[0]
    parts = {
        "New findings": _findings(reports),
        "Changed lines": _changed_lines(first),
        "Rules": _rules(first),
        "Balance": _balance(reports),
    }
    verdicts = [each for part in parts.values() for each in part.trouble]
    if _why_unfinished(first):
        verdicts.insert(0, "could not test" if first.could_not_test else "not finished")
    elif not parts["New findings"].trouble:
        verdicts.insert(0, "no new finding")
    if least := first.min_coverage:
        seen = first.coverage
        if not (seen and meets(least, seen.covered, seen.total, seen.lines_left_out)):
            verdicts.append(f"coverage short of {least:g}%")
    blocks = [f"### Playtest of {_quoted(first.game)}: {', '.join(verdicts)}"]
    for name, part in parts.items():
        blocks += [f"**{name}:** {part.says}", _listed(part.items)]
    if gaps := list(dict.fromkeys(_sentence(each) for report in reports for each in report.not_tested)):
        blocks += ["<details><summary>What else was not tested</summary>", _listed(gaps), "</details>"]
    jobs = " and ".join(f"{_quoted(each.job)} (seed {each.seed})" for each in reports)
    blocks.append(f"From {'jobs' if len(reports) > 1 else 'job'} {jobs}. `playtroupe report` has the rest.")
    return "\n\n".join(filter(None, blocks)) + "\n"
