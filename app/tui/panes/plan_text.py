"""A test plan in words: its parts as rows, and one of them in full."""

from playtroupe.model.errors import PlaytroupeError
from playtroupe.model.plan import Part
from playtroupe.model.results.rule_checks import RuleResult
from playtroupe.reports.plan import counts_of
from playtroupe.tui.widgets.page import GAP, Para, labelled, say, section
from playtroupe.tui.words import Line, Span, fit, length

_KIND_COLUMNS, _LEAST_DOC_COLUMNS, _LEAST_NAME_COLUMNS = 9, 12, 16
_PROPOSED = " proposed "
NO_PLAN = [
    say("This game has no test plan yet.", "bold"),
    GAP,
    say(
        "Bots find crashes by themselves, but they cannot tell that a result is wrong. A test plan is a Python "
        "file of rules, such as “buying takes the price off your gold”. The bots check each rule at every step."
    ),
    GAP,
    Para(
        [("Have the planner write it. It is a model that reads the game. You see the price first.", "")],
        ("w  ", "bold key"),
    ),
    Para([("Play without a plan.", "")], ("s  ", "bold key")),
]


def error_paras(error: PlaytroupeError) -> list[Para]:
    return [
        say("The plan cannot be read.", "bold bad"),
        GAP,
        say(error.cause),
        GAP,
        say(f"{error.next_step} e opens it in your editor.".strip(), "muted"),
    ]


def counts(result: RuleResult | None) -> Span:
    if result is None:
        return "not counted yet", "muted"
    if result.faulty:
        return "✘ has an error", "bold bad"
    if result.broke:
        return counts_of(result), "bad"
    return counts_of(result), "good" if result.applied or result.kind == "player" else "warn"


def part_row(part: Part, result: RuleResult | None, width: int, longest: tuple[int, int]) -> Line:
    """`longest` is of the plan's names and of its counts, so that the columns line up."""
    text, tone = counts(result)
    room = width - _KIND_COLUMNS - len(_PROPOSED) - longest[1]
    line = [
        (fit(part.kind, _KIND_COLUMNS), "muted"),
        (fit(part.name, min(longest[0], max(room, _LEAST_NAME_COLUMNS))), "bold"),
        (fit(_PROPOSED if part.proposed else "", len(_PROPOSED)), "warn"),
        (fit(text, longest[1]), tone),
    ]
    if (spare := width - length(line) - 2) >= _LEAST_DOC_COLUMNS:
        line.append((f"  {fit(part.doc, spare)}", "muted"))
    return line


def part_paras(part: Part, result: RuleResult | None) -> list[Para]:
    paras = [say(" ".join(part.doc.split()))] if part.doc else []
    paras.append(labelled("Counts", *counts(result)))
    if result and result.faulty:
        paras.append(labelled("Error", result.remark, "bad"))
    elif result and result.remark:
        paras.append(labelled("Remark", result.remark, "warn"))
    if part.proposed:
        why = "What it finds is a suspicion." if part.kind in ("rule", "script") else "A model wrote it."
        paras.append(labelled("Proposed", f"{why} Press a to accept, or x to reject.", "warn"))
    return [*paras, *section("Source", source_paras(part.source))]


def source_paras(source: str) -> list[Para]:
    """A long line wraps under its own indent."""
    return [
        Para([(row.lstrip(), "")], (row.removesuffix(row.lstrip()), ""))
        for row in source.expandtabs(4).splitlines()
    ]
