"""The keys that games use most, as DevTools events. The rest are left to Playwright, which is slower."""

import re
import string
import sys

from playtroupe.drivers.web.devtools import Fields
from playtroupe.model.keys import held_key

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
_BY_CODE = {number: name for name, (_, _, number, _) in COMMON_KEYS.items()} | {
    9: "Tab",
    16: "Shift",
    17: "Ctrl",
}
_SPEAKS_OF_KEYS = re.compile(r"key_?(?:code|down|up|press|s\b)|\.(?:key|code|which)\b", re.IGNORECASE)
_KEY = re.compile(
    r"""["'](?:Key|Digit|Arrow|key(?:down|up)-)(\w+)["']|["'](Space|Enter|Escape|Shift|Tab)(?:Left)?["']"""
    r"""|(?:\bcase|\.key\S{0,16} ?===?) ?["'](.)["']|\b(?:KeyCodes\.|keydown-)([A-Z]+)\b"""
    r"|\bArrow(Left|Up|Right|Down) ?:"
    r"|(?:\bcase|(?:keyCode|which) ?===?|[{,\s](?=(?:3[7-9]|40) ?:)|\[(?=(?:3[27-9]|40)\])) ?(\d\d?)\b"
)


def keys_named_in(source: str) -> list[str]:
    """A wrong one only costs a few tries."""
    found = _KEY.findall(source) if _SPEAKS_OF_KEYS.search(source) else []
    names = (_BY_CODE.get(int(each[-1])) if each[-1] else held_key("".join(each).lower()) for each in found)
    return list(dict.fromkeys(filter(None, names)))


def key_events(name: str) -> tuple[Fields, Fields] | None:
    """Down, then up."""
    if _NEEDS_COMMANDS or name not in COMMON_KEYS:
        return None
    key, code, number, text = COMMON_KEYS[name]
    both = {"key": key, "code": code, "windowsVirtualKeyCode": number}
    down = {"type": "keyDown" if text else "rawKeyDown", "text": text, "unmodifiedText": text}
    return both | down, both | {"type": "keyUp"}
