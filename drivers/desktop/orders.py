"""From a step's events to an agent's orders: each a letter and numbers, with keys by SDL's codes."""

from collections.abc import Iterator
from typing import NamedTuple

from playtroupe.drivers.window.events import FRAME_MS, Event, Step
from playtroupe.model.keys import MODIFIERS, split_key

_LONGEST_TYPED, _TYPED_IN_A_FRAME = 1000, 10
_NOT_A_CHARACTER = 1 << 30
_SCANCODES = {
    **{f"F{number}": 57 + number for number in range(1, 13)},
    **{"Insert": 73, "Home": 74, "PageUp": 75, "End": 77, "PageDown": 78},
    **{"Right": 79, "Left": 80, "Down": 81, "Up": 82, "Ctrl": 224, "Shift": 225, "Alt": 226},
}
_CODES = {"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "Space": 32, "Delete": 127} | {
    name: _NOT_A_CHARACTER | number for name, number in _SCANCODES.items()
}
_UNDER_SHIFT = dict(zip('~!@#$%^&*()_+{}|:"<>?', "`1234567890-=[]\\;',./", strict=True))
_BUTTONS = {"left": 1, "middle": 2, "right": 3, "wheel-up": 4, "wheel-down": 5}


class Order(NamedTuple):
    kind: str
    """`k` is a key, `t` a typed letter, `m` a move, `r` a relative one, `b` a button and `p` a pause."""
    one: int
    other: int = 0

    def __str__(self) -> str:
        return f"{self.kind}{self.one} {self.other};"


def _key(name: str, is_down: bool) -> Iterator[Order]:
    modifiers, base = split_key(name)
    letter = " " if base == "Space" else base if len(base) == 1 else ""
    if letter.isupper() or letter in _UNDER_SHIFT:
        modifiers, base = modifiers | {"Shift"}, _UNDER_SHIFT.get(letter, letter.lower()[0])
    codes = [*(_CODES[each] for each in MODIFIERS if each in modifiers), _CODES.get(base) or ord(base)]
    for code in codes if is_down else reversed(codes):
        yield Order("k", code, is_down)
    if is_down and letter and modifiers <= {"Shift"}:
        yield Order("t", ord(letter))


def _typed(text: str) -> Iterator[Order]:
    for count, letter in enumerate(filter(str.isprintable, text[:_LONGEST_TYPED]), 1):
        yield from (*_key(letter, True), *_key(letter, False))
        if count % _TYPED_IN_A_FRAME == 0:
            yield Order("p", FRAME_MS)


def _of(event: Event) -> Iterator[Order]:
    """A swipe is a drag with the mouse."""
    kind, name, value, x, y = event
    match kind:
        case "key":
            yield from _key(name, bool(value))
        case "text":
            yield from _typed(name)
        case "button":
            yield Order("b", _BUTTONS[name], bool(value))
        case "touch" if name in ("start", "end"):
            yield Order("b", 1, name == "start")
        case "move" | "touch" | "turn":
            yield Order("r" if kind == "turn" else "m", round(x), round(y))
        case "pause":
            yield Order("p", int(value))


def orders_for(step: Step) -> list[Order]:
    """At least a frame follows the last event, so that the game has shown what came of it."""
    orders = [order._replace(other=int(order.other)) for event in step.events for order in _of(event)]
    return [*orders, Order("p", FRAME_MS // 2 if step.is_exact else FRAME_MS)] if orders else []
