"""Puts what the game compared the input with in the input's place."""

import random
import re
import string
from collections.abc import Iterator, Sequence
from contextlib import suppress
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from playtroupe.model.actions import Action, Key, Text
from playtroupe.model.code.signals import Compared, Comparison
from playtroupe.model.keys import key_name
from playtroupe.search.words.common import NAMES

_CURSES_KEYS = {
    258: "Down",
    259: "Up",
    260: "Left",
    261: "Right",
    262: "Home",
    263: "Backspace",
    330: "Delete",
}
_CURSES_KEYS |= {338: "PageDown", 339: "PageUp", 360: "End", **{264 + n: f"F{n}" for n in range(1, 13)}}
_ARROW_SEQUENCE = re.compile(r"\x1b?[\[O]([A-D])")
_LONGEST_ANSWER, _MOST_MEMBERS, _SAMPLES = 60, 200, 4
# In an answer this short, such as a square of a board, each character may be read by itself.
_LONGEST_CODE = 4
_FILLER = NAMES[0].lower()


def key_for(value: str | int) -> Key | None:
    """From any of the ways in which games spell a key."""
    if isinstance(value, int):
        value = _CURSES_KEYS.get(value) or (chr(value) if 0 < value < 128 else "")
    elif arrow := _ARROW_SEQUENCE.fullmatch(value):
        value = ("Up", "Down", "Right", "Left")["ABCD".index(arrow[1])]
    with suppress(ValueError):
        return Key(key_name(value.removeprefix("KEY_") if len(value) > 1 else value))
    return None


def _sample(parts: Any, chance: random.Random, words: Sequence[str]) -> str:
    text = ""
    for operation, value in parts:
        match str(operation), value:
            case "LITERAL", letter:
                text += chr(letter)
            case "BRANCH", (_, branches):
                text += _sample(chance.choice(branches), chance, words)
            case "SUBPATTERN", (*_, inner):
                text += _sample(inner, chance, words)
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT", (least, most, inner):
                pieces = [
                    _sample(inner, chance, words)
                    for _ in range(min(max(least, chance.randint(0, 1)), most, 20))
                ]
                is_a_word = most > _LONGEST_ANSWER and pieces and pieces[0].isalpha() and len(pieces[0]) == 1
                text += chance.choice(words) if is_a_word and words else "".join(pieces)
            case "IN", members if str(members[0][0]) != "NEGATE":
                text += _sample([chance.choice(members)], chance, words)
            case "RANGE", (first, last):
                text += chr(chance.randint(first, last))
            case "CATEGORY", category if "NOT" not in str(category) and "WORD" not in str(category):
                text += " " if "SPACE" in str(category) else chance.choice("123456789")
            case "ANY" | "NOT_LITERAL" | "IN" | "CATEGORY", _:
                text += chance.choice(string.ascii_lowercase)
    return text


def _matching(pattern: str, chance: random.Random, words: Sequence[str]) -> list[str]:
    try:
        parts = _parser.parse(pattern.replace("(?<", "(?P<"))
    except (re.error, RecursionError, OverflowError):
        return []
    return [_sample(parts, chance, words) for _ in range(_SAMPLES)]


def _of_length(ours: str, length: int) -> list[str]:
    """It may count the words or the letters."""
    words = ours.split()
    if not 0 < length < _LONGEST_ANSWER or length in (len(words), len(ours)):
        return []
    letters = (string.digits[1:] if ours[:1].isdigit() else string.ascii_lowercase) * length
    return [
        " ".join((words + [_FILLER] * length)[:length]),
        (ours + letters)[:length],
        (string.digits[1:] * length)[:length],
    ]


def _values(comparison: Comparison, chance: random.Random, words: Sequence[str]) -> Iterator[str | int]:
    _, _, kind, ours, theirs = comparison
    if kind is Compared.NUMBER and isinstance(ours, str) and not ours.strip().isdecimal():
        yield from ("1", "2")
    for value in theirs if len(theirs) <= _MOST_MEMBERS else chance.sample(theirs, _MOST_MEMBERS):
        if kind is Compared.PATTERN:
            yield from _matching(str(value), chance, words)
        elif kind is Compared.LENGTH and isinstance(value, int) and isinstance(ours, str):
            yield from (each for length in (value, value + 1) for each in _of_length(ours, length))
        elif isinstance(value, int):
            yield from (value - 1, value + 1, value) if kind is Compared.ORDER else (value,)
        else:
            if kind is Compared.PART and len(theirs) == 1 and len(str(ours)) == 1 and " " not in value:
                yield from value
            yield f"{value}{_FILLER}" if value.endswith(" ") and value.strip() else value


def _in_place_of(typed: str, ours: str | int, value: str) -> Iterator[str]:
    words = re.split(r"([\s,]+)", typed.strip())
    spelled = str(ours).strip().lower()
    places = [index for index, word in enumerate(words) if word.lower() == spelled]
    places = places or [index for index, word in enumerate(words) if word.lower().startswith(spelled)][:1]
    if spelled == " ".join(typed.lower().split()[1:]) and len(words) > 3:
        yield f"{words[0]} {value}"
    if len(spelled) == len(value) == 1 < len(typed) <= _LONGEST_CODE and spelled in typed.lower():
        at = typed.lower().index(spelled)
        yield f"{typed[:at]}{value}{typed[at + 1 :]}"
    for index in places[:2]:
        yield "".join([*words[:index], value, *words[index + 1 :]])
    if not places or (places == [0] and len(words) > 1):
        yield value


def substitutes(
    action: Action, comparison: Comparison, chance: random.Random, words: Sequence[str]
) -> Iterator[Action]:
    """`words` may fill the open parts of a pattern."""
    ours = comparison.ours
    for value in _values(comparison, chance, words):
        if isinstance(action, Key):
            is_a_digit = isinstance(ours, int) and str(ours) == action.name
            if key := key_for(str(value) if is_a_digit else value):
                yield key
        elif isinstance(action, Text):
            is_a_code = isinstance(ours, int) and len(action.text) == 1 and ord(action.text) == ours
            spelled = chr(value) if is_a_code and isinstance(value, int) and 32 < value < 127 else str(value)
            filled = (_FILLER if word == "_" else word for word in spelled.strip("\r\n").split(" "))
            for text in _in_place_of(action.text, action.text if is_a_code else ours, " ".join(filled)):
                if text.isprintable() and len(text) <= _LONGEST_ANSWER:
                    yield Text(text)


def varied(text: str, chance: random.Random) -> str:
    """With one number, or one letter beside a number, changed a little. Text without digits stays as it is."""
    if not (parts := list(re.finditer(r"[0-9]{1,9}|\b[A-Za-z](?=[ ,]?[0-9])", text))):
        return text
    part, step = chance.choice(parts), chance.choice((-2, -1, -1, 1, 1, 1, 2))
    if part[0].isdecimal():
        number = int(part[0])
        new = str(
            chance.choice((number * 2, number // 2, number + step)) if number > 9 else abs(number + step)
        )
    else:
        new = letter if (letter := chr(ord(part[0]) + step)).isalpha() else part[0]
    return text[: part.start()] + new + text[part.end() :]
