"""Maps: what is on each square, and where the player stands."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

from playtroupe.model.styled import styled_rows
from playtroupe.perception.lines import Line

Point = tuple[int, int]
Tiles = list[tuple[str, ...]]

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


@lru_cache(maxsize=4096)
def _row_tiles(picture: str, styled_row: str) -> tuple[str, ...]:
    colours = [style.foreground for text, style in styled_rows(styled_row)[0] for _ in text]
    return tuple(
        glyph if glyph == " " or x >= len(colours) or colours[x] is None else f"{glyph}{colours[x]}"
        for x, glyph in enumerate(picture)
    )


def tiles(lines: Sequence[Line], styled: str) -> Tiles:
    """A tile is a glyph and its colour, since a door and a wall may share the glyph."""
    rows = styled.split("\n")
    return [_row_tiles(line.picture, rows[y] if y < len(rows) else "") for y, line in enumerate(lines)]


def tile_at(grid: Tiles, point: Point) -> str:
    x, y = point
    return grid[y][x] if 0 <= y < len(grid) and 0 <= x < len(grid[y]) else " "


def tile_counts(grid: Tiles) -> Counter[str]:
    return Counter(chain.from_iterable(grid))


def rare_tiles(counts: Counter[str]) -> set[str]:
    return {tile for tile, count in counts.items() if count <= _RARE and tile != " "}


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
