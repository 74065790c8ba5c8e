"""A session's answers in few words. Whatever came from the game stands between untrusted tags."""

import math
from collections.abc import Mapping, Sequence
from itertools import zip_longest

from playtroupe.model.code.signals import PlanState
from playtroupe.model.expressions import Value
from playtroupe.model.observation import Observation
from playtroupe.model.reports import is_a_bare_quote
from playtroupe.model.results.checks import Check
from playtroupe.model.results.findings import Finding, Result
from playtroupe.model.scene import Position
from playtroupe.model.symptoms import Kind
from playtroupe.model.text import counted, last_lines
from playtroupe.personas.senses import legend, untrusted
from playtroupe.proving.line_routes import line_named
from playtroupe.reports import balance, coverage, plain
from playtroupe.reports.plan import plan_lines
from playtroupe.reports.steps import steps_line
from playtroupe.workflows.playing.session import Turn
from playtroupe.workflows.trying_plans import Tried, tried_lines, value_lines

TO_SAVE_A_SYMPTOM = "To save that symptom, call report_bug with no quote."
_MOST_VARIABLES, _MOST_FINDINGS, _MOST_PARTS, _TRACE_LINES = 60, 20, 8, 8
_LONGEST_NEWS, _LONGEST_CONTROLS, _MOST_THINGS = 6000, 1500, 8


def _rows(seen: Observation, before: Observation | None) -> str:
    """Of a full screen on which little has changed, only those rows, by number."""
    rows = seen.text.split("\n")
    if seen.surface:
        return "\n".join(" ".join(row.split()) for row in rows if row.strip())
    pairs = enumerate(zip_longest(rows, before.text.split("\n") if before else (), fillvalue=""))
    changed = [f"row {y}: {row}" for y, (row, old) in pairs if row != old]
    return "\n".join(changed if before and 2 * len(changed) <= sum(map(bool, rows)) else rows)


def _scene(seen: Observation | None) -> list[str]:
    """Where the player is, and the things nearest to it, in the game's own units."""
    if not (seen and (scene := seen.scene) and scene.player):
        return []

    def at(position: Position) -> str:
        return ",".join(f"{round(each, 1):g}" for each in position)

    placed = (each for each in scene.things if len(each.position) == len(scene.player))
    nearest = sorted(placed, key=lambda each: math.dist(each.position, scene.player))[:_MOST_THINGS]
    things = " | ".join(sorted(f"{each.name} {at(each.position)}" for each in nearest))
    return [f"[player] {at(scene.player)}", *[f"[near] {things}"] * bool(things)]


def _shown(turn: Turn, before: Observation | None, whole: bool) -> str:
    seen = turn.seen
    if whole or seen.full_screen or not (turn.news or seen.reads_lines):
        text = "" if before and before.text == seen.text else _rows(seen, before)
    else:
        numbered = enumerate(turn.replies, turn.step + 1 - len(turn.replies))
        text = (
            "\n".join(f"[step {step}] {said}" for step, said in numbered) if turn.replies[1:] else turn.news
        )
        text = "(the start is left out)\n" * (len(text) > _LONGEST_NEWS) + text[-_LONGEST_NEWS:]
    parts = [text, *(line for line in _scene(seen) if line not in _scene(before))]
    if seen.controls and not (before and [each.name for each in before.controls] == [*turn.controls]):
        parts.append(f"[controls] {' | '.join(turn.controls)[:_LONGEST_CONTROLS]}")
    if (
        seen.full_screen
        and (colours := legend(seen.styled))
        and not (before and legend(before.styled) == colours)
    ):
        parts.append(f"[colours] {colours}")
    if (
        seen.full_screen
        and seen.cursor_visible
        and not (seen.surface or seen.reads_lines or (before and before.cursor == seen.cursor))
    ):
        parts.append(f"[cursor] column {seen.cursor[0]}, row {seen.cursor[1]}")
    if symptom := turn.symptom:
        trace = last_lines(symptom.trace, _TRACE_LINES) * (symptom.title not in text)
        parts += [
            f"[{'suspected ' * symptom.is_suspicion}{symptom.kind}] {symptom.title} {symptom.site}",
            trace,
        ]
    return "\n".join(filter(None, parts))


def of_turn(turn: Turn, before: Observation | None = None, whole: bool = False) -> str:
    """What has changed since `before`, unless the `whole` screen is wanted."""
    shown = _shown(turn, None if whole else before, whole)
    ended = "The game has ended." if turn.seen.exit else "The game no longer answers."
    remarks = [untrusted("note", turn.remark)] if turn.remark else []
    if turn.over:
        remarks.append(ended)
    if turn.symptom:
        remarks.append(TO_SAVE_A_SYMPTOM)
    return "\n".join([f"Step {turn.step}", untrusted("screen", shown) if shown else "Nothing new.", *remarks])


def of_variables(variables: Mapping[str, Value], part: str) -> str:
    wanted = [f"{name} = {value!r}" for name, value in variables.items() if part.strip("*").lower() in name]
    if not wanted:
        return "No variable has such a name." if variables else "This game's variables cannot be read."
    more = f"\n{len(wanted) - _MOST_VARIABLES} more. Give part of a name." * (len(wanted) > _MOST_VARIABLES)
    return untrusted("variables", "\n".join(wanted[:_MOST_VARIABLES])) + more


def of_values(expressions: Sequence[str], state: PlanState) -> str:
    return untrusted("values", "\n".join(value_lines(expressions, state)))


def of_tried(tried: Tried) -> str:
    return untrusted("plan", "\n".join(tried_lines(tried)))


def of_findings(findings: Sequence[Finding], in_full: bool) -> str:
    if in_full:
        lines = [
            line
            for each in findings
            for line in (*plain.finding_lines(each), last_lines(each.symptom.trace, _TRACE_LINES))
        ]
    else:
        lines = [
            f"{plain.finding_lines(each)[0]} ({counted(len(each.replay.actions), 'step')}, {each.triage.mark})"
            for each in findings[:_MOST_FINDINGS]
        ]
    more = f"\nAnd {len(findings) - _MOST_FINDINGS} more." * (len(findings) > _MOST_FINDINGS)
    return (
        untrusted("findings", "\n".join(filter(None, lines))) + more if findings else "There are no findings."
    )


def of_report(finding: Finding) -> str:
    advice = f"Fix it, then check {finding.id}. To keep it as a test, use findings with keep."
    if is_a_bare_quote(finding.symptom):
        advice = f"To shrink it further, report it again with after, without or rule. {advice}"
    elif finding.symptom.kind is Kind.REPORTED:
        advice = (
            f"If those steps no longer show what is wrong, report it again with more conditions. {advice}"
        )
    return f"{of_findings([finding], True)}\n{advice}"


def of_search(result: Result, goal: str, line: str) -> str:
    lines = [
        f"{plain.headline(result)}. {counted(result.stats.actions, 'action')}.",
        *plain.obstacle_lines(result)[1:],
    ]
    lines += [
        row
        for each in result.findings[:_MOST_FINDINGS]
        for row in plain.finding_lines(each)
        if "    replay " not in row
    ]
    lines += [f"Route “{each.name}”: {steps_line(each.replay)}" for each in result.routes]
    lines += ["The goal was not reached."] * bool(goal and all(each.name != goal for each in result.routes))
    if seen := result.coverage:
        if line:
            file, number = line_named([each.source for each in seen.files], line)
            ran = any(each.source is file and number in each.lines_run for each in seen.files)
            lines.append(f"{line} has run: start can go there." if ran else f"{line} has not run.")
        lines += coverage.changed_lines(seen) + coverage.unreached_lines(seen, _MOST_PARTS)
    lines += plan_lines(result.plan)
    lines += [f"Not tested: {each}" for each in result.not_tested]
    return untrusted("search", "\n".join(filter(None, lines)))


def of_simulation(result: Result) -> str:
    lines = balance.as_lines(result.balance, bars=False) if result.balance else []
    lines += [plain.finding_lines(each)[0] for each in result.findings[:_MOST_FINDINGS]]
    lines += plain.obstacle_lines(result)
    return untrusted("simulation", "\n".join(" ".join(line.split()) for line in lines if line))


def of_checks(checks: Sequence[Check]) -> str:
    said = "\n".join(f"{each.standing}: {each.title}. {each.detail}".strip() for each in checks)
    return f"{'Passed' if all(each.passed for each in checks) else 'Failed'}.\n{untrusted('checks', said)}"
