"""What a step was aimed at, in the words of the screen that it was made on."""

import math
import re
from collections.abc import Iterator

from playtroupe.model.actions import Action, Click, Drag, Key, Point, Text, Use
from playtroupe.model.controls import Box, Control, find_control
from playtroupe.model.observation import Observation
from playtroupe.model.replay import Caption
from playtroupe.perception.choices import label_of
from playtroupe.perception.view import View

_LONGEST = 60
_REACH_IN_PIXELS = 24
# A larger control is a board or a backdrop, on which the place matters.
_LARGEST_BUTTON = 0.1
_ARROWS = ("Up", "Down", "Left", "Right")
_SPEAKS_FOR_ITSELF = re.compile(r"(?!(?:yes|no)$)[^\W\d_]{3}", re.IGNORECASE)
_NAME_IN_CODE = re.compile(r"\w*[a-z0-9][A-Z_]\w*|\w+ #\d+|[Bb]utton")
_ANSWERS = re.compile(r"\s*[(\[][^()\[\]]*[)\]]")
_PHRASE = re.compile(r"\S+(?: \S+)*")
_THIRDS = (
    ("top left", "top", "top right"),
    ("left", "middle", "right"),
    ("bottom left", "bottom", "bottom right"),
)


def phrases_on(seen: Observation) -> Iterator[tuple[str, Box]]:
    """Each with its box, as nearly as the rows of text tell."""
    width, height = seen.surface or seen.size
    across, down = width / seen.size.cols, height / seen.size.rows
    for y, row in enumerate(seen.text.split("\n")):
        for phrase in _PHRASE.finditer(row):
            box = (phrase.start() * across, y * down, len(phrase[0]) * across, down)
            yield phrase[0], Box(*map(round, box))


def _part_of_the_screen(seen: Observation, x: int, y: int) -> str:
    width, height = seen.surface or seen.size
    column, row = (min(2, max(0, third)) for third in (3 * x // width, 3 * y // height))
    return f"the {_THIRDS[row][column]}"


def _name_of(control: Control, seen: Observation) -> str:
    """A button that is only a picture has the name of its node or its tag, which no player sees."""
    name, box = control.name.partition(" #")[0], control.box
    if not box or name in seen.text or not _NAME_IN_CODE.fullmatch(control.name):
        return control.name
    words = " ".join(text for text, place in phrases_on(seen) if box.holds(*place.centre))
    if any(map(str.isalpha, words)):
        return words[:_LONGEST]
    return f"{name} at {_part_of_the_screen(seen, *box.centre)}"


def _thing_at(seen: Observation, x: int, y: int) -> str:
    if seen.surface:
        largest = seen.surface.cols * seen.surface.rows * _LARGEST_BUTTON
        under = [
            (each.box.width * each.box.height, _name_of(each, seen))
            for each in seen.controls
            if each.box and each.box.holds(x, y)
        ]
        if under and min(under)[0] < largest:
            return min(under)[1]
    things = seen.scene.things if seen.scene else ()
    near = [(math.dist(each.at, (x, y)), each.name) for each in things if each.at]
    if near and min(near)[0] <= _REACH_IN_PIXELS:
        return min(near)[1]
    written = (text for text, box in phrases_on(seen) if box.holds(x, y) and any(map(str.isalnum, text)))
    return next(written, "")[:_LONGEST]


def _target(seen: Observation, x: int, y: int) -> str:
    if thing := _thing_at(seen, x, y):
        return f"“{thing}”"
    return f"{_part_of_the_screen(seen, x, y)} ({x},{y})"


def _of_typing(action: Key | Text, view: View) -> Caption:
    typed = action.text if isinstance(action, Text) else action.name
    if isinstance(action, Key) and typed in _ARROWS:
        return Caption()
    label = label_of(action, view)
    if label not in ("", "move") and not view.asks_yes_or_no:
        return Caption(label)
    if not (view.seen.reads_lines or view.asks_yes_or_no) or not typed or _SPEAKS_FOR_ITSELF.match(typed):
        return Caption()
    asked = _ANSWERS.sub("", view.question.text).strip(" >")
    if not any(map(str.isalpha, asked)):
        return Caption()
    return Caption(asked=asked if len(asked) <= _LONGEST else f"…{asked[-_LONGEST:].partition(' ')[2]}")


def caption_of(action: Action, seen: Observation) -> Caption:
    """`seen` is the screen before it. What was typed is never part of a caption, since it may be a secret."""
    match action:
        case Key() | Text():
            return _of_typing(action, View(seen))
        case Use(name) if control := find_control(seen.controls, name):
            shown = _name_of(control, seen)
            return Caption("" if shown == name else shown)
        case Click(x, y) | Point(x, y, False):
            return Caption(_target(seen, x, y))
        case Drag(x, y, to_x, to_y):
            return Caption(f"{_target(seen, x, y)} to {_target(seen, to_x, to_y)}")
    return Caption()
