"""Text on its way to a widget. All of it passes through here, so none is ever markup or an escape code."""

import time
from collections.abc import Iterable, Sequence

from rich.cells import cell_len, set_cell_size
from textual.content import Content

from playtroupe.model.text import harmless
from playtroupe.tui.theme import css_style

Span = tuple[str, str]
"""Some text, and its tone."""
Line = Sequence[Span]

_SPARKS = "▁▂▃▄▅▆▇"
_BREAKS = str.maketrans("\n\t\u2028\u2029", "    ")


def flat(text: str) -> str:
    return harmless(text).translate(_BREAKS)


def content(*spans: Span) -> Content:
    return Content.assemble(*((harmless(text), css_style(tone)) for text, tone in spans))


def plain(text: str) -> Content:
    return Content(harmless(text))


def fit(text: str, width: int) -> str:
    """Exactly this wide."""
    text, width = flat(text), max(1, width)
    return set_cell_size(text, width) if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"


def length(line: Iterable[Span]) -> int:
    return sum(cell_len(text) for text, _ in line)


def spread(left: Line, right: Line, width: int) -> Line:
    """The right part gives way when there is no room for both."""
    gap = width - length(left) - length(right)
    return [*left, (" " * gap, ""), *right] if gap > 0 else left


def sparkline(values: Sequence[float], width: int) -> str:
    """A long series is summed into as many bars as fit."""
    step = -(-len(values) // width) or 1
    sums = [sum(values[start : start + step]) for start in range(0, len(values), step)]
    top = max(sums, default=0) or 1
    return "".join(_SPARKS[-int(-6 * value // top)] for value in sums)


def meter(fraction: float, width: int) -> Line:
    done = round(min(1, max(0, fraction)) * width)
    return [("━" * done, "key"), ("╌" * (width - done), "line")]


def terse(action: object) -> str:
    """Where room is short, a typed line's Enter becomes a sign."""
    text = str(action)
    return text.removesuffix(" Enter") + "⏎" * text.endswith(" Enter")


def when(moment: float) -> str:
    return time.strftime("%b %d %H:%M", time.localtime(moment))
