"""The parts of a game's code that never ran, each with what stands before it."""

from typing import NamedTuple

from playtroupe.model.results.coverage import Coverage, FileCoverage
from playtroupe.model.text import harmless
from playtroupe.perception.outline import Outline, outline_of
from playtroupe.reports.functions import functions_never_run

_LONGEST_GUARD = 100
_TOP_LEVEL, _UNCALLED = "(top level)", "nothing in the code calls it"


class Unreached(NamedTuple):
    path: str
    line: int
    end_line: int
    lines: int
    """How many of those between can run."""
    name: str
    """Of the function that it is in."""
    guard: str
    guard_line: int | None


def _quoted(outline: Outline, line: int) -> str:
    text = harmless(" ".join(outline.source(line).split())).lstrip("} ").rstrip("{: ") or f"line {line}"
    return text if len(text) <= _LONGEST_GUARD else f"{text[: _LONGEST_GUARD - 1]}…"


def _guard(outline: Outline, line: int) -> tuple[str, int | None]:
    owner, after, opened_by, _ = outline.lines[line]
    if not after:
        return "nothing that ran calls it" if owner else "the file was never loaded", None
    own = _quoted(outline, line)
    if not opened_by and own.startswith(("except", "catch")):
        return f"nothing was raised for: {own}", line
    if not opened_by and _quoted(outline, after).startswith(("if ", "if(", "elif ", "else if", "case ")):
        return f"else, after: {_quoted(outline, after)}", after
    if not opened_by:
        return f"play never got past: {_quoted(outline, after)}", after
    opening = _quoted(outline, opened_by)
    if opening == "else" and after != opened_by:
        return f"else, after: {_quoted(outline, after)}", opened_by
    return opening, opened_by


def _parts(file: FileCoverage) -> list[Unreached]:
    outline, runs = outline_of(file.source), []
    latest: dict[object, list[int]] = {}
    for line, shape in outline.lines.items():
        run = latest.get(shape.owner)
        if line in file.lines_run:
            latest.pop(shape.owner, None)
            continue
        # The next branch has a guard of its own, unless the line that picks it has not run either.
        if run and shape.after not in file.lines_run:
            run.append(line)
        else:
            latest[shape.owner] = [line]
            runs.append(latest[shape.owner])
    return [
        Unreached(
            file.path,
            run[0],
            run[-1],
            len(run),
            owner.name if (owner := outline.lines[run[0]].owner) else _TOP_LEVEL,
            *_guard(outline, run[0]),
        )
        for run in runs
    ]


def unreached(coverage: Coverage) -> list[Unreached]:
    """The largest first, and last those in a function that nothing calls."""
    parts = [part for file in coverage.files if file.covered < file.total for part in _parts(file)]
    uncalled = functions_never_run(coverage).places_uncalled
    parts = [part._replace(guard=_UNCALLED) if (part.path, part.name) in uncalled else part for part in parts]
    return sorted(parts, key=lambda part: (part.guard == _UNCALLED, -part.lines))
