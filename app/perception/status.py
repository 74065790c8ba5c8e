"""What a status line says that the player has: numbers, gauges and lists of things."""

import re

from playtroupe.perception.language import MEASURES_TIME, STOP_WORDS

Reading = tuple[str, int]

_OWNING = re.compile(r"\W*(?:you (?:now |still )?(?:have|own|carry|are carrying)|you've got|your )", re.I)
_GAUGE = re.compile(r"([A-Za-z]{2,16}):? {1,4}\[?([#=*|█▓■●♥❤★]*)([-._░▒○·□♡☆]*)(?:\]|\s|$)")
_LISTING = re.compile(r"([A-Za-z]{2,16}): {1,3}([^\s|:]++(?: [^\s|:]++)*+)(?!:)")
_BETWEEN_ITEMS = re.compile(r"[,;.] | and |\] \[")
_ITEM_WORD = re.compile(r"[a-z]{2,}")
_NONE = frozenset({"none", "empty", "nothing"})
_NUMBER = re.compile(r"(?<![/\d.])-?\d{1,9}")
_LONGEST_ITEM = 4


def is_status(text: str) -> bool:
    """A sentence tells what happened, unless it says what the player owns."""
    return not text.endswith((".", "!", "?", '"', "'")) or bool(_OWNING.match(text))


def gauges(text: str) -> list[Reading]:
    """Such as `Fuel [###---]` and `Lives ♥♥♡`."""
    return [
        (name.lower(), len(full))
        for name, full, spent in _GAUGE.findall(text)
        if len(full + spent) > 1 and (full or len(spent) > 3 or not spent.isascii())
    ]


def holdings(text: str) -> list[Reading]:
    """`Bag: rope, coin x3` gives `bag/` 2, `bag/rope` 1 and `bag/coin` 3."""
    found: dict[str, int] = {}
    for label, listed in _LISTING.findall(text.lower()) if ": " in text and text[-1] not in "!?" else ():
        items = [(_ITEM_WORD.findall(item), _NUMBER.search(item)) for item in _BETWEEN_ITEMS.split(listed)]
        if (
            "<" in listed
            or any(len(words) > _LONGEST_ITEM for words, _ in items)
            or not any(words for words, _ in items)
        ):
            continue
        found[f"{label}/"] = 0
        for words, number in items:
            if _NONE.isdisjoint(words) and (name := " ".join(w for w in words if w not in STOP_WORDS)):
                found[f"{label}/"] += 1
                found[f"{label}/{name}"] = found.get(f"{label}/{name}", 0) + (int(number[0]) if number else 1)
    return list(found.items())


def readings(text: str, counters: tuple[Reading, ...]) -> tuple[Reading, ...]:
    """`counters` are the line's named numbers."""
    found = holdings(text)
    if is_status(text):
        found += [pair for pair in counters if not MEASURES_TIME.fullmatch(pair[0])] + gauges(text)
        numbers, words = _NUMBER.findall(text), _ITEM_WORD.findall(text.lower())
        if counters and words and len(numbers) == len(counters) + 1 and len(found) == len(counters):
            # In "Rat HP 7 | You HP 20", the first number has lost its name to the second.
            found.append((f"{words[0]} #", int(numbers[0])))
    return tuple(found)
