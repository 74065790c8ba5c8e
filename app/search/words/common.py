"""Inputs that are worth a try in any game. They are data: no rule depends on what one of them means."""

import string

from playtroupe.model.keys import ARROWS
from playtroupe.perception.language import DIRECTIONS, SHORT_DIRECTIONS

NAMES = ("Zara", "Zeno", "Ziggy", "Zuri", "Zane", "Ziva", "Zoltan", "Zita", "Zander", "Zofia")
"""No game has them as commands, so they show how it refuses. Where it takes any text, they read as names."""

LIKELY_WORDS = (
    *"y n yes no help ? look inventory i take get drop go use open score status back".split(),
    *DIRECTIONS[:6],
    *"sewud",
)
OTHER_WORDS = (
    *DIRECTIONS[6:],
    *SHORT_DIRECTIONS,
    *"""
    all it her him me examine read unlock light push pull search move turn put give climb press talk wear
    fill pour tie cut dig wave ring wind play attack break burn rub touch lift insert feed buy sell ask show
    cross eat drink throw close knock kill blow repair lock extinguish remove smell kick shake board swim say
    wait listen jump sleep pray hint map walk run equip rest save load restore undo restart quit
    """.split(),
    *string.ascii_lowercase,
)
JOINING_WORDS = ("with", "on", "in", "to", "at", "from", "and")
SMALL_NUMBERS = (1, 2, 1, 3, 0, 2, 4, 5, 10, 6, 7, 8, 9, 20, 50, 100)

LIKELY_KEYS = (*ARROWS, *ARROWS, "Enter", "Enter", "Space", "Space", "Escape", *"hjklwasd?")
USUAL_KEYS = ("Tab", "Backspace", *string.ascii_lowercase, *string.digits)
OTHER_KEYS = tuple(string.ascii_uppercase + string.punctuation)
ODD_KEYS = (
    *"é 漢 F1 F5 F12 Delete Home End PageUp PageDown Shift+Tab Alt+x Ctrl+Space".split(),
    *(f"Ctrl+{letter}" for letter in "abefgklnoprtuvwx"),
)
ODD_TEXTS = {
    "an empty answer": "",
    "a very long answer": "A" * 4000,
    "zero": "0",
    "a negative number": "-1",
    "a long answer": "A" * 300,
    "a number too large for 32 bits": "2147483648",
    "a huge number": "9" * 30,
    "a large number": "9999",
    "a large negative number": "-9999",
    "text that is not ASCII": "é漢🙂²",
    "a word where a number may belong": "abc",
    "a fraction": "1.5",
    "only a space": " ",
    "format codes": "%s%s%s%n{0}{x}",
    "quotes and a backslash": "'\"\\",
    "many words": "a " * 150,
}
WAITS_MS = (100, 500, 2000, 10_000, 61_000, 301_000, 3_600_000)

WORDS_FOR_A_SAVE = ("save", "load", "restore", "status", "stats", "score", "inventory")
