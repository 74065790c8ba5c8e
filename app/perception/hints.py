"""The keys and answers that a line of text offers."""

import re
from functools import lru_cache
from typing import NamedTuple

from playtroupe.model.keys import ARROWS, key_name
from playtroupe.perception.language import STOP_WORDS


class Offer(NamedTuple):
    key: str
    """A key's name, or a word or number to type."""
    label: str


_NAMED = r"enter|return|space(?: ?bar)?|esc(?:ape)?|tab|backspace|f\d{1,2}|(?:ctrl|alt)[+-]\w"
_KEY = rf"(?:{_NAMED}|up|down|left|right|[^\s])"
_OPTION = re.compile(
    r"(?:^|\s{2,}|[|,:] |[|│])[\s>*]*(?:[\[(<](\w{1,2}|\?)[\])>][.:]?|(\d{1,2}|[A-Za-z?])(?:[).:]"
    r"| [-=]))\s+(\S.*?)(?=\s{2,}| ?[|│]|, [\[(<]?\w{1,2}[\])>.]|$)"
)
_IN_WORD = re.compile(r"(\w*)[\[(<]([A-Za-z])[\])>](\w+)")
_BRACKETED = re.compile(
    rf"""[\[<('"`]({_KEY})[\]>)'"](?:[\s=:-]+(?:to |for )?([A-Za-z]\w*(?: \w+)?))?""", re.I
)
_PRESSED = re.compile(
    rf"\b(?:press|hit|tap|push|use) (?:the )?({_KEY})(?![\w'])(?: key)?(?: (?:to|for) (\w+(?: \w+)?))?", re.I
)
_PAIRED = re.compile(
    rf"(?:^|(?<=[\s,;|(]))({_KEY})(?:\s?[=:]\s?| - | (?:to|for) )([A-Za-z]{{2,}}(?: [a-z]+)?)", re.I
)
_LISTED = re.compile(rf"(?:^|\s{{2,}}|[,|] )({_NAMED}|[^\sAI])\s{{1,8}}([A-Za-z]{{3,}}(?: [a-z]+)?)", re.I)
_SLASHED = re.compile(rf"(?<![\w/]){_KEY}(?:/{_KEY})+(?![\w/])", re.I)
_CLUSTERS = re.compile(r"\b(?:wasd|hjkl|ijkl|zqsd|yubn)\b", re.I)
_ARROWS = re.compile(r"\barrows?\b|cursor keys|[←↑→↓]", re.I)
_NAMED_ALONE = re.compile(r"\b(?:ENTER|RETURN|SPACE|ESC|TAB)\b")
_KEY_SET = re.compile(
    rf"\[(?!(?i:{_NAMED}|up|down|left|right|more|end)\])([a-zA-Z*?$]{{2,12}})(?: or [^\]]{{1,4}})?\]"
)

_ALTERNATIVES = re.compile(r"[\[(]\s*(\w[\w ]{0,15}(?:\s*[/|,-]\s*(?:or )?\w[\w ]{0,15})+)\s*[\])]")
_EITHER = re.compile(r"((?:\w+, )*\w+),? or (?:the |an? )?(\w+)", re.I)
_QUOTED = re.compile(r"""(?<!\w)["'`‘“]([\w?][\w ]{0,24})["'’”](?!\w)""")
_SLOT = r"<[^>]+>|\[[^\]]+\]|(?<=[a-z] )[A-Z]+\b|#"
_USAGE = re.compile(rf"\W?([A-Za-z]{{1,14}})((?: (?:{_SLOT}))*)\W?")
_BETWEEN_USAGES = re.compile(r"\s{2,}|[,;:] (?:or |and )?| [-/|=] |\t")
_NUMBER_SLOT = re.compile(r"\b(?:n|x|y|qty|num\w*|amount|amt|count|quantity|units|row|col\w*)\b|#|\d", re.I)
_SHOUTING = re.compile(r"[A-Z]{2,}, [A-Z]{2,}")
_RANGE = re.compile(r"(?<![\w.])(-?\d{1,9})\s*(?:-|–|\.\.|to|and)\s*(\d{1,9})")


@lru_cache(maxsize=1024)
def _key(spelling: str) -> str | None:
    try:
        return key_name(spelling.replace(" ", ""))
    except ValueError:
        return None


@lru_cache(maxsize=8192)
def options(line: str) -> tuple[Offer, ...]:
    """Entries such as `1) Buy`, `[b] Buy` and `(B)uy`."""
    found = [Offer(match[1] or match[2], match[3].strip()) for match in _OPTION.finditer(line)]
    found += [Offer(match[2].lower(), "".join(match.groups())) for match in _IN_WORD.finditer(line)]
    return tuple(found)


@lru_cache(maxsize=8192)
def key_hints(line: str) -> tuple[Offer, ...]:
    pairs: list[tuple[str, str]] = [(offer.key, offer.label) for offer in options(line)]
    pairs += [(match[2], "".join(match.groups())) for match in _IN_WORD.finditer(line)]
    for pattern in (_PRESSED, _BRACKETED, _PAIRED):
        pairs += [(match[1], match[2] or "") for match in pattern.finditer(line)]
    if len(listed := _LISTED.findall(line)) > 1 or (listed and "  " in line.strip()):
        pairs += listed
    pairs += [(key, "") for match in _SLASHED.findall(line) for key in match.split("/")]
    pairs += [(key, "move") for match in _CLUSTERS.findall(line) for key in match.lower()]
    pairs += [(key, "") for key in (*_NAMED_ALONE.findall(line), *"".join(_KEY_SET.findall(line)))]
    pairs += [(key, "move") for key in ARROWS] if _ARROWS.search(line) else []
    offers: dict[str, Offer] = {}
    for spelling, label in pairs:
        # "Press R" may mean either case.
        for each in dict.fromkeys((spelling.lower(), spelling)):
            if (name := _key(each)) and name.isascii():
                offers.setdefault(name, Offer(name, label.strip()))
    return tuple(offers.values())


@lru_cache(maxsize=8192)
def stated_controls(line: str) -> tuple[Offer, ...]:
    """The hints that can hardly be anything else: `[r] reload`, `press r to reload`, `r = reload`."""
    pairs = [
        *options(line),
        *_PRESSED.findall(line),
        *re.findall(r"(?<!\S)\[?([A-Za-z])(?:\] | = |=)([A-Za-z]{3,}(?: [a-z]+)?)", line),
    ]
    labels = {label.strip() for _, label in pairs}
    return tuple(offer for offer in key_hints(line) if offer.label and offer.label in labels)


@lru_cache(maxsize=8192)
def answers(line: str) -> tuple[str, ...]:
    """Words that a line lists as things to type."""
    found = _QUOTED.findall(line)
    for match in _ALTERNATIVES.findall(line):
        if not _RANGE.fullmatch(match):
            found += re.split(r"\s*[/|,-]\s*(?:or )?", match)
    if line.rstrip().endswith(("?", ":")):
        for before, last in _EITHER.findall(line):
            found += [*before.split(", "), last]
    listed = line.rpartition(": ")[2].strip(" \t.")
    items = re.split(r",\s*(?:or |and )?|\s{2,}|\t+", listed)
    if len(items) > 1 and all(item.count(" ") <= 1 for item in items):
        found += items
    words = (word.strip().lower() for word in found)
    return tuple(
        dict.fromkeys(
            w for w in words if re.fullmatch(r"[\w?][\w ]{0,24}", w) and (w not in STOP_WORDS or w == "yes")
        )
    )


def usages(line: str) -> list[tuple[str, str]]:
    """The commands in a line of help, each with what follows it: `buy <good> <qty>` takes `wn`, a word and a number."""
    parts = _BETWEEN_USAGES.split(line.strip())
    found = [
        (
            match[1].lower(),
            "".join("n" if _NUMBER_SLOT.search(s) else "w" for s in re.findall(_SLOT, match[0])),
        )
        for part in parts
        if (match := _USAGE.fullmatch(part))
    ]
    # A list of commands stands apart from prose: it is indented, labelled or shouted, or shows its arguments.
    listed = len(found) * 2 > len(parts) and (
        len(found) == len(parts) > 1 or ":" in line or _SHOUTING.search(line)
    )
    return found if listed or line.startswith(" ") or any(shape for _, shape in found) else []


def number_range(line: str) -> tuple[int, int] | None:
    bounds = [(int(low), int(high)) for low, high in _RANGE.findall(line)]
    return bounds[-1] if bounds and bounds[-1][0] <= bounds[-1][1] else None
