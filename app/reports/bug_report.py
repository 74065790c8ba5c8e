"""A finding as Markdown, ready for an issue tracker. The game's text stays inside code."""

import shlex
from itertools import groupby

from playtroupe.model.actions import Action, Cheat, Key, Text, Use, repeated, times_of
from playtroupe.model.game import Game
from playtroupe.model.results.findings import Finding
from playtroupe.model.results.triage import Severity
from playtroupe.model.text import harmless
from playtroupe.model.version import __version__
from playtroupe.reports.markdown import block, code
from playtroupe.reports.plain import locals_line, proof_line, where_line

_MOST_STEPS, _LONGEST_QUOTED_TEXT = 200, 300


def _instruction(action: Action) -> str:
    if (times := times_of(action)) > 1:
        return f"{_instruction(repeated(action, 1))}, {times} times"
    match action:
        case Cheat():
            return f"As a {code(str(action))}"
        case Key(name, 0):
            return f"Press {code(name)}"
        case Use(control, hold_ms):
            return f"Use {code(control)}" + f" for {hold_ms} ms" * bool(hold_ms)
        case Key(name, hold_ms):
            return f"Hold {code(name)} for {hold_ms} ms"
        case Text(""):
            return "Press `Enter`"
        case Text(text, enter) if len(text) <= _LONGEST_QUOTED_TEXT and text.isprintable():
            return f"Type {code(text)}" + " and press `Enter`" * enter
        case Text():
            return f"Type {code(str(action))}"
    return str(action).capitalize()


def _steps(finding: Finding, game: Game) -> str:
    start = f"demo:{game.demo}" if game.demo else shlex.join(game.config.shown_start)
    steps = [f"Start {code(start)} at a size of {finding.replay.setup.size}"]
    for action, repeats in groupby(finding.replay.actions):
        count = len(list(repeats))
        steps.append(_instruction(action) + (f", {count} times" if count > 1 else ""))
    lines = [f"{number}. {step}" for number, step in enumerate(steps[:_MOST_STEPS], start=1)]
    return "\n".join(lines + ["\nThe replay file has the rest."] * (len(steps) > _MOST_STEPS))


def bug_report(finding: Finding, game: Game, kept: str | None = None) -> str:
    """`kept` is its regression file, from the project's folder."""
    symptom, triage, setup = finding.symptom, finding.triage, finding.replay.setup
    facts = {
        "Game": code(finding.game) + (f", build {code(finding.replay.build)}" * bool(finding.replay.build)),
        "Kind": f"{finding.status} {symptom.kind}",
        "Severity": "" if triage.severity is Severity.UNRATED else triage.severity,
        "Where": where_line(finding) and code(where_line(finding)),
        "Code": finding.frame and finding.frame.source and code(finding.frame.source),
        "Locals": finding.frame and finding.frame.locals and code(locals_line(finding.frame)),
        "Expected": symptom.expected and code(symptom.expected),
        "Observed": symptom.observed and code(symptom.observed),
        "Proof": proof_line(finding),
        "Conditions": f"seed {setup.seed}, {setup.clock} clock",
        "Found by": f"Playtroupe {__version__}, finding {finding.id}",
    }
    sections = {
        "Steps to reproduce": _steps(finding, game),
        "What happens": finding.screen and block(finding.screen),
        "Trace": symptom.trace and block(symptom.trace.replace(f"{game.project}/", "")),
        "Notes": "\n".join(f"- {note}" for note in triage.notes),
        "Replay it": block(f"playtroupe replay --watch {shlex.quote(kept or finding.id)}"),
    }
    parts = [f"# {code(symptom.title)}", "\n".join(f"- **{k}:** {v}" for k, v in facts.items() if v)]
    parts += [f"## {heading}\n\n{text}" for heading, text in sections.items() if text]
    return harmless("\n\n".join(parts)) + "\n"
