"""Where to start reading a screen of a game that prints line after line: not at its scrollback."""

from playtroupe.model.actions import Action, Text
from playtroupe.model.results.findings import Finding

_ROWS_OF_CONTEXT = 7


def _rows(screen: str) -> list[str]:
    return screen.rstrip().split("\n")


def prompt_row(before: str, action: Action | None, after: str) -> int | None:
    """The row of `after` in which the action answered a prompt. None if the game drew anew, or it scrolled away."""
    if not (isinstance(action, Text) and action.enter):
        return None
    *above, prompt = _rows(before)
    rows = _rows(after)
    for row in range(min(len(above), len(rows) - 1), -1, -1):
        if prompt and rows[row].startswith(prompt) and rows[:row] == above[len(above) - row :]:
            return row
    return None


def first_row(before: str, action: Action | None, after: str) -> int:
    """A few rows above that prompt, since its options are there."""
    return max(0, (prompt_row(before, action, after) or 0) - _ROWS_OF_CONTEXT)


def _from(row: int, screen: str) -> str:
    return "\n".join(["…", *_rows(screen)[row:]]) if row > 1 else screen


def last_screens(finding: Finding) -> tuple[str, str]:
    """Before and after its last step. The first is left out where the second has all of it that matters."""
    replay, after = finding.replay, finding.screen
    if len(replay.screens) < 2 or not replay.actions:
        return "", after
    before, action = replay.screens[-2], replay.actions[-1]
    row = prompt_row(before, action, after)
    if row is None:
        return before, after
    asked_at = len(_rows(before)) - 1
    if row >= min(asked_at, _ROWS_OF_CONTEXT):
        return "", _from(row - _ROWS_OF_CONTEXT, after)
    return _from(asked_at - _ROWS_OF_CONTEXT, before), after
