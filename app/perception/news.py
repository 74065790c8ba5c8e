"""The words that one step brought up."""

from playtroupe.model.actions import Action, Text
from playtroupe.model.observation import Observation
from playtroupe.perception.lines import read_line

_LONGEST = 20_000


def new_words(before: str, after: str) -> list[str]:
    known = {read_line(row).prose for row in before.split("\n")}
    return [prose for row in after.split("\n") if (prose := read_line(row).prose) and prose not in known]


def news(action: Action | None, before: Observation | None, seen: Observation) -> str:
    """All that a game has just printed, less the echo. Of a full screen, the lines of words that are new."""
    if seen.full_screen or not (seen.printed or seen.reads_lines):
        return "\n".join(new_words(before.text if before else "", seen.text))
    echo, _, rest = seen.output.partition("\n")
    said = rest if isinstance(action, Text) and echo.strip() == action.text.strip() else seen.output
    return "\n".join(row.rstrip() for row in said[-_LONGEST:].split("\n") if row.strip())
