"""The keys that games use most, as DevTools events. The rest are left to Playwright, which is slower."""

import string
import sys

from playtroupe.drivers.web.devtools import Fields

# The event's key, its code, its key code, and the text that it types.
COMMON_KEYS = {
    **{name: (name, f"Key{name.upper()}", ord(name.upper()), name) for name in string.ascii_lowercase},
    **{name: (name, f"Digit{name}", ord(name), name) for name in string.digits},
    "Left": ("ArrowLeft", "ArrowLeft", 37, ""),
    "Up": ("ArrowUp", "ArrowUp", 38, ""),
    "Right": ("ArrowRight", "ArrowRight", 39, ""),
    "Down": ("ArrowDown", "ArrowDown", 40, ""),
    "Enter": ("Enter", "Enter", 13, "\r"),
    "Escape": ("Escape", "Escape", 27, ""),
    "Space": (" ", "Space", 32, " "),
}
_NEEDS_COMMANDS = (
    sys.platform == "darwin"
)  # There a key also carries editing commands, which Playwright knows.


def key_events(name: str) -> tuple[Fields, Fields] | None:
    """Down, then up."""
    if _NEEDS_COMMANDS or name not in COMMON_KEYS:
        return None
    key, code, number, text = COMMON_KEYS[name]
    both = {"key": key, "code": code, "windowsVirtualKeyCode": number}
    down = {"type": "keyDown" if text else "rawKeyDown", "text": text, "unmodifiedText": text}
    return both | down, both | {"type": "keyUp"}
