"""A replay as an asciicast, version 2. Each step is drawn whole, so none of the game's own escape codes is in it."""

import json
from collections.abc import Sequence

from playtroupe.model.size import Size
from playtroupe.model.styled import styled_rows
from playtroupe.model.text import harmless
from playtroupe.reports.model import Frame

_STEP_SECONDS, _LAST_SECONDS = 0.7, 3.0


def asciicast(title: str, size: Size, frames: Sequence[Frame]) -> str:
    """One more row than the game's names the action."""
    rows = max(size.rows, *(frame.text.count("\n") + 1 for frame in frames))
    events: list[object] = [{"version": 2, "width": size.cols, "height": rows + 1, "title": harmless(title)}]
    for index, frame in enumerate(frames):
        drawn = (
            "".join(style.sgr() + harmless(text) for text, style in row)
            for row in styled_rows(frame.styled or frame.text)
        )
        caption = harmless(f" Step {frame.step}: {frame.action} ")[: size.cols - 1]
        screen = (
            "\x1b[0m\x1b[?25l\x1b[2J\x1b[H"
            + "\x1b[0m\r\n".join(drawn)
            + f"\x1b[0m\x1b[{rows + 1};1H\x1b[7m{caption}\x1b[0m"
        )
        events.append([round(index * _STEP_SECONDS, 2), "o", screen])
    events.append([round((len(frames) - 1) * _STEP_SECONDS + _LAST_SECONDS, 2), "o", "\x1b[?25h\r\n"])
    return "".join(f"{json.dumps(event)}\n" for event in events)
