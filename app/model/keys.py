"""Key names: one character or a name, after any of `Ctrl+`, `Alt+` and `Shift+`."""

import re
from contextlib import suppress
from difflib import get_close_matches

ARROWS = ("Up", "Down", "Left", "Right")
NAMED_KEYS = (
    *ARROWS,
    *(
        "Enter",
        "Escape",
        "Tab",
        "Backspace",
        "Space",
        "Insert",
        "Delete",
        "Home",
        "End",
        "PageUp",
        "PageDown",
    ),
    *(f"F{number}" for number in range(1, 13)),
)
MODIFIERS = ("Ctrl", "Alt", "Shift")

# These ask the system, not the game, to quit, suspend or stop the output.
SYSTEM_KEYS = frozenset({"Ctrl+c", "Ctrl+d", "Ctrl+z", "Ctrl+\\", "Ctrl+s", "Ctrl+q"})

_SPELLINGS = {
    **{name.lower(): name for name in NAMED_KEYS},
    **{f"arrow{name.lower()}": name for name in ARROWS},
    **{"return": "Enter", "esc": "Escape", "spacebar": "Space", "del": "Delete", "ins": "Insert"},
    **{"pgup": "PageUp", "pgdn": "PageDown", " ": "Space", "\r": "Enter", "\n": "Enter", "\t": "Tab"},
    **{"\x1b": "Escape", "\x7f": "Backspace"},
}
_MODIFIER = re.compile(r"(ctrl|control|alt|shift)[+-](?=.)", re.IGNORECASE | re.DOTALL)


def split_key(name: str) -> tuple[frozenset[str], str]:
    """The modifiers and the key under them."""
    modifiers = set()
    while match := _MODIFIER.match(name):
        modifiers.add(match[1].capitalize().replace("Control", "Ctrl"))
        name = name[match.end() :]
    return frozenset(modifiers), name


def digit_as_key(value: object) -> object:
    """In a list of keys, people leave the quotes off digits."""
    return str(value) if type(value) is int else value


def key_name(spelling: str) -> str:
    """The standard name for any usual spelling of a key. Raises ValueError for anything else."""
    modifiers, base = split_key(spelling)
    if base.lower() in _SPELLINGS:
        base = _SPELLINGS[base.lower()]
    elif len(base) != 1:
        nearest = get_close_matches(base.lower(), _SPELLINGS, n=1)
        hint = (
            f"did you mean {_SPELLINGS[nearest[0]]!r}?"
            if nearest
            else "use a character, or a name like Enter"
        )
        raise ValueError(f"{spelling!r} is not a key; {hint}")
    elif ord(base) < 32:
        modifiers, base = modifiers | {"Ctrl"}, chr(ord(base) + 64).lower()
    elif "Ctrl" in modifiers and base.isascii():
        base = base.lower()
    return "+".join([*(modifier for modifier in MODIFIERS if modifier in modifiers), base])


def held_key(spelling: str) -> str | None:
    """The standard name of a key that can be held down, which a modifier can be by itself."""
    if spelling.capitalize() in MODIFIERS:
        return spelling.capitalize()
    with suppress(ValueError):
        return key_name(spelling)
    return None
