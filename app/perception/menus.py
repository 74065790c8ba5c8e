"""Menus that are worked with a cursor: their items, and which one is highlighted."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from playtroupe.model.styled import styled_rows
from playtroupe.perception.lines import Line

_LONGEST_MENU = 20


class Menu(NamedTuple):
    items: tuple[str, ...]
    selected: int


def _text_column(line: Line) -> int:
    """Of its words, whatever picture lies beside them."""
    start = max(0, line.text.find(line.prose.partition("  ")[0]))
    return next((x for x, character in enumerate(line.text[start:], start) if character.isalnum()), -1)


def _centre(line: Line) -> int:
    return _text_column(line) + len(line.text.rstrip(" |│║<]"))


def _around(lines: Sequence[Line], row: int) -> Menu | None:
    """The rows next to this one that line up with it, on the left or in the middle."""
    column, centre = _text_column(lines[row]), _centre(lines[row])

    def aligned(y: int) -> bool:
        if not (0 <= y < len(lines) and lines[y].prose):
            return False
        return _text_column(lines[y]) == column or (column > 8 and abs(_centre(lines[y]) - centre) <= 2)

    for gap in (1, 2):
        first = last = row
        while aligned(first - gap) and (gap == 1 or not lines[first - 1].prose):
            first -= gap
        while aligned(last + gap) and (gap == 1 or not lines[last + 1].prose):
            last += gap
        # One letter over and over is a snake or a wall.
        worded = all(len({*filter(str.isalpha, line.prose)}) > 1 for line in lines[first : last + 1 : gap])
        if first < last and last - first < _LONGEST_MENU * gap and worded:
            return Menu(tuple(line.template for line in lines[first : last + 1 : gap]), (row - first) // gap)
    return None


@lru_cache(maxsize=4096)
def _backgrounds(styled_row: str) -> frozenset[object]:
    """What the row's words are set on."""
    runs = (style for text, style in styled_rows(styled_row)[0] if sum(map(str.isalpha, text)) > 1)
    return frozenset("reverse" if "reverse" in style.attributes else style.background for style in runs)


def _highlighted(lines: Sequence[Line], styled: str) -> list[int]:
    """Lone rows with words on a background that few others have."""
    rows = {y: _backgrounds(row) for y, row in enumerate(styled.split("\n")[: len(lines)]) if lines[y].prose}
    uses = Counter(background for backgrounds in rows.values() for background in backgrounds)
    usual = max(
        uses,
        key=lambda background: (uses[background], background != "reverse", str(background)),
        default=None,
    )
    lit = [y for y, backgrounds in rows.items() if backgrounds - {usual, None}]
    return [y for y in lit if y - 1 not in lit and y + 1 not in lit]


def read_menu(lines: Sequence[Line], styled: str) -> Menu | None:
    rows = [y for y, line in enumerate(lines) if line.marked]
    if len(rows) != 1 and ("[7m" in styled or "48;" in styled or ";7" in styled):
        rows = _highlighted(lines, styled)
    return next(filter(None, (_around(lines, row) for row in rows)), None) if len(rows) <= 3 else None
