"""What a back end sees in its window, and the observation that comes of it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from wcwidth import wcswidth

from playtroupe.drivers.layout import CELL, Placed, lay_out, new_rows
from playtroupe.drivers.window.events import Pixel
from playtroupe.model.controls import Control
from playtroupe.model.observation import Activity, Flaw, Observation
from playtroupe.model.scene import Scene
from playtroupe.model.size import Size

_MARKS = {"player": "@", "body": "*", "area": "+"}
_laid_out = lru_cache(maxsize=16)(lay_out)


class Frame(NamedTuple):
    surface: Size
    scene: Scene = Scene()
    texts: tuple[Placed, ...] = ()
    controls: tuple[Control, ...] = ()
    """With unique names."""
    picture: int = 0
    flaws: tuple[Flaw, ...] = ()
    aims: Sequence[Pixel] = ()
    """Where a click lands on each control, if that may not be its middle."""
    marks: Sequence[tuple[str, int, int]] = ()
    """Bodies to draw among the text, so that a person can follow a game that has no picture."""
    caret: Pixel | None = None


def _with_marks(text: str, frame: Frame, size: Size) -> str:
    """They go only where there is no text near."""
    rows = text.split("\n")
    words = list(rows)
    for kind, x, y in sorted(frame.marks, key=lambda mark: mark[0] == "player"):
        column, row = x * size.cols // frame.surface.cols, y * size.rows // frame.surface.rows
        rows += [""] * (row + 1 - len(rows))
        near = words[row] if row < len(words) else ""
        if not near[max(0, column - 3) : column + 4].strip() and wcswidth(near) == len(near):
            rows[row] = rows[row][:column].ljust(column) + _MARKS[kind] + rows[row][column + 1 :]
    return "\n".join(rows)


def observation_of(
    frame: Frame, facts: Observation, size: Size, text_before: str, seconds: float
) -> Observation:
    """`facts` hold all that is not drawn, such as errors and signals."""
    text, caret = _laid_out(frame.texts, size, frame.surface), frame.caret
    return replace(
        facts,
        text=text,
        # The marks stay out of the text, where every step of an enemy would count as a new screen.
        styled=_with_marks(text, frame, size) if frame.marks else text,
        size=size,
        cursor=(caret[0] // CELL.cols, caret[1] // CELL.rows) if caret else (0, 0),
        cursor_visible=bool(caret),
        printed=facts.printed or ("" if text == text_before else new_rows(text_before, text)),
        full_screen=True,
        controls=frame.controls if facts.activity is Activity.READY else (),
        surface=frame.surface,
        picture=frame.picture,
        flaws=frame.flaws,
        scene=frame.scene,
        seconds=seconds,
    )
