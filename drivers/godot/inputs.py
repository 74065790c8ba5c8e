"""From a step's events to the addon's, each with its frame."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from playtroupe.drivers.layout import CELL
from playtroupe.drivers.window.events import Event, Step
from playtroupe.model.keys import MODIFIERS, split_key

FRAME_RATE = 60
Fields = dict[str, Any]

_LONGEST_TYPED, _TYPED_IN_A_FRAME = 2000, 50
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
JOYPAD: dict[str, Fields] = {
    **{
        f"joypad {name}": {"type": "joy_button", "button": index}
        for index, name in enumerate((*_JOY_BUTTONS, "up", "down", "left", "right"))
    },
    **{
        f"{stick} stick {way}": {"type": "joy_axis", "axis": first + offset, "value": sign}
        for first, stick in ((0, "left"), (2, "right"))
        for offset, ways in enumerate(_JOY_AXES)
        for sign, way in zip((-1, 1), ways, strict=True)
    },
}


class Grant(NamedTuple):
    """The frames that the engine may run, and what happens in them."""

    frames: int
    events: list[Fields]


def _frames_of(ms: float) -> int:
    return max(1, round(ms * FRAME_RATE / 1000))


def _key(name: str) -> Fields:
    modifiers, base = split_key(name)
    text = " " if base == "Space" else base if len(base) == 1 else ""
    if text.isupper():
        modifiers |= {"Shift"}
    code = _KEY_NAMES.get(base, base.upper() if len(base) == 1 else base) if base.isascii() else ""
    key = "+".join([*(modifier for modifier in MODIFIERS if modifier in modifiers), code])
    return {"type": "key", "key": key if code else "", "text": "" if modifiers - {"Shift"} else text}


def _fields(event: Event) -> Fields | None:
    """A swipe is a drag with the mouse."""
    kind, name, value, x, y = event
    match kind:
        case "key":
            return _key(name) | {"pressed": value}
        case "button":
            return {"type": "mouse_button", "button": _MOUSE_BUTTONS[name], "pressed": value}
        case "touch" if name in ("start", "end"):
            return {"type": "mouse_button", "button": 1, "pressed": name == "start"}
        case "action":
            fields = JOYPAD.get(name, {"type": "action", "name": name}) | {"pressed": value}
            return fields if value else fields | {"value": 0}
        case "move" | "touch":
            return {"type": "mouse_move", "x": x, "y": y}
        case "turn":
            return {"type": "mouse_turn", "x": x, "y": y}
        case "resize":
            return {"type": "resize", "x": x * CELL.cols, "y": y * CELL.rows}
        case "cheat":
            return {"type": "cheat", "name": name, "value": value, "is_whole": isinstance(value, int)}
    return None


def grant_for(step: Step) -> Grant:
    """Two frames follow the last event, so that what it set off has been laid out."""
    frame, events = 0, list[Fields]()
    for event in step.events:
        if event.kind == "pause":
            frame += _frames_of(float(event.value))
        elif event.kind == "text":
            # A field lays its text out again for each key, and so much in one frame would pass for a hang.
            for start in range(0, min(len(event.name), _LONGEST_TYPED), _TYPED_IN_A_FRAME):
                events.append({"type": "text", "text": event.name[start:][:_TYPED_IN_A_FRAME], "at": frame})
                frame += 1
        elif fields := _fields(event):
            events.append(fields | {"at": frame})
    after_them = 0 if step.is_exact or not events else int(events[-1]["at"]) + 2
    return Grant(max(_frames_of(step.ms), after_them), events)


def joined(grants: Iterable[Grant]) -> Iterator[Grant]:
    """The same frames and events in as few requests as the addon takes."""
    whole = Grant(0, [])
    for grant in grants:
        if len(whole.events) > _MOST_EVENTS or whole.frames + grant.frames > _MOST_FRAMES:
            yield whole
            whole = Grant(0, [])
        whole.events.extend(event | {"at": event["at"] + whole.frames} for event in grant.events)
        whole = Grant(whole.frames + grant.frames, whole.events)
    if whole.frames:
        yield whole
