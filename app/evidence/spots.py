"""Marks on a screenshot where to look: at what a step points at, or at what a finding names."""

import io
import re
from collections.abc import Sequence
from contextlib import suppress

from playtroupe.model.actions import Action, Click, Drag, Use, Wait
from playtroupe.model.controls import Box, find_control
from playtroupe.model.observation import Observation
from playtroupe.model.symptoms import Symptom
from playtroupe.perception.captions import phrases_on

_QUOTED = re.compile(r"“(.+?)”")
_RADIUS, _MARGIN, _INK = 12, 6, "#ff1f4b"


def _around(x: int, y: int) -> Box:
    return Box(x - _RADIUS, y - _RADIUS, 2 * _RADIUS, 2 * _RADIUS)


def aimed_at(action: Action | None, seen: Observation) -> list[Box]:
    match action:
        case Click(x, y):
            return [_around(x, y)]
        case Drag(x, y, to_x, to_y):
            return [_around(x, y), _around(to_x, to_y)]
        case Use(name) if (control := find_control(seen.controls, name)) and control.box:
            return [control.box]
    return []


def trouble_in(seen: Observation, symptom: Symptom, actions: Sequence[Action]) -> list[Box]:
    """The text that its title quotes, or else what the last input pointed at."""
    buttons = [(each.name, each.box) for each in seen.controls if each.box]
    texts = [*buttons, *phrases_on(seen)]
    for quote in _QUOTED.findall(symptom.title):
        if box := next((box for text, box in texts if quote in text), None):
            return [box]
    return aimed_at(next((each for each in reversed(actions) if not isinstance(each, Wait)), None), seen)


def with_marks(png: bytes | None, seen: Observation, boxes: Sequence[Box]) -> bytes | None:
    """A picture may be smaller than the window that the boxes count in."""
    if not (png and boxes and seen.surface):
        return png
    from PIL import Image, ImageDraw

    with suppress(OSError, ValueError, Image.DecompressionBombError):
        picture, marked = Image.open(io.BytesIO(png)).convert("RGB"), io.BytesIO()
        scale, pen = picture.width / seen.surface.cols, ImageDraw.Draw(picture)
        for x, y, width, height in boxes:
            # The white edge shows on a game that is red itself.
            for gap, ink, thickness in ((_MARGIN + 1, "white", 5), (_MARGIN, _INK, 3)):
                corners = (
                    x * scale - gap,
                    y * scale - gap,
                    (x + width) * scale + gap,
                    (y + height) * scale + gap,
                )
                pen.rounded_rectangle(corners, 8, outline=ink, width=thickness)
        picture.save(marked, "PNG")
        return marked.getvalue()
    return png
