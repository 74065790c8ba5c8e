"""How cluttered a picture is. A lower stack, or a freer board, has fewer edges."""

from functools import lru_cache
from itertools import pairwise, zip_longest

from playtroupe.model.styled import styled_rows


@lru_cache(maxsize=4096)
def _cells(styled_row: str) -> tuple[int, ...]:
    """A blank is 0."""
    cells: list[int] = []
    for text, style in styled_rows(styled_row)[0] if styled_row else ():
        ground = "reverse" if "reverse" in style.attributes else style.background
        cells += (
            0 if character == " " and ground is None else hash((character, ground)) for character in text
        )
    return tuple(cells)


@lru_cache(maxsize=8192)
def _edges(above: str, row: str) -> int:
    cells = _cells(row)
    across = sum(left != right for left, right in pairwise((0, *cells, 0)))
    return across + sum(upper != lower for upper, lower in zip_longest(_cells(above), cells, fillvalue=0))


def clutter(styled: str) -> int:
    """The number of neighbouring cells that differ."""
    return sum(_edges(above, row) for above, row in pairwise(("", *styled.split("\n"), "")))
