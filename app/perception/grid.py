"""Maps: what is on each square, and where the player stands."""

from collections import Counter
from collections.abc import Sequence

from playtroupe.perception.lines import Line

Point = tuple[int, int]

USUAL_AVATAR = "@"
_FEWEST_MAP_ROWS = 3
_RARE = 4


def is_map(lines: Sequence[Line]) -> bool:
    return sum(len(line.picture.strip()) > 2 for line in lines) >= _FEWEST_MAP_ROWS


def board_of(lines: Sequence[Line]) -> list[Line]:
    """In a transcript, the last block of rows that are a picture. Its place among the messages does not matter."""
    block: list[Line] = []
    for line in reversed(lines):
        if len(line.picture) - line.picture.count(" ") > 2:
            block.append(line)
        elif len(block) >= _FEWEST_MAP_ROWS:
            break
        else:
            block = []
    return block[::-1] if len(block) >= _FEWEST_MAP_ROWS else []


def find(lines: Sequence[Line], glyph: str) -> list[Point]:
    return [(line.picture.index(glyph), y) for y, line in enumerate(lines) if glyph in line.picture]


def is_rare(tile: str, counts: Counter[str]) -> bool:
    return tile != " " and counts[tile] <= _RARE


def moved_glyphs(before: Sequence[Line], after: Sequence[Line]) -> dict[str, Point]:
    """The glyphs that are alone of their kind and moved a little, with how far."""
    changed = [(a.picture, b.picture) for a, b in zip(before, after, strict=False) if a.picture != b.picture]
    moves = {}
    for glyph in dict.fromkeys("".join(new for _, new in changed[:4])):
        if (
            glyph != " "
            and not glyph.isdigit()
            and sum(line.picture.count(glyph) for line in after) == 1
            and len(was := find(before, glyph)) == 1
        ):
            (x, y), (old_x, old_y) = find(after, glyph)[0], was[0]
            if 0 < abs(x - old_x) + abs(y - old_y) <= 3:
                moves[glyph] = (x - old_x, y - old_y)
    return moves
