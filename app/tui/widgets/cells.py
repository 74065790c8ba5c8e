"""A game's rows of cells as strips, and what differs between two of them."""

from functools import lru_cache
from itertools import groupby, zip_longest

from rich.cells import cell_len
from rich.color import Color
from rich.segment import Segment
from rich.style import Style as RichStyle
from textual.strip import Strip

from playtroupe.model.styled import PLAIN, Colour, Run, Style
from playtroupe.tui.words import flat

Row = tuple[Run, ...]

# The game assumes a dark terminal, whatever our theme is.
BLANK = RichStyle(color="#d0d0d0", bgcolor="#000000")
CHANGED = RichStyle(color="#000000", bgcolor="#f0c674", underline=True, reverse=False, dim=False)
_FIRST_16 = (
    *("000000", "d54e53", "5fbf5f", "d7af3f", "5f87d7", "b777c7", "4fb8c0", "d0d0d0"),
    *("707070", "ff6f6f", "87e787", "ffe76f", "87afff", "e79fff", "7fe7ef", "ffffff"),
)


def _colour(colour: Colour) -> Color | None:
    if isinstance(colour, int):
        return Color.parse(f"#{_FIRST_16[colour]}") if colour < 16 else Color.from_ansi(colour)
    return Color.from_rgb(*colour) if colour else None


@lru_cache(maxsize=2048)
def _rich_style(style: Style) -> RichStyle:
    attributes = RichStyle.parse(" ".join(sorted(style.attributes - {"blink"})))
    return BLANK + attributes + RichStyle(color=_colour(style.foreground), bgcolor=_colour(style.background))


@lru_cache(maxsize=1024)
def row_strip(runs: Row) -> Strip:
    return Strip([Segment(flat(text), _rich_style(style)) for text, style in runs])


@lru_cache(maxsize=256)
def _cells(runs: Row) -> list[Run]:
    """One a column. A wide character is in both of its own, and a combining mark goes with its letter."""
    cells: list[Run] = []
    for text, style in runs:
        for character in flat(text):
            if not (width := cell_len(character)) and cells:
                cells[-1] = (cells[-1][0] + character, cells[-1][1])
            looks = style if character != " " or style.marks_blanks else PLAIN
            cells += [(character, looks)] * width
    return cells


def changed_spans(before: Row, after: Row) -> list[tuple[int, int]]:
    pairs = zip_longest(_cells(before), _cells(after), fillvalue=(" ", PLAIN))
    spans, x = [], 0
    for differs, group in groupby(old != new for old, new in pairs):
        end = x + len(list(group))
        spans += [(x, end)] if differs else []
        x = end
    return spans


def scrolled(before: list[Row], after: list[Row]) -> list[Row]:
    """`before`, moved up by as many rows as the screen has scrolled since."""

    def kept(by: int) -> int:
        same = (old for old, new in zip(before[by:], after, strict=False) if old == new)
        return sum(len(text) for row in same for text, _ in row)

    return before[max(range(len(before) or 1), key=kept) :]


def restyled(row: Strip, start: int, end: int, style: RichStyle) -> Strip:
    row = row.extend_cell_length(end, BLANK)
    marked = Strip(Segment.apply_style(row.crop(start, end), post_style=style))
    return Strip.join([row.crop(0, start), marked, row.crop(end)])


def with_cursor(row: Strip, runs: Row, x: int) -> Strip:
    character, style = next(iter(_cells(runs)[x : x + 1]), (" ", PLAIN))
    return restyled(
        row, x, x + max(1, cell_len(character)), RichStyle(reverse="reverse" not in style.attributes)
    )


def with_typing(row: Strip, x: int, typed: str, columns: int) -> Strip:
    shown = Segment(typed[-max(1, columns - x - 1) :], BLANK + RichStyle(bold=True))
    return Strip([*row.crop_extend(0, x, BLANK), shown, Segment(" ", BLANK + RichStyle(reverse=True))])
