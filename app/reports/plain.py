"""Results in words, for the terminal and the TUI."""

from playtroupe.model.code.signals import FailedFrame
from playtroupe.model.reports import shows_as
from playtroupe.model.results.findings import Finding, Needs, Result, Status, Stop
from playtroupe.model.results.money import dollars
from playtroupe.model.results.opinions import ClaimStatus
from playtroupe.model.results.triage import Mark, Severity, Triage
from playtroupe.model.text import counted, last_lines
from playtroupe.reports import balance, coverage
from playtroupe.reports.opinions import opinion_lines
from playtroupe.reports.paths import from_here
from playtroupe.reports.plan import plan_lines
from playtroupe.reports.steps import steps_line

_MOST_LOCALS_SHOWN, _MOST_PARTS_SHOWN, _MOST_ROWS_SHOWN = 6, 5, 12
_NEEDS = {
    Needs.UNTRIED: "not tried without Playtroupe's seed and clock",
    Needs.NOTHING: "also happens without Playtroupe's seed and clock",
    Needs.SEED: "needs its seed",
    Needs.SEED_AND_CLOCK: "needs its seed and timing",
}


def proof_line(finding: Finding) -> str:
    if not finding.attempts:
        return "not replayed yet"
    if finding.replay.fixed:
        return "a check took its steps, and it is gone"
    parts = [f"{finding.reproduced} of {finding.attempts} replays"]
    if finding.original_actions > len(finding.replay.actions):
        parts.append(f"shrunk from {counted(finding.original_actions, 'action')}")
    if finding.status is Status.VERIFIED:
        parts += [] if finding.minimal else ["may shrink further"]
        parts.append(_NEEDS[finding.needs])
        if rate := finding.replay.other_seeds:
            parts[-1] += f" ({rate.reproduced} of {rate.attempts} other seeds give it)"
    return ", ".join(parts)


def triage_line(triage: Triage) -> str:
    rated = [] if triage.severity is Severity.UNRATED else [triage.severity]
    return "; ".join([*rated, *triage.notes])


def locals_line(frame: FailedFrame) -> str:
    shown = [f"{name} = {value}" for name, value in frame.locals[:_MOST_LOCALS_SHOWN]]
    return ", ".join(shown + ["…"] * (len(frame.locals) > _MOST_LOCALS_SHOWN))


def where_line(finding: Finding) -> str:
    """A compiled game's site is an address, so its line is given too."""
    site, frame = finding.symptom.site, finding.frame
    if not frame or site.endswith(f":{frame.line}"):
        return site
    return f"{frame.path}:{frame.line}" + f" in {frame.function}" * bool(frame.function)


def experiment_lines(result: Result) -> list[str]:
    """One that found nothing to work on, such as a way to save, is only in the report's list of gaps."""
    ran = ", ".join(f"{each.kind} ({each.runs:,})" for each in result.experiments if each.runs)
    rules = ", ".join(rule.check for rule in result.rules)
    return [f"Experiments run: {ran}."] * bool(ran) + [
        f"These held throughout: {rules}. To keep any: playtroupe rules"
    ] * bool(rules)


def finding_lines(finding: Finding) -> list[str]:
    symptom = finding.symptom
    others = f" (and {counted(len(finding.other_sites), 'other site')})" if finding.other_sites else ""
    rows = (
        ("where", "" if symptom.expected else where_line(finding) and where_line(finding) + others),
        ("rule", symptom.site if symptom.rule_name else ""),
        ("code", frame.source if (frame := finding.frame) else ""),
        ("locals", locals_line(frame) if frame else ""),
        ("should", symptom.expected),
        ("but", symptom.observed),
        ("shows", shows_as(symptom)),
        ("from", finding.reported_by),
        ("steps", steps_line(finding.replay)),
        ("proof", proof_line(finding)),
        ("met", str(finding.frequency or "")),
        ("note", finding.remark),
        ("triage", triage_line(finding.triage)),
        ("replay", from_here(finding.path)),
        ("screen", from_here(finding.screenshot)),
    )
    head = f"{finding.id}  {finding.standing} {symptom.kind}: {symptom.title}"
    if finding.known:
        head += " (already kept)"
    return [head, *(f"    {label:<7}{value}" for label, value in rows if value)]


def conditions_line(conditions: dict[str, str]) -> str:
    return " · ".join(f"{name}: {value}" for name, value in conditions.items())


def _coverage_sentence(result: Result) -> str:
    shortfall = f"under the minimum of {result.min_coverage:g}%" if result.covers_too_little else ""
    if seen := result.coverage:
        if not shortfall:
            return coverage.summary(seen)
        return f"{coverage.summary(seen)}, which {'with those ' if seen.lines_left_out else ''}is {shortfall}"
    text = f"Coverage was not measured, so it is {shortfall}" if shortfall else "Coverage was not measured"
    if result.unmeasured:
        return f"{text}: {result.unmeasured}"
    return text if shortfall else ""


def headline(result: Result) -> str:
    verified = sum(finding.is_bug for finding in result.findings)
    intended = sum(finding.triage.mark is Mark.INTENDED for finding in result.findings)
    known = sum(each.known and each.triage.mark is not Mark.INTENDED for each in result.findings)
    others = len(result.findings) - verified - intended - known
    text = counted(verified, "verified finding") if verified else f"No {'new ' * bool(known)}verified finding"
    text += f", {known} already kept" if known else ""
    text += f", {others} unproven" if others else ""
    text += f", {intended} intended" if intended else ""
    waiting = sum(claim.status in (ClaimStatus.REPRODUCED, ClaimStatus.UNCHECKED) for claim in result.claims)
    text += f", {counted(waiting, 'claim')} to judge" if waiting else ""
    text += {Stop.CANCELLED: " (stopped early)", Stop.FAILED: " (cut short)"}.get(result.stop, "")
    if obstacle := result.obstacle:
        # What runs as a game starts is no measure of play, so no coverage is given.
        cause = f"Could not test: {obstacle.cause}"
        return f"{cause}. {text}" if result.findings else cause
    if result.is_a_simulation and result.balance:
        return f"{balance.headline(result.balance)}. {text}"
    return f"{text}. {about}" if (about := _coverage_sentence(result)) else text


def cleanup_line(result: Result) -> str:
    if result.processes_left is None:
        return "Could not confirm that the game's processes are gone."
    return (
        f"{result.processes_left} of the game's processes would not end."
        if result.processes_left
        else "No process was left."
    )


def obstacle_lines(result: Result) -> list[str]:
    if not (obstacle := result.obstacle):
        return []
    screen = (f"    {row}" for row in last_lines(obstacle.screen, _MOST_ROWS_SHOWN).splitlines())
    return [f"Could not test: {obstacle.cause}.", *screen, obstacle.next_step, ""]


def simulation_lines(result: Result) -> list[str]:
    lines = balance.as_lines(result.balance) if result.balance else []
    lines += [line for finding in result.findings for line in (*finding_lines(finding), "")]
    lines += obstacle_lines(result)
    lines += [f"Note: {text}" for text in result.notes]
    took = (
        f"{counted(result.stats.actions, 'action')} in {result.stats.play_seconds:.0f} s, seed {result.seed}"
    )
    lines.append(f"{result.game}: {headline(result)}. {took}.")
    if result.stop is Stop.TIME:
        lines.append(
            "The time ran out before all the plays were made. For narrower intervals, raise --seconds."
        )
    return [*lines, "See the charts: playtroupe report"] if result.balance else lines


def result_lines(result: Result) -> list[str]:
    if result.is_a_simulation:
        return simulation_lines(result)
    stats = result.stats
    lines = obstacle_lines(result)
    shown = [
        each
        for each in result.findings
        if not (each.symptom.is_suspicion and each.triage.mark is Mark.INTENDED)
    ]
    lines += [line for finding in shown for line in (*finding_lines(finding), "")]
    for route in result.routes:
        lines += [
            f"Route to {route.name}: {counted(len(route.replay.actions), 'action')}",
            f"    replay {from_here(route.path)}",
            "",
        ]
    if result.coverage:
        scenes = result.explored.scenes_unreached if result.explored else ()
        about = coverage.how_far(result.coverage, scenes)
        about += coverage.unreached_lines(result.coverage, _MOST_PARTS_SHOWN) + coverage.changed_lines(
            result.coverage
        )
        lines += about + [""] * bool(about)
    lines += plan_lines(result.plan)
    lines += opinion_lines(result.personas, result.claims, result.summary)
    if result.balance:
        lines += balance.as_lines(result.balance, most_tables=1)
    lines += experiment_lines(result)
    lines += [f"Not tested: {text}" for text in result.not_tested] + [
        f"Note: {text}" for text in result.notes
    ]
    counts = ", ".join(
        map(counted, (stats.actions, stats.episodes, stats.states), ("action", "episode", "state"))
    )
    lines.append(
        f"{result.game}: {headline(result)}. {counts} in {stats.play_seconds:.0f} s, seed {result.seed}."
        + f" It cost {dollars(stats.cost_usd)}." * bool(stats.cost_usd)
    )
    lines.append(f"{conditions_line(result.conditions)}. {cleanup_line(result)}".removeprefix(". "))
    if result.summary is None and not result.obstacle:
        lines.append(
            "Only bots played. For what would confuse a player: playtroupe estimate --personas fresh-eyes"
        )
    if result.coverage and not result.findings:
        lines.append("See which code ran: playtroupe report, or playtroupe coverage")
    if result.findings:
        lines.append("Read it all in a browser: playtroupe report")
        lines.append(f"Watch one: playtroupe replay --watch {from_here(result.findings[0].path)}")
    return lines
