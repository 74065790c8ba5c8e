"""Quick drawing for widgets that are made of lines.

Textual works out a widget's styles and borders afresh for each line of each repaint, which at 200x60 is most of
the time between a key and its effect. Here that is done once a repaint, and a line that is the same is reused.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual.cache import LRUCache
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from playtroupe.tui.theme import rich_style
from playtroupe.tui.words import Line, Span, flat

_SIDES = {"round": "│", "heavy": "┃"}
# Each holds the line that it was made from, so that the id in its key cannot be used again.
_framed: LRUCache[tuple[object, ...], tuple[Strip, Strip]] = LRUCache(2048)
_edges: LRUCache[tuple[object, ...], Strip] = LRUCache(256)


class Canvas(NamedTuple):
    width: int
    base: Style
    theme: str
    left: int
    top: int

    @classmethod
    def of(cls, widget: Widget) -> "Canvas":
        return cls(
            widget.scrollable_content_region.width, widget.rich_style, widget.app.theme, *widget.scroll_offset
        )

    def strip(self, line: Line, ground: str = "") -> Strip:
        """Exactly as wide as the canvas."""
        return _strip(tuple(line), self.width, self.base, ground, self.theme)


@lru_cache(maxsize=2048)
def _strip(line: tuple[Span, ...], width: int, base: Style, ground: str, theme: str) -> Strip:
    base += rich_style(theme, ground)
    drawn = Strip([Segment(flat(text), base + rich_style(theme, tone)) for text, tone in line if text])
    if drawn.cell_length > width > 0:
        return Strip([*drawn.crop(0, width - 1), Segment("…", base)], width)
    return drawn.adjust_cell_length(width, base)


def paint(
    widget: Widget, crop: Region, draw: Callable[[int, Canvas], Strip], edges: Callable[[Region], list[Strip]]
) -> list[Strip]:
    """For `render_lines`. The top and bottom borders, with their titles, are left to `edges`."""
    canvas, styles, (width, height) = Canvas.of(widget), widget.styles, widget.region.size
    gutter, (kind, colour), filters = styles.gutter, styles.border_left, widget.get_line_filters()
    side = [Segment(_SIDES[kind], canvas.base + Style(color=colour.rich_color))] if kind in _SIDES else []
    start = [*side, Segment(" " * styles.padding.left, canvas.base)] if styles.padding.left else side
    frame, background, lines = (width, canvas.base, *start, *filters), widget.background_colors[1], []
    for y in crop.line_range:
        if not gutter.top <= y < height - gutter.bottom:
            titles = (widget.border_title, widget.border_subtitle, styles.border_top, styles.border_bottom)
            if (edge := _edges.get(place := (y == 0, frame, titles))) is None:
                _edges[place] = edge = edges(Region(0, y, width, 1))[0]
            lines.append(edge.crop(*crop.column_span))
            continue
        inner = draw(y - gutter.top, canvas)
        if (known := _framed.get(key := (id(inner), frame))) is None:
            line = Strip(
                [*Strip([*start, *inner]).adjust_cell_length(max(0, width - len(side)), canvas.base), *side]
            )
            for each in filters:
                line = line.apply_filter(each, background)
            _framed[key] = known = (inner, line)
        lines.append(known[1].crop(*crop.column_span))
    return lines
