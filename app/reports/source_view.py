"""A game's files, line by line, for the HTML report."""

from collections.abc import Sequence
from typing import NamedTuple

from playtroupe.model.results.coverage import Coverage
from playtroupe.model.secrets import redacted_source

_MOST_LINES, _LONGEST_LINE = 40_000, 300


class Row(NamedTuple):
    text: str
    state: str
    """`ran`, `never`, or nothing for a line that cannot run."""
    changed: bool


def source_view(coverage: Coverage | None, secrets: Sequence[str]) -> dict[str, list[Row]]:
    """By path. In a very large game, the changed files and those with most that never ran."""
    shown, left = {}, _MOST_LINES
    for file in sorted(
        coverage.files if coverage else (), key=lambda each: (not each.changed, each.covered - each.total)
    ):
        rows = redacted_source(file.source.text, *secrets).rstrip("\n").split("\n")
        if file.source.text and len(rows) <= left:
            left -= len(rows)
            states = dict.fromkeys(file.source.lines, "never") | dict.fromkeys(file.lines_run, "ran")
            changed = set(file.changed)
            shown[file.path] = [
                Row(text[:_LONGEST_LINE].expandtabs(4), states.get(number, ""), number in changed)
                for number, text in enumerate(rows, 1)
            ]
    return shown
