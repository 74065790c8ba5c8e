"""Puts a graphical game's text on a grid of cells, so that it is read as any other screen is."""

from collections.abc import Iterable
from typing import NamedTuple

from wcwidth import wcswidth

from playtroupe.model.errors import LaunchError
from playtroupe.model.size import Size
from playtroupe.model.text import harmless

CELL = Size(10, 20)
_SMALLEST, _LARGEST = Size(320, 240), Size(4000, 4000)
_PIXELS_WITHIN_A_PHRASE = 12


class Placed(NamedTuple):
    """One line of text, with its box in pixels."""

    text: str
    x: float
    y: float
    width: float
    height: float


def pixels_of(size: Size) -> Size:
    """The window that goes with a size in cells."""
    pixels = Size(max(_SMALLEST.cols, size.cols * CELL.cols), max(_SMALLEST.rows, size.rows * CELL.rows))
    if pixels.cols > _LARGEST.cols or pixels.rows > _LARGEST.rows:
        raise LaunchError(
            f"A size counts cells of {CELL} pixels, so {size} would be a window of {pixels}.",
            f"For {size} pixels, write {size.cols // CELL.cols}x{size.rows // CELL.rows}.",
        )
    return pixels


def lay_out(items: Iterable[Placed], size: Size, surface: Size) -> str:
    """Text that is apart on screen stays two spaces apart. Nothing is cut, so a row may be wider than `size`."""
    rows: dict[int, list[Placed]] = {}
    row, level = -1, float("-inf")
    for item in sorted(items, key=lambda item: item.y + item.height / 2):
        middle = item.y + item.height / 2
        if middle - level > min(item.height, CELL.rows) / 2:
            row, level = max(row + 1, int(middle * size.rows / surface.rows)), middle
        rows.setdefault(min(row, size.rows - 1), []).append(item)
    lines = [""] * (max(rows, default=-1) + 1)
    for index, placed in rows.items():
        line, right = "", float("-inf")
        for item in sorted(placed, key=lambda item: item.x):
            gap = item.x - right
            if not line or abs(gap) > _PIXELS_WITHIN_A_PHRASE:
                column = int(max(0, item.x) * size.cols / surface.cols)
                line += " " * max(2 * bool(line), column - max(0, wcswidth(line)))
            elif abs(gap) > 1 or item.text[:1].isspace():
                line += " "
            line += harmless(" ".join(item.text.split()))
            right = item.x + item.width - 2 * item.text[-1:].isspace()
        lines[index] = line.rstrip()
    return "\n".join(lines).rstrip("\n")


def new_rows(before: str, after: str) -> str:
    """For `Observation.printed`: what has come up since the last action."""
    known = set(before.split("\n"))
    return "\n".join(row for row in after.split("\n") if row not in known)
