"""The bytes that a terminal sends for keys and clicks, given the modes that the game has set."""

from functools import lru_cache

from playtroupe.drivers.terminal.screens import Screen
from playtroupe.drivers.terminal.screens.queries import CELL_HEIGHT, CELL_WIDTH
from playtroupe.model.actions import Click
from playtroupe.model.keys import split_key

APPLICATION_CURSOR = 1
UTF8_MOUSE, SGR_MOUSE, DECIMAL_MOUSE, PIXEL_MOUSE = 1005, 1006, 1015, 1016
PRESSES_ONLY = 9
MOUSE_MODES = (1000, 1002, 1003, PRESSES_ONLY)

_CHARACTERS = {"Enter": "\r", "Escape": "\x1b", "Tab": "\t", "Backspace": "\x7f", "Space": " "}
_CURSOR = {"Up": "A", "Down": "B", "Right": "C", "Left": "D", "Home": "H", "End": "F"}
_FUNCTION = {"F1": "P", "F2": "Q", "F3": "R", "F4": "S"}
_NUMBERED = {"Insert": 2, "Delete": 3, "PageUp": 5, "PageDown": 6} | {
    f"F{key}": code for key, code in enumerate((15, 17, 18, 19, 20, 21, 23, 24), start=5)
}
_CONTROLS = dict(zip("2345678/-?", "\0\x1b\x1c\x1d\x1e\x1f\x7f\x1f\x1f\x7f", strict=True))
_BUTTONS = {"left": 0, "middle": 1, "right": 2, "wheel-up": 64, "wheel-down": 65}


@lru_cache(maxsize=1024)
def key_bytes(name: str, application_cursor: bool) -> bytes:
    modifiers, key = split_key(name)
    code = 1 + ("Shift" in modifiers) + 2 * ("Alt" in modifiers) + 4 * ("Ctrl" in modifiers)
    if key in _NUMBERED:
        return f"\x1b[{_NUMBERED[key]}{f';{code}' if modifiers else ''}~".encode()
    if letter := _CURSOR.get(key) or _FUNCTION.get(key):
        lead = f"[1;{code}" if modifiers else "O" if application_cursor or key in _FUNCTION else "["
        return f"\x1b{lead}{letter}".encode()
    character = _CHARACTERS.get(key, key)
    if "Shift" in modifiers and len(character.upper()) == 1:
        character = "\x1b[Z" if key == "Tab" else character.upper()
    if "Ctrl" in modifiers:
        if key == "Backspace":
            character = "\b"
        elif character in _CONTROLS:
            character = _CONTROLS[character]
        elif len(character) == 1 and (character == " " or "@" <= character <= "~"):
            character = chr(ord(character) & 0x1F)
    return typed_bytes("\x1b" * ("Alt" in modifiers) + character)


def typed_bytes(text: str) -> bytes:
    return text.encode("utf-8", "replace")


def takes_clicks(screen: Screen) -> bool:
    return any(screen.mode(mode) for mode in MOUSE_MODES)


def click_bytes(click: Click, screen: Screen) -> bytes:
    """A press and its release. A game that has not asked for the mouse gets nothing."""
    if not takes_clicks(screen):
        return b""
    button, x, y = _BUTTONS[click.button], click.x + 1, click.y + 1
    releases = button < 64 and any(screen.mode(mode) for mode in MOUSE_MODES if mode != PRESSES_ONLY)
    if pixels := screen.mode(PIXEL_MOUSE):
        x, y = x * CELL_WIDTH - CELL_WIDTH // 2, y * CELL_HEIGHT - CELL_HEIGHT // 2
    if pixels or screen.mode(SGR_MOUSE):
        return "".join(f"\x1b[<{button};{x};{y}{end}" for end in "Mm"[: 1 + releases]).encode()
    codes = (button + 32, 35)[: 1 + releases]
    if screen.mode(DECIMAL_MOUSE):
        return "".join(f"\x1b[{code};{x};{y}M" for code in codes).encode()
    largest, encoding = (2047, "utf-8") if screen.mode(UTF8_MOUSE) else (255, "latin-1")
    place = "".join(chr(min(value + 32, largest)) for value in (x, y))
    return "".join(f"\x1b[M{code:c}{place}" for code in codes).encode(encoding)
