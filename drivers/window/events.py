"""From an action to the events that a back end sends, with the time between them."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from playtroupe.model.actions import (
    MOUSE_INPUTS,
    Action,
    Cheat,
    Click,
    Drag,
    Hold,
    Key,
    Point,
    Reload,
    Resize,
    Text,
    Use,
    Wait,
    times_of,
)
from playtroupe.model.controls import find_control
from playtroupe.model.expressions import Value
from playtroupe.model.keys import held_key
from playtroupe.model.observation import Observation

FRAME_MS = 17
_BETWEEN_REPEATS_MS = 3 * FRAME_MS
Pixel = tuple[int, int]


class Event(NamedTuple):
    kind: Literal[
        "key", "button", "action", "touch", "move", "turn", "text", "pause", "resize", "reload", "cheat"
    ]
    name: str = ""
    """Of a key, a mouse button, an input action or a variable. The phase of a touch. What is typed."""
    value: Value = 0
    """Whether it goes down. The milliseconds of a pause. A variable's new value."""
    x: float = 0
    y: float = 0
    """In pixels, and for a resize in cells."""

    @property
    def release(self) -> "Event":
        return self._replace(value=False)


class Step(NamedTuple):
    events: tuple[Event, ...]
    ms: int
    is_exact: bool = False
    """Just so much time passes. Otherwise the game also gets the time that its reply takes."""


class Timing(NamedTuple):
    """Kept replays depend on these, so no back end can change its own."""

    tap_ms: int
    hover_ms: int
    """Between pointing and pressing, as some games look at what is hovered."""
    moves_in_a_drag: int


def _pause(ms: int) -> list[Event]:
    return [Event("pause", value=ms)] if ms else []


def _press(down: Event, hold_ms: int, timing: Timing) -> list[Event]:
    return [down, *_pause(hold_ms or timing.tap_ms), down.release]


def _click(at: Pixel, button: str, hold_ms: int, timing: Timing) -> list[Event]:
    move = Event("move", x=at[0], y=at[1])
    return [move, *_pause(timing.hover_ms), *_press(Event("button", button, True), hold_ms, timing)]


def _drag(drag: Drag, timing: Timing) -> list[Event]:
    def at(share: float, phase: str) -> Event:
        x, y = drag.x + (drag.to_x - drag.x) * share, drag.y + (drag.to_y - drag.y) * share
        return Event("touch", phase, x=x, y=y) if drag.touch else Event("move", x=x, y=y)

    down = Event("touch", "start", x=drag.x, y=drag.y) if drag.touch else Event("button", "left", True)
    events = [at(0, "hover"), *_pause(timing.hover_ms), down, *_pause(timing.hover_ms)]
    for number in range(1, timing.moves_in_a_drag + 1):
        events += [at(number / timing.moves_in_a_drag, "move"), *_pause(FRAME_MS)]
    return [*events, *_pause(drag.hold_ms), at(1, "end") if drag.touch else down.release]


def _once(action: Action, seen: Observation, aims: Mapping[str, Pixel], timing: Timing) -> list[Event]:
    match action:
        case Key(name, hold_ms):
            return _press(Event("key", name, True), hold_ms, timing)
        case Use(name, hold_ms) if control := find_control(seen.controls, name):
            if not control.box:
                return _press(Event("action", control.name, True), hold_ms, timing)
            return _click(aims.get(control.name, control.box.centre), "left", hold_ms, timing)
        case Text(text, enter):
            typed = Event("text", text)
            return [typed, *_press(Event("key", "Enter", True), 0, timing)] if enter else [typed]
        case Click(x, y, button) if seen.surface and x < seen.surface.cols and y < seen.surface.rows:
            return _click((x, y), button, 0, timing)
        case Drag():
            return _drag(action, timing)
        case Point(x, y, relative):
            return [Event("turn" if relative else "move", x=x, y=y)]
        case Resize(size):
            return [Event("resize", x=size.cols, y=size.rows)]
        case Reload():
            return [Event("reload")]
        case Cheat(name, value):
            return [Event("cheat", name, value)]
    return []


def _holding(name: str, seen: Observation) -> Event | None:
    if any(control.name == name and not control.box for control in seen.controls):
        return Event("action", name, True)
    if name in MOUSE_INPUTS:
        return Event("button", MOUSE_INPUTS[name], True)
    return Event("key", key, True) if (key := held_key(name)) else None


def step_for(
    action: Action,
    seen: Observation,
    aims: Mapping[str, Pixel],
    held: dict[str, Event],
    timing: Timing,
    step_ms: int,
) -> Step:
    """It brings `held` up to date. `aims` are where to click those controls that their middles would miss."""
    if isinstance(action, Wait):
        return Step((), action.ms, is_exact=True)
    kept = action.inputs if isinstance(action, Hold) else tuple(held) if isinstance(action, Point) else ()
    events = [held.pop(name).release for name in list(held) if name not in kept]
    if isinstance(action, Hold):
        for name in kept:
            if name not in held and (down := _holding(name, seen)):
                held[name] = down
                events.append(down)
        return Step(tuple(events), action.ms, is_exact=True)
    once = _once(action, seen, aims, timing)
    again = [*_pause(_BETWEEN_REPEATS_MS), *once] if once else []
    return Step((*events, *once, *again * (times_of(action) - 1)), step_ms)
