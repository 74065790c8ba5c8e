"""What a player can do. The same values serve every driver."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from playtroupe.model.expressions import Value
from playtroupe.model.keys import digit_as_key, key_name
from playtroupe.model.size import Size

LONGEST_TEXT = 100_000
LONGEST_WAIT_MS = 3_600_000
LONGEST_HOLD_MS = 60_000
BUTTONS = ("left", "middle", "right", "wheel-up", "wheel-down")
MOUSE_INPUTS = {f"mouse {button}": button for button in BUTTONS[:3]}
MOST_TIMES = 1000
LOAD = "(load)"
_MOST_HELD, _LONGEST_CHEAT, _LONGEST_PATH = 8, 150, 1000


def _repeated(words: str, times: int) -> str:
    return words if times == 1 else f"{words} ×{times}"


@dataclass(frozen=True, slots=True)
class Key:
    name: str
    hold_ms: int = 0
    """A terminal cannot hold a key, so there it is pressed once and the time passes."""
    times: int = 1
    """It is made so often in a row, as one step. So is a click, or the use of a control."""

    def __str__(self) -> str:
        return _repeated(f"hold {self.name} for {self.hold_ms} ms" if self.hold_ms else self.name, self.times)


@dataclass(frozen=True, slots=True)
class Text:
    """Typed characters, followed by Enter unless `enter` is off."""

    text: str
    enter: bool = True

    def __str__(self) -> str:
        shown = (
            repr(self.text) if len(self.text) <= 40 else f"{self.text[:12]!r}… ({len(self.text)} characters)"
        )
        return f"{shown} Enter" if self.enter else shown


@dataclass(frozen=True, slots=True)
class Click:
    """At a cell, or at a pixel if the game has a `surface`. Both count from 0 at the top left."""

    x: int
    y: int
    button: str = "left"
    times: int = 1

    def __str__(self) -> str:
        how = "click" if self.button == "left" else self.button
        return _repeated(f"{how} at {self.x},{self.y}", self.times)


@dataclass(frozen=True, slots=True)
class Wait:
    ms: int

    def __str__(self) -> str:
        return f"wait {self.ms} ms"


@dataclass(frozen=True, slots=True)
class Resize:
    size: Size

    def __str__(self) -> str:
        return f"resize to {self.size}"


@dataclass(frozen=True, slots=True)
class Use:
    """One of the observation's controls, by name. Nothing is pressed if it is not there."""

    control: str
    hold_ms: int = 0
    times: int = 1

    def __str__(self) -> str:
        held = f" for {self.hold_ms} ms" if self.hold_ms else ""
        return _repeated(f"[{self.control}]{held}", self.times)


@dataclass(frozen=True, slots=True)
class Drag:
    x: int
    y: int
    to_x: int
    to_y: int
    touch: bool = False
    hold_ms: int = 0
    """How long it stays over its target before it lets go."""

    def __str__(self) -> str:
        return f"{'swipe' if self.touch else 'drag'} from {self.x},{self.y} to {self.to_x},{self.to_y}"


@dataclass(frozen=True, slots=True)
class Hold:
    """Just these are down while the time passes. They stay down through a `Point` or a `Wait`, and no longer."""

    inputs: tuple[str, ...]
    """Keys, controls that are input actions, and `MOUSE_INPUTS`."""
    ms: int

    def __str__(self) -> str:
        return f"hold {' and '.join(self.inputs) or 'nothing'} for {self.ms} ms"


@dataclass(frozen=True, slots=True)
class Point:
    """Moves the mouse to a pixel, or by so many pixels, which is all that a locked pointer can do."""

    x: int
    y: int
    relative: bool = False

    def __str__(self) -> str:
        return f"move the mouse {'by' if self.relative else 'to'} {self.x},{self.y}"


@dataclass(frozen=True, slots=True)
class Reload:
    """Starts the game again with what it has saved."""

    def __str__(self) -> str:
        return "reload"


@dataclass(frozen=True, slots=True)
class Relaunch:
    """A new process with the files that the last one wrote, which may have ended. A page is reloaded."""

    cut: bool = False
    """The last one is taken to have been killed halfway through any file that it wrote over."""

    def __str__(self) -> str:
        return "kill it in mid-save, and start it again" if self.cut else "close it, and start it again"


@dataclass(frozen=True, slots=True)
class Cheat:
    """Sets one of the game's variables. No player can do that, so a replay with one verifies nothing."""

    name: str
    """As in `Signals.variables`. With none, the value says where the next random draw falls, from 0 to 1.
    With `LOAD`, the value is a file that the engine loads, and does not run."""
    value: Value

    def __str__(self) -> str:
        if self.name == LOAD:
            return f"cheat: load {self.value}"
        if not self.name:
            return f"cheat: force the next draw to {self.value}"
        return f"cheat: set {self.name} to {self.value!r}"

    @property
    def refusal(self) -> str:
        return f"A cheat could not set {self.name or 'the next draw'}."


Action = Key | Text | Click | Wait | Resize | Use | Drag | Reload | Hold | Point | Relaunch | Cheat

ENTER = Key("Enter")


def typed_by(action: Action) -> str:
    """The characters that it types, without any Enter."""
    if isinstance(action, Key):
        return action.name if len(action.name) == 1 else " " * (action.name == "Space")
    return action.text if isinstance(action, Text) else ""


def times_of(action: Action) -> int:
    return action.times if isinstance(action, Key | Use | Click) else 1


def repeated(action: Action, times: int) -> Action:
    return replace(action, times=times) if isinstance(action, Key | Use | Click) else action


def is_gesture(action: Action) -> bool:
    """Only a game whose observations have a `scene` takes these, and only replay format 2 holds them."""
    return isinstance(action, Hold | Point) or (isinstance(action, Drag) and action.hold_ms > 0)


def action_to_data(action: Action) -> dict[str, Any]:
    if (times := times_of(action)) > 1:
        return action_to_data(repeated(action, 1)) | {"times": times}
    match action:
        case Cheat(name, value) if name == LOAD:
            return {"load": value}
        case Cheat(name, value):
            return {"set": name, "to": value} if name else {"draw": value}
        case Key(name, hold_ms):
            return {"key": name} | ({"hold": hold_ms} if hold_ms else {})
        case Use(control, hold_ms):
            return {"use": control} | ({"hold": hold_ms} if hold_ms else {})
        case Drag(x, y, to_x, to_y, touch, hold_ms):
            return {"swipe" if touch else "drag": [x, y, to_x, to_y]} | ({"hold": hold_ms} if hold_ms else {})
        case Hold(inputs, ms):
            return {"down": list(inputs), "hold": ms}
        case Point(x, y, relative):
            return {"turn" if relative else "point": [x, y]}
        case Reload():
            return {"reload": True}
        case Relaunch(cut):
            return {"relaunch": "cut" if cut else True}
        case Text(text, enter):
            return {"line" if enter else "text": text}
        case Click(x, y, button):
            return {"click": [x, y]} | ({} if button == "left" else {"button": button})
        case Wait(ms):
            return {"wait": ms}
        case Resize(size):
            return {"resize": str(size)}


def _hold(rest: dict[Any, Any]) -> int | None:
    ms = rest.get("hold", 0)
    return ms if rest.keys() <= {"hold"} and type(ms) is int and 0 <= ms <= LONGEST_HOLD_MS else None


def _are_places(numbers: list[Any], count: int, least: int = 0) -> bool:
    return len(numbers) == count and all(type(each) is int and least <= each <= 100_000 for each in numbers)


def _are_inputs(names: list[Any]) -> bool:
    return len(names) <= _MOST_HELD and all(isinstance(name, str) and 0 < len(name) <= 200 for name in names)


def action_from_data(data: object) -> Action:
    """Reads a table such as `{"line": "go north"}`, or a key's name. Raises ValueError."""
    if isinstance(data, Action):
        return data
    if isinstance(data := digit_as_key(data), str):
        try:
            return Key(key_name(data))
        except ValueError as error:
            raise ValueError(f'{error} (to type it, write {{ line = "{data}" }})') from None
    match dict(data) if isinstance(data, Mapping) else data:
        case {"times": int(times), **rest} if type(times) is int and 1 <= times <= MOST_TIMES:
            if isinstance(once := action_from_data(rest), Key | Use | Click):
                return repeated(once, times)
        case {"set": str(name), "to": int() | float() | str() as value, **rest} if name and not rest:
            if len(json.dumps([name, value], allow_nan=False)) <= _LONGEST_CHEAT:
                return Cheat(name.lower(), value)
        case {"load": str(path), **rest} if (
            not rest and path.startswith("res://") and len(path) <= _LONGEST_PATH
        ):
            return Cheat(LOAD, path)
        case {"draw": int() | float() as share, **rest} if not rest and 0 <= share <= 1:
            return Cheat("", float(share))
        case {"key": str(name), **rest} if (hold_ms := _hold(rest)) is not None:
            return Key(key_name(name), hold_ms)
        case {"use": str(name), **rest} if (hold_ms := _hold(rest)) is not None and 0 < len(name) <= 200:
            return Use(name, hold_ms)
        case {"drag": [*ends], **rest} | {"swipe": [*ends], **rest} if _are_places(ends, 4):
            if (hold_ms := _hold(rest)) is not None:
                touch = isinstance(data, Mapping) and "swipe" in data
                return Drag(ends[0], ends[1], ends[2], ends[3], touch, hold_ms)
        case {"down": [*names], **rest} if _are_inputs(names := list(map(digit_as_key, names))):
            if hold_ms := _hold(rest):
                return Hold(tuple(dict.fromkeys(map(str, names))), hold_ms)
        case {"point": [int(x), int(y)], **rest} if not rest and _are_places([x, y], 2):
            return Point(x, y)
        case {"turn": [int(x), int(y)], **rest} if not rest and _are_places([x, y], 2, -100_000):
            return Point(x, y, relative=True)
        case {"reload": True, **rest} if not rest:
            return Reload()
        case {"relaunch": True | "cut" as how, **rest} if not rest:
            return Relaunch(how == "cut")
        case {"line": str(text), **rest} if not rest and len(text) <= LONGEST_TEXT:
            return Text(text)
        case {"text": str(text), **rest} if not rest and len(text) <= LONGEST_TEXT:
            return Text(text, enter=False)
        case {"wait": int(ms), **rest} if not rest and type(ms) is int and 0 <= ms <= LONGEST_WAIT_MS:
            return Wait(ms)
        case {"resize": str(size), **rest} if not rest:
            return Resize(Size.parse(size))
        case {"click": [int(x), int(y)], **rest} if _are_places([x, y], 2) and set(rest) <= {"button"}:
            if (button := rest.get("button", "left")) in BUTTONS:
                return Click(x, y, button)
    raise ValueError(
        f"{str(data)[:60]} is not an action; use one of key = NAME, line = TEXT, text = TEXT, "
        "wait = MILLISECONDS (up to an hour), resize = COLSxROWS, click = [X, Y], use = CONTROL, "
        "drag or swipe = [X, Y, X, Y], point or turn = [X, Y], reload = true, down = [INPUT, ...] with "
        "hold = MILLISECONDS, set = VARIABLE with to = VALUE, draw = 0 TO 1; key, use and drag also take a hold, "
        f"and key, use and click take times = 1 TO {MOST_TIMES}"
    )
