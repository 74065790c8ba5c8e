"""A finding in words: as a row of a list, and in full."""

import re

from rich.cells import cell_len

from playtroupe.model.replay import Replay
from playtroupe.model.reports import shows_as
from playtroupe.model.results.findings import Finding, Status
from playtroupe.model.results.triage import Entry, Mark, Severity, Triage
from playtroupe.model.text import counted
from playtroupe.reports.excerpts import last_screens
from playtroupe.reports.plain import proof_line, where_line
from playtroupe.reports.steps import steps_of
from playtroupe.tui.panes.plan_text import source_paras
from playtroupe.tui.widgets.page import GAP, Para, bullet, labelled, say, section, verbatim
from playtroupe.tui.words import Line, Span, fit, flat, length

_SIGNS = {Status.VERIFIED: ("●", "bad"), Status.FLAKY: ("◐", "warn"), Status.UNCONFIRMED: ("○", "warn")}
_SEVERITY_TONES = {Severity.CRITICAL: "bold bad", Severity.HIGH: "bad", Severity.MEDIUM: "warn"}
_STEPS_ON_LINES, _MOST_STEPS = 6, 30
_ROOM_FOR_KIND = 96
_VERDICT = "The planner blames "


def _standing(entry: Entry) -> Span:
    if not entry.needs_work:
        return f"· {entry.standing}", "muted"
    is_confirmed = entry.triage.mark is Mark.CONFIRMED
    sign, tone = _SIGNS[Status.VERIFIED if is_confirmed else Status(entry.status)]
    return f"{sign} {entry.standing}", tone


def _decided(triage: Triage) -> list[Span]:
    spans = [(f" {triage.severity}", _SEVERITY_TONES.get(triage.severity, "muted"))] * bool(
        triage.severity.rank
    )
    return spans + [(" ✎", "muted")] * bool(triage.notes)


def finding_row(entry: Entry, width: int, busy: str = "", finder: str = "", tag: str = "") -> Line:
    """`tag` tells it from a row with a like title, so the title gives way to it."""
    standing, tone = _standing(entry)
    size = (f" {busy:>14} ", "bold key") if busy else (f" {counted(entry.actions, 'step'):>10} ", "muted")
    kind = [(f" {fit(entry.kind, 15)}", "muted")] * (width >= _ROOM_FOR_KIND)
    right = [*_decided(entry.triage), *[(f" · {finder[:12]}'s", "muted")] * bool(finder), *kind, size]
    left = [(f"{standing:<13} ", tone)]
    room, title = width - length(left) - length(right), flat(entry.title)
    tail = f"  {flat(tag or entry.site)}".rstrip()
    if not tag and cell_len(title + tail) > room:
        tail = ""
    title = fit(title, min(cell_len(title), room - cell_len(tail)))
    rest = fit(f"{title}{tail}", room)[len(title) :]
    return [*left, (title, "" if entry.needs_work else "muted"), (rest, "muted"), *right]


def step_paras(replay: Replay) -> list[Para]:
    """One a line when they are few, and otherwise as a paragraph."""
    told = steps_of(replay)
    if len(told) <= _STEPS_ON_LINES:
        return [
            Para([(step.words, "bold"), (f"  {step.keys}".rstrip(), "muted")], (f"{number:>2}. ", "muted"))
            for number, step in enumerate(told, 1)
        ] or [say("Just start the game.")]
    steps = [[(step.words, "bold")] for step in told]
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
    standing, tone = _standing(finding.entry)
    before, after = last_screens(finding)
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
        Para([(f"{standing} {symptom.kind}", tone), *_decided(finding.triage)]),
        *wrong,
        *section(f"Steps ({len(finding.replay.actions):,})", step_paras(finding.replay)),
        GAP,
        *(labelled(label, text) for label, text in facts.items() if text),
        *section("Notes", map(bullet, notes)),
        *section("Screen before the last step", screen_paras(before)),
        *section("Last screen", [] if only_the_trace else screen_paras(after)),
        *section(
            "Locals",
            (say(f"{name} = {value}") for name, value in (finding.frame.locals if finding.frame else ())),
        ),
        *section("State" if symptom.rule_name else "Trace", map(say, trace.splitlines())),
        *section(f"Also met at ({len(finding.other_sites)})", map(bullet, finding.other_sites)),
    ]
