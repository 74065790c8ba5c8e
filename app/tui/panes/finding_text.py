"""A finding in words: as a row of a list, and in full."""

import re
from itertools import groupby

from playtroupe.model.replay import Replay
from playtroupe.model.reports import shows_as
from playtroupe.model.results.findings import Finding, Status
from playtroupe.model.results.triage import Entry, Mark, Severity, Triage
from playtroupe.model.text import counted
from playtroupe.reports.plain import proof_line, where_line
from playtroupe.tui.panes.plan_text import source_paras
from playtroupe.tui.widgets.page import GAP, Para, bullet, labelled, say, section, verbatim
from playtroupe.tui.words import Line, Span, fit, flat, length, terse

_SIGNS = {Status.VERIFIED: ("●", "bad"), Status.FLAKY: ("◐", "warn"), Status.UNCONFIRMED: ("○", "warn")}
_SEVERITY_TONES = {Severity.CRITICAL: "bold bad", Severity.HIGH: "bad", Severity.MEDIUM: "warn"}
_STEPS_ON_LINES, _MOST_STEPS = 6, 30
_ROOM_FOR_KIND = 96
_VERDICT = "The planner blames "


def entry_of(finding: Finding) -> Entry:
    symptom, count = finding.symptom, len(finding.replay.actions)
    met = finding.frequency.share if finding.frequency else 0
    return Entry(
        finding.id, symptom.kind, symptom.title, symptom.site, finding.status, count, 0, finding.triage, met
    )


def decided(triage: Triage) -> list[Span]:
    spans = [(f" {triage.severity}", _SEVERITY_TONES.get(triage.severity, "muted"))] * bool(
        triage.severity.rank
    )
    spans += [(f" {triage.mark.replace('-', ' ')}", "info")] * (triage.mark is not Mark.OPEN)
    return spans + [(" ✎", "muted")] * bool(triage.notes)


def finding_row(entry: Entry, width: int, busy: str = "", finder: str = "") -> Line:
    sign, tone = _SIGNS[Status(entry.status)]
    open_ = entry.triage.mark.needs_work
    size = (f" {busy:>14} ", "bold key") if busy else (f" {counted(entry.actions, 'step'):>10} ", "muted")
    kind = [(f" {fit(entry.kind, 15)}", "muted")] * (width >= _ROOM_FOR_KIND)
    right = [*decided(entry.triage), *[(f" · {finder[:12]}'s", "muted")] * bool(finder), *kind, size]
    left = [(f"{sign} {entry.status:<12}", tone if open_ else "muted")]
    room = width - length(left) - length(right)
    # Crashes often share a title, and then only the site tells them apart.
    site = f"  {flat(entry.site)}"
    if entry.site and (spare := room - length([(flat(entry.title), "")])) >= length([(site, "")]):
        return [*left, (entry.title, "" if open_ else "muted"), (fit(site, spare), "muted"), *right]
    return [*left, (fit(entry.title, room), "" if open_ else "muted"), *right]


def step_paras(replay: Replay) -> list[Para]:
    """One a line when they are few, and otherwise as a paragraph."""
    groups = [(str(action), len(list(repeats))) for action, repeats in groupby(replay.actions)]
    steps = [[(action, "bold"), (f" ×{count}" * (count > 1), "muted")] for action, count in groups]
    if len(steps) <= _STEPS_ON_LINES:
        return [Para(step, (f"{number:>2}. ", "muted")) for number, step in enumerate(steps, 1)] or [
            say("Just start the game.")
        ]
    steps = [[(terse(step[0][0]), "bold"), *step[1:]] for step in steps]
    if len(steps) > _MOST_STEPS:
        steps = [*steps[: _MOST_STEPS // 2], [("…", "muted")], *steps[-_MOST_STEPS // 2 :]]
    return [Para([span for step in steps for span in ((" → ", "muted"), *step)][1:])]


def screen_paras(screen: str) -> list[Para]:
    """Runs of empty rows are closed up, and no row is wrapped."""
    return verbatim(re.sub(r"\n{3,}", "\n\n", screen.strip("\n")))


def _rule_and_state(trace: str) -> tuple[str, str]:
    """A rule's trace is its source, and after a gap the values of `STATE`, which are never indented."""
    source, gap, state = trace.rpartition("\n\n")
    return (source, state) if gap and not state[:1].isspace() else (trace, "")


def _rule_paras(finding: Finding) -> list[Para]:
    symptom = finding.symptom
    source, _ = _rule_and_state(symptom.trace)
    paras = [
        labelled("Rule", f"{symptom.rule_name}, at {symptom.site}"),
        labelled("Expected", symptom.expected),
        labelled("Happened", symptom.observed),
        *(labelled("Verdict", note, "info") for note in finding.triage.notes if note.startswith(_VERDICT)),
    ]
    if symptom.is_suspicion:
        advice = "A suspicion, since a model wrote the rule. Press A to accept it."
        paras.append(labelled("Proposed", advice, "warn"))
    return [*paras, *section("The rule", source_paras(source))]


def finding_paras(finding: Finding, kept: str = "", team: str = "") -> list[Para]:
    symptom, setup = finding.symptom, finding.replay.setup
    sign, tone = _SIGNS[finding.status]
    only_the_trace = "".join(finding.screen.split()) in "".join(symptom.trace.split())
    facts = {
        "Shows": shows_as(symptom),
        "From": finding.reported_by,
        "Proof": proof_line(finding),
        "Met": str(finding.frequency or ""),
        "Where": "" if symptom.expected else where_line(finding),
        "Code": finding.frame.source if finding.frame else "",
        "Seen": f"{counted(finding.sightings, 'time')}; seed {setup.seed}, {setup.size}, {setup.clock} clock",
        "Team": team,
        "Remark": finding.remark,
        "Picture": str(finding.screenshot or ""),
        "Kept in": kept,
    }
    notes, trace = list(finding.triage.notes), symptom.trace
    wrong = (
        [labelled("Should", symptom.expected), labelled("But", symptom.observed)] if symptom.expected else []
    )
    if symptom.rule_name:
        wrong, trace = _rule_paras(finding), _rule_and_state(trace)[1]
        notes = [note for note in notes if not note.startswith(_VERDICT)]
        if "plan --accept" in finding.remark:
            del facts["Remark"]
    return [
        say(symptom.title, "bold"),
        Para([(f"{sign} {finding.status} {symptom.kind}", tone), *decided(finding.triage)]),
        *wrong,
        *section(f"Steps ({len(finding.replay.actions):,})", step_paras(finding.replay)),
        GAP,
        *(labelled(label, text) for label, text in facts.items() if text),
        *section(
            "Locals",
            (say(f"{name} = {value}") for name, value in (finding.frame.locals if finding.frame else ())),
        ),
        *section("Notes", map(bullet, notes)),
        *section("Screen before the last step", screen_paras("".join(finding.replay.screens[-2:-1]))),
        *section("Last screen", [] if only_the_trace else screen_paras(finding.screen)),
        *section("State" if symptom.rule_name else "Trace", map(say, trace.splitlines())),
        *section(f"Also met at ({len(finding.other_sites)})", map(bullet, finding.other_sites)),
    ]
