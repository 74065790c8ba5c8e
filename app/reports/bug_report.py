"""A finding as Markdown, ready for an issue tracker. The game's text stays inside code."""

import shlex
from collections.abc import Sequence

from playtroupe.model.actions import Action, Cheat, Key, Text, Use
from playtroupe.model.game import Game
from playtroupe.model.results.findings import Finding
from playtroupe.model.results.triage import Severity
from playtroupe.model.text import harmless
from playtroupe.model.version import __version__
from playtroupe.reports.excerpts import last_screens
from playtroupe.reports.markdown import block, code, prose
from playtroupe.reports.plain import locals_line, proof_line, where_line
from playtroupe.reports.steps import Step, steps_of

_MOST_STEPS, _LONGEST_QUOTED_TEXT = 200, 300


def _input(action: Action) -> str:
    match action:
        case Cheat():
            return f"As a {code(str(action))}"
        case Key(name, 0):
            return f"Press {code(name)}"
        case Key(name, hold_ms):
            return f"Hold {code(name)} for {hold_ms} ms"
        case Text(""):
            return "Press `Enter`"
        case Text(text, enter) if len(text) <= _LONGEST_QUOTED_TEXT and text.isprintable():
            return f"Type {code(text)}" + " and press `Enter`" * enter
        case Text():
            return f"Type {code(str(action))}"
    return prose(str(action).capitalize())


def _instruction(step: Step) -> str:
    action, (label, asked) = step.action, step.caption
    if isinstance(action, Use):
        return f"Use {code(label or action.control)}" + f" for {action.hold_ms} ms" * bool(action.hold_ms)
    if label and isinstance(action, Key | Text):
        return f"Choose {code(label)}. {_input(action)}"
    if asked:
        return f"Answer {code(asked)} {_input(action)}"
    if label:
        verb, _, target = step._replace(times=1).words.partition(" ")
        return f"{verb.capitalize()} {code(target)}"
    return _input(action)


def _steps(finding: Finding, game: Game) -> str:
    start = f"demo:{game.demo}" if game.demo else shlex.join(game.config.shown_start)
    steps = [f"Start {code(start)} at a size of {finding.replay.setup.size}"]
    for step in steps_of(finding.replay):
        steps.append(_instruction(step) + (f", {step.times} times" if step.times > 1 else ""))
    lines = [f"{number}. {step}" for number, step in enumerate(steps[:_MOST_STEPS], start=1)]
    return "\n".join(lines + ["\nThe replay file has the rest."] * (len(steps) > _MOST_STEPS))


def bug_report(finding: Finding, game: Game, kept: str | None = None, pictures: Sequence[str] = ()) -> str:
    """`kept` is its regression file, from the project's folder. `pictures` are files beside the report."""
    screen, images = last_screens(finding)[1], [f"![{name}]({name})" for name in pictures]
    symptom, triage, setup = finding.symptom, finding.triage, finding.replay.setup
    facts = {
        "Game": code(finding.game) + (f", build {code(finding.replay.build)}" * bool(finding.replay.build)),
        "Kind": f"{finding.standing} {symptom.kind}",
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
        "What happens": "\n\n".join([*images, *[block(screen)] * bool(screen)]),
        "Trace": symptom.trace and block(symptom.trace.replace(f"{game.project}/", "")),
        "Notes": "\n".join(f"- {note}" for note in triage.notes),
        "Replay it": block(f"playtroupe replay --watch {shlex.quote(kept or finding.id)}"),
    }
    parts = [f"# {code(symptom.title)}", "\n".join(f"- **{k}:** {v}" for k, v in facts.items() if v)]
    parts += [f"## {heading}\n\n{text}" for heading, text in sections.items() if text]
    return harmless("\n\n".join(parts)) + "\n"
