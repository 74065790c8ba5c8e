"""From an action to the addon's events, and the number of frames that it takes."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from playtroupe.drivers.layout import CELL
from playtroupe.model.actions import (
    MOUSE_INPUTS,
    Action,
    Click,
    Drag,
    Hold,
    Key,
    Point,
    Resize,
    Text,
    Use,
    Wait,
)
from playtroupe.model.controls import Control, find_control
from playtroupe.model.keys import MODIFIERS, held_key, split_key
from playtroupe.model.observation import Observation

FRAME_RATE = 60
Event = dict[str, Any]
Press = tuple[Event, Event]
"""What holds an input down, and what lets it go."""

_TAP_FRAMES = 3
_DRAG_FRAMES = 6
_LONGEST_TYPED = 2000
_MOST_EVENTS, _MOST_FRAMES = 4000, 1_000_000
_MOUSE_BUTTONS = {"left": 1, "right": 2, "middle": 3, "wheel-up": 4, "wheel-down": 5}
_JOY_BUTTONS = ("a", "b", "x", "y", "back", "guide", "start", "left stick", "right stick", "lb", "rb")
_JOY_AXES = (("left", "right"), ("up", "down"))
_KEY_NAMES = dict(
    zip(
        "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~",
        "Exclam QuoteDbl NumberSign Dollar Percent Ampersand Apostrophe ParenLeft ParenRight Asterisk Plus Comma "
        "Minus Period Slash Colon Semicolon Less Equal Greater Question At BracketLeft BackSlash BracketRight "
        "AsciiCircum UnderScore QuoteLeft BraceLeft Bar BraceRight AsciiTilde".split(),
        strict=True,
    )
)


def pressing(kind: str, **fields: object) -> Press:
    return {"type": kind, "pressed": True, **fields}, {"type": kind, "pressed": False, **fields}


JOYPAD: dict[str, Press] = {
    **{f"joypad {name}": pressing("joy_button", button=index) for index, name in enumerate(_JOY_BUTTONS)},
    **{
        f"joypad {way}": pressing("joy_button", button=11 + index)
        for index, way in enumerate(("up", "down", "left", "right"))
    },
    **{
        f"{stick} stick {way}": tuple(  # type: ignore[misc]
            {"type": "joy_axis", "axis": first + offset, "value": value} for value in (sign, 0)
        )
        for first, stick in ((0, "left"), (2, "right"))
        for offset, ways in enumerate(_JOY_AXES)
        for sign, way in zip((-1, 1), ways, strict=True)
    },
}


class Step(NamedTuple):
    frames: int
    events: list[Event]


def frames_of(ms: int) -> int:
    return round(ms * FRAME_RATE / 1000)


def _held(press: Press, hold_ms: int = 0, start: int = 0) -> list[Event]:
    frames = max(1, frames_of(hold_ms)) if hold_ms else _TAP_FRAMES
    return [press[0] | {"at": start}, press[1] | {"at": start + frames}]


def _key(name: str) -> Press:
    modifiers, base = split_key(name)
    text = " " if base == "Space" else base if len(base) == 1 else ""
    if text.isupper():
        modifiers |= {"Shift"}
    code = _KEY_NAMES.get(base, base.upper() if len(base) == 1 else base) if base.isascii() else ""
    key = "+".join([*(modifier for modifier in MODIFIERS if modifier in modifiers), code])
    return pressing("key", key=key if code else "", text="" if modifiers - {"Shift"} else text)


def _move(x: float, y: float, at: int = 0) -> Event:
    return {"type": "mouse_move", "x": x, "y": y, "at": at}


def _click(x: int, y: int, button: str = "left", hold_ms: int = 0) -> list[Event]:
    """A frame passes between pointing and pressing, as some games look at what is hovered."""
    return [_move(x, y), *_held(pressing("mouse_button", button=_MOUSE_BUTTONS[button]), hold_ms, start=1)]


def _drag(drag: Drag) -> list[Event]:
    down, up = pressing("mouse_button", button=1)
    shares = [(frame, frame / _DRAG_FRAMES) for frame in range(1, _DRAG_FRAMES + 1)]
    moves = [
        _move(drag.x + (drag.to_x - drag.x) * share, drag.y + (drag.to_y - drag.y) * share, 1 + frame)
        for frame, share in shares
    ]
    return [
        _move(drag.x, drag.y),
        down | {"at": 1},
        *moves,
        up | {"at": _DRAG_FRAMES + 2 + frames_of(drag.hold_ms)},
    ]


def _use(control: Control | None, hold_ms: int, presses: Mapping[str, Press]) -> list[Event]:
    if control is None:
        return []
    return (
        _click(*control.box.centre, hold_ms=hold_ms) if control.box else _held(presses[control.name], hold_ms)
    )


def _events(action: Action, seen: Observation, presses: Mapping[str, Press]) -> list[Event]:
    match action:
        case Key(name, hold_ms):
            return _held(_key(name), hold_ms)
        case Use(name, hold_ms):
            return _use(find_control(seen.controls, name), hold_ms, presses)
        case Text(text, enter):
            # A field lays its text out again for each key, and so much in one frame would pass for a hang.
            typed = [
                {"type": "text", "text": text[start : start + 50], "at": start // 50}
                for start in range(0, min(len(text), _LONGEST_TYPED), 50)
            ]
            return typed + _held(_key("Enter"), start=len(typed)) * enter
        case Click(x, y, button):
            return _click(x, y, button)
        case Drag():
            return _drag(action)
        case Resize(size):
            return [{"type": "resize", "x": size.cols * CELL.cols, "y": size.rows * CELL.rows, "at": 0}]
        case Point(x, y, relative):
            return [{"type": "mouse_turn", "x": x, "y": y, "at": 0} if relative else _move(x, y)]
    return []


def _press(name: str, presses: Mapping[str, Press]) -> Press | None:
    if name in presses:
        return presses[name]
    if name in MOUSE_INPUTS:
        return pressing("mouse_button", button=_MOUSE_BUTTONS[MOUSE_INPUTS[name]])
    return _key(key) if (key := held_key(name)) else None


def step_for(
    action: Action, seen: Observation, presses: Mapping[str, Press], step_ms: int, held: dict[str, Press]
) -> Step:
    """Two frames follow the last event, so that what it set off has been laid out. It brings `held` up to date."""
    if isinstance(action, Wait):
        return Step(max(1, frames_of(action.ms)), [])
    wanted = action.inputs if isinstance(action, Hold) else tuple(held) if isinstance(action, Point) else ()
    events = [held.pop(name)[1] | {"at": 0} for name in list(held) if name not in wanted]
    if isinstance(action, Hold):
        for name in wanted:
            if name not in held and (press := _press(name, presses)):
                held[name] = press
                events.append(press[0] | {"at": 0})
        return Step(max(1, frames_of(action.ms)), events)
    events += _events(action, seen, presses)
    return Step(max([1, frames_of(step_ms), *(event["at"] + 2 for event in events)]), events)


def joined(steps: Iterable[Step]) -> Iterator[Step]:
    """The same frames and events in as few requests as the addon takes."""
    whole = Step(0, [])
    for step in steps:
        if len(whole.events) > _MOST_EVENTS or whole.frames + step.frames > _MOST_FRAMES:
            yield whole
            whole = Step(0, [])
        whole.events.extend(event | {"at": event["at"] + whole.frames} for event in step.events)
        whole = Step(whole.frames + step.frames, whole.events)
    yield from [whole] * bool(whole.frames)
