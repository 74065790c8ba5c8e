"""From the pieces of text that a game has drawn to lines, and the ones among them that may be buttons."""

import math
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from playtroupe.drivers.layout import Placed
from playtroupe.model.controls import Box, Control, with_unique_names
from playtroupe.model.size import Size
from playtroupe.model.text import harmless

_SHADOW_PIXELS, _MOST_LINES, _MOST_BUTTONS = 5, 200, 30
# Of a line's height: the gap within a word, and between two words of one phrase.
_WITHIN_A_WORD, _WITHIN_A_PHRASE = 0.12, 0.6
_LABEL = re.compile(r"\W{0,3}(?:[^\W\d_][\w'’&/-]*\W{0,2}){1,4}(?<![.!:,])")
_READING = re.compile(r"[:=]\s*\S|\d{2}")


def _split(pieces: Iterable[Placed], surface: Size) -> Iterator[Placed]:
    for text, x, y, width, height in pieces:
        lines = text.strip("\n").split("\n")
        for number, line in enumerate(lines):
            top = y + height * number / len(lines)
            is_in_view = -width / 2 <= x <= surface.cols - 4 and -height / 2 <= top <= surface.rows - 4
            if line.strip() and is_in_view and math.isfinite(width + height):
                yield Placed(harmless(line), x, top, width, height / len(lines))


def _without_shadows(pieces: Iterable[Placed]) -> list[Placed]:
    kept: dict[str, list[Placed]] = {}
    for piece in pieces:
        alike = kept.setdefault(piece.text, [])
        reach = min(_SHADOW_PIXELS, piece.width / 2)
        if not any(
            abs(piece.x - each.x) <= reach and abs(piece.y - each.y) <= _SHADOW_PIXELS for each in alike
        ):
            alike.append(piece)
    return [piece for alike in kept.values() for piece in alike]


def _joined(pieces: list[Placed]) -> Iterator[Placed]:
    line = None
    for piece in sorted(pieces, key=lambda each: (round(each.y + each.height), each.x)):
        gap = (piece.x - line.x - line.width) / max(1, line.height) if line else 1
        is_beside = line and abs(piece.y + piece.height - line.y - line.height) < 1
        if line and is_beside and -_WITHIN_A_PHRASE < gap < _WITHIN_A_PHRASE:
            text = line.text + " " * (gap > _WITHIN_A_WORD) + piece.text
            line = line._replace(text=text, width=piece.x + piece.width - line.x)
            continue
        if line:
            yield line
        line = piece
    if line:
        yield line


@lru_cache(maxsize=64)
def lines_of(pieces: tuple[Placed, ...], surface: Size) -> tuple[Placed, ...]:
    """Text comes in pieces, such as a hot key apart from its word, and twice where it has a shadow."""
    return tuple(_joined(_without_shadows(_split(pieces, surface))))[:_MOST_LINES]


def may_be_a_button(text: str) -> bool:
    """A few words that are neither a sentence nor a score."""
    words = text.strip()
    return 1 < len(words) <= 32 and bool(_LABEL.fullmatch(words)) and not _READING.search(words)


@lru_cache(maxsize=64)
def buttons_of(lines: tuple[Placed, ...]) -> tuple[Control, ...]:
    labels = [line for line in lines if may_be_a_button(line.text)][:_MOST_BUTTONS]
    return with_unique_names(Control(line.text, "button", Box(*map(round, line[1:]))) for line in labels)
