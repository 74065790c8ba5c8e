"""Takes out of a message whatever differs between two sightings of one bug."""

import re

from playtroupe.model.actions import Action, Key, Text, Use
from playtroupe.model.text import harmless

OVERLONG = 64
_LONGEST_TITLE = 160
_VARYING = re.compile(r"""0x[0-9a-fA-F]+|\d+|'[^']*'|"[^"]*"|`[^`]*`""")
_LONG_RUN = re.compile(r"(.)\1{19,}")


def without_values(message: str) -> str:
    return _VARYING.sub("_", message)[:120]


def as_title(message: str) -> str:
    title = _LONG_RUN.sub(lambda run: f"{run[1] * 8}…", harmless(" ".join(message.split())))
    return title if len(title) <= _LONGEST_TITLE else f"{title[: _LONGEST_TITLE - 1]}…"


def shape(action: Action | None) -> str:
    match action:
        case None:
            return "start"
        case Key(name) | Use(name):
            return name
        case Text(text) if len(text) >= OVERLONG:
            return "long text"
        case Text(text):
            return re.sub(r"\d+", "0", text.split()[0].lower()) if text.strip() else "Enter"
    return type(action).__name__.lower()
