"""The game's screen, cell for cell."""

from functools import lru_cache

from rich.color import Color
from rich.segment import Segment
from rich.style import Style as RichStyle
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from playtroupe.model.observation import Observation
from playtroupe.model.styled import Colour, Run, Style, styled_rows
from playtroupe.model.text import harmless

# The game assumes a dark terminal, whatever our theme is.
_BLANK = RichStyle(color="#d0d0d0", bgcolor="#000000")
_CURSOR = RichStyle(reverse=True)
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
    return _BLANK + attributes + RichStyle(color=_colour(style.foreground), bgcolor=_colour(style.background))


@lru_cache(maxsize=1024)
def _strip(runs: tuple[Run, ...]) -> Strip:
    return Strip([Segment(harmless(text), _rich_style(style)) for text, style in runs])


class Mirror(ScrollView, can_focus=True):
    """Follows the cursor when the game is larger than the pane, unless it has the focus."""

    def __init__(self, placeholder: str) -> None:
        super().__init__()
        self.border_title = "Game screen"
        self.seen: Observation | None = None
        self._rows: list[tuple[Run, ...]] = []
        self._cursor: tuple[int, int] | None = None
        self.say(placeholder)

    def say(self, text: str) -> None:
        self._rows, self._cursor = styled_rows(harmless(text)), None
        self.virtual_size = Size(0, len(self._rows))
        self.refresh()

    def show(self, seen: Observation) -> None:
        before, self.seen = self._rows, seen
        self._rows = styled_rows(seen.styled or seen.text)
        self._cursor = seen.cursor if seen.cursor_visible else None
        self.virtual_size = Size(*seen.size)
        if not self.has_focus:
            x, y = self._cursor or self._first_change(before)
            self.scroll_to_region(Region(max(0, x - 2), max(0, y - 3), 4, 7), animate=False, immediate=True)
        self.refresh()

    def _first_change(self, before: list[tuple[Run, ...]]) -> tuple[int, int]:
        changed = [y for y, row in enumerate(self._rows) if before[y : y + 1] != [row]]
        return 0, changed[len(changed) // 2] if changed else int(self.scroll_y) + 3

    def render_line(self, y: int) -> Strip:
        left, top = self.scroll_offset
        row = top + y
        strip = _strip(self._rows[row] if row < len(self._rows) else ())
        if self._cursor and self._cursor[1] == row:
            x = self._cursor[0]
            padded = strip.extend_cell_length(x + 2, _BLANK)
            under = padded.crop(x, x + 1)
            if (
                padded.crop(x, x + 2).text.strip()
                and not under.text.strip()
                and padded.crop(x + 1, x + 2).text == " "
            ):
                under = padded.crop(x, x + 2)  # A wide character.
            marked = Strip(Segment.apply_style(under, post_style=_CURSOR))
            strip = Strip.join([padded.crop(0, x), marked, padded.crop(x + under.cell_length)])
        return strip.crop_extend(left, left + self.size.width, _BLANK)
