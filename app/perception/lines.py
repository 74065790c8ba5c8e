"""One line of a screen, read once and remembered."""

import re
import zlib
from functools import lru_cache

from playtroupe.perception import hints, status
from playtroupe.perception.caching import once
from playtroupe.perception.hints import Offer
from playtroupe.perception.language import (
    DEATH,
    DIRECTIONS,
    MEASURES_TIME,
    NOT_UNDERSTOOD,
    PAGER,
    REFUSAL,
    STOP_WORDS,
    VICTORY,
)
from playtroupe.perception.score import Score, shown_in

_LONGEST_LINE = 300
_MOST_STRAY_MARKS = 12
_PADDING = re.compile(" {3,}")
_TWO_LETTERS = re.compile(r"[^\W\d_]{2}|[A-Za-z$]:")
_SEGMENT = re.compile(r"[^\s│║┃]+(?: [^\s│║┃]+)*")
_PROSE = re.compile(
    r"(?<![^\s\"'()\[\]<*=>|-])(?=[^\W\d_]*[aeiouyAEIOUY\u00c0-\uffff])[^\W\d_]{2,}(?![#@]|\.{2}[^.\s])"
    r"|[A-Za-z$]{1,4}: ?-?\d"
)
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)*")
_MARKER = re.compile(r"^(\s*[|│║]?\s*)(?:[>*→▶►❯»›]|[-=]>)(?= ?[\w\[(])")
_NOISE = re.compile(r"([^\w\s])\1+|[█▓▒░■□▪▮▯]+")
_AFTER_ARTICLE = re.compile(r"(?:\b(?:an?|the|your|my|old) |[:,] (?=[a-z]+[.,]))([a-z]{3,})")
_NEVER_NOUNS = frozenset(
    {*DIRECTIONS, "way", "other", "same", "very", "only", "few", "nothing", "one", "two"}
)
_WORD = re.compile(r"[A-Za-z]{3,20}(?:'[a-z]+)?")
_NAME_THEN_VALUE = re.compile(
    r"(?<![\w-])([A-Za-z]{1,16}|\$)\s{0,2}[:=]?\s{0,6}\$?(-?\d{1,12})(?![\d:.,]\d|[A-Za-z\d])"
)
_VALUE_THEN_NAME = re.compile(r"(?<![\w:./(-])(-?\d{1,12}) ([A-Za-z]{3,16})")
_LAST_WORD_OF_A_PHRASE = re.compile(r" ([a-z]{3,})\b(?!:| ?-?\d)")
_NOT_NAMES = frozenset(["a", "an", "of", "to", "at", "in", "on", "is", "by", "or", "x"]) | STOP_WORDS
_SECRET = re.compile(r"""\b\d{3,8}\b|\b\d(?:-\d){2,5}\b|\b[A-Z]{4,12}\b|(?<=["'“‘])\w{3,12}(?=[.!]?["'”’])""")
_NAMED_SECRET = re.compile(r"(?:word|code|phrase|answer|combination)(?: is:?|:) \W?(\w{3,16})", re.IGNORECASE)


def stable_id(text: str) -> int:
    """The same in every process, unlike `hash`."""
    data = text.encode("utf-8", "replace")
    return zlib.crc32(data) << 16 ^ zlib.adler32(data)


def _is_prose(segment: str) -> bool:
    letters = sum(len(word) for word in _PROSE.findall(segment))
    return (
        letters >= 2
        and letters * 3 >= len(segment) - sum(map(str.isdigit, segment)) - 4
        and len(set(segment)) > 1
    )


class Line:
    """A row may hold both a piece of a map and some prose."""

    def __init__(self, text: str) -> None:
        self.text = text
        prose, picture = [], text
        for segment in _SEGMENT.finditer(text) if _TWO_LETTERS.search(text) else ():
            if _is_prose(segment[0]):
                prose.append(segment[0])
                picture = picture[: segment.start()] + " " * len(segment[0]) + picture[segment.end() :]
        self.prose = "  ".join(prose)
        self.picture = picture.rstrip()
        self.marked = bool(prose and _MARKER.match(text))
        """It starts with a menu's pointer."""
        self.template = template_of(_MARKER.sub("", self.prose)) if prose else ""
        """Its prose without numbers: the same whenever the game says the same thing."""

    @once
    def id(self) -> str:
        """Names it as a prompt."""
        return f"{stable_id(template_of(self.text[-80:])):x}"

    @once
    def _compact(self) -> str:
        """Its words with their keys and numbers, less any map and padding: quicker to search, and seen more often."""
        beside_a_map = len(self.picture) - self.picture.count(" ") > _MOST_STRAY_MARKS
        return self.prose if beside_a_map or not self.prose else _PADDING.sub("  ", self.text.strip())

    @once
    def counters(self) -> tuple[tuple[str, int], ...]:
        if not self.prose or not _NUMBER.search(self.text):
            return ()
        found, rest = {}, self._compact
        for match in _NAME_THEN_VALUE.finditer(rest):
            # In "carry 3 arrows" the number belongs to what follows.
            following = _LAST_WORD_OF_A_PHRASE.match(self._compact, match.end())
            in_sentence = following and following[1] not in _NOT_NAMES and match[0].replace(" ", "").isalnum()
            if match[1].lower() not in _NOT_NAMES and not in_sentence:
                found[match[1].lower()] = int(match[2])
                rest = rest.replace(match[0], " ", 1)
        found |= {
            name.lower(): int(value)
            for value, name in _VALUE_THEN_NAME.findall(rest)
            if name.lower() not in _NOT_NAMES
        }
        return tuple(found.items())

    @once
    def standing(self) -> tuple[tuple[str, int], ...]:
        """The counters that say how the player is doing, and not how long they have played."""
        return tuple(pair for pair in self.counters if not MEASURES_TIME.fullmatch(pair[0]))

    @once
    def readings(self) -> tuple[tuple[str, int], ...]:
        """What it says that the player has, if it is a status line."""
        if not self.prose or self.options:
            return ()
        if self.refuses and ":" in self.prose and REFUSAL.search(self.prose.partition(":")[0]):
            return ()  # "Missing: 2 logs" lists what the player has not.
        return status.readings(self._compact, self.counters)

    @once
    def refuses(self) -> bool:
        return len(self.prose) < 80 and not self.prose.endswith(":") and bool(REFUSAL.search(self.prose))

    @once
    def rejects(self) -> bool:
        """It refuses an answer, or does not understand it."""
        return self.refuses or bool(NOT_UNDERSTOOD.search(self.text))

    @once
    def options(self) -> tuple[Offer, ...]:
        return hints.options(self._compact)

    @once
    def key_hints(self) -> tuple[Offer, ...]:
        return hints.key_hints(self._compact)

    @once
    def stated_controls(self) -> tuple[Offer, ...]:
        return hints.stated_controls(self._compact)

    @once
    def answers(self) -> tuple[str, ...]:
        return hints.answers(self._compact)

    @once
    def words(self) -> tuple[str, ...]:
        lowered = (word.lower() for word in _WORD.findall(self.prose))
        # After an article, even "can", "will" and "well" are nouns.
        nouns = [word for word in _AFTER_ARTICLE.findall(self.prose.lower()) if word not in _NEVER_NOUNS]
        return tuple(
            dict.fromkeys(
                word for word in lowered if (word not in STOP_WORDS or word in nouns) and "'" not in word
            )
        )

    @once
    def numbers(self) -> tuple[str, ...]:
        return tuple(re.findall(r"\d{1,9}", self.text)[:12])

    @once
    def secrets(self) -> tuple[str, ...]:
        """What a player would write down: codes, and words in capitals or quotes."""
        found = _SECRET.findall(self.text) if self.prose and not self.prose.isupper() else []
        return tuple(secret.lower() for secret in (*_NAMED_SECRET.findall(self.prose), *found))

    @once
    def score(self) -> Score | None:
        return shown_in(self.text)

    @once
    def pager(self) -> bool:
        return bool(PAGER.search(self.text))

    @once
    def ending(self) -> str:
        """`death`, `victory` or nothing."""
        return "death" if DEATH.search(self.prose) else "victory" if VICTORY.search(self.prose) else ""


@lru_cache(maxsize=8192)
def template_of(text: str) -> str:
    return " ".join(_NOISE.sub(r"\1", _NUMBER.sub("#", text)).split())


@lru_cache(maxsize=20_000)
def read_line(text: str) -> Line:
    return Line(text[:_LONGEST_LINE].expandtabs().rstrip().replace("O.K.", "OK."))
