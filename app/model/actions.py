"""What a player can do. The same values serve every driver."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from playtroupe.model.keys import digit_as_key, key_name
from playtroupe.model.size import Size

LONGEST_TEXT = 100_000
LONGEST_WAIT_MS = 3_600_000
BUTTONS = ("left", "middle", "right", "wheel-up", "wheel-down")


@dataclass(frozen=True, slots=True)
class Key:
    name: str

    def __str__(self) -> str:
        return self.name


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
    """At a cell, counted from 0 at the top left."""

    x: int
    y: int
    button: str = "left"

    def __str__(self) -> str:
        return f"{'click' if self.button == 'left' else self.button} at {self.x},{self.y}"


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


Action = Key | Text | Click | Wait | Resize

ENTER = Key("Enter")


def action_to_data(action: Action) -> dict[str, Any]:
    match action:
        case Key(name):
            return {"key": name}
        case Text(text, enter):
            return {"line" if enter else "text": text}
        case Click(x, y, button):
            return {"click": [x, y]} | ({} if button == "left" else {"button": button})
        case Wait(ms):
            return {"wait": ms}
        case Resize(size):
            return {"resize": str(size)}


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
        case {"key": str(name), **rest} if not rest:
            return Key(key_name(name))
        case {"line": str(text), **rest} if not rest and len(text) <= LONGEST_TEXT:
            return Text(text)
        case {"text": str(text), **rest} if not rest and len(text) <= LONGEST_TEXT:
            return Text(text, enter=False)
        case {"wait": int(ms), **rest} if not rest and type(ms) is int and 0 <= ms <= LONGEST_WAIT_MS:
            return Wait(ms)
        case {"resize": str(size), **rest} if not rest:
            return Resize(Size.parse(size))
        case {"click": [int(x), int(y)], **rest} if x >= 0 and y >= 0 and set(rest) <= {"button"}:
            if (button := rest.get("button", "left")) in BUTTONS:
                return Click(x, y, button)
    raise ValueError(
        f"{str(data)[:60]} is not an action; use one of key = NAME, line = TEXT, text = TEXT, "
        "wait = MILLISECONDS (up to an hour), resize = COLSxROWS, click = [X, Y]"
    )
