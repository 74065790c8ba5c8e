"""A graphical game in cells: its screenshot in half blocks, with its text laid over so that it can be read."""

import io
import re
from itertools import groupby

from rich.cells import cell_len

from playtroupe.model.observation import Observation
from playtroupe.model.styled import PLAIN, Run, Style
from playtroupe.tui.widgets.cells import Row
from playtroupe.tui.words import flat

Rgb = tuple[int, int, int]
_MOST_PIXELS = 4000 * 4000
_PHRASE = re.compile(r"\S+(?: \S+)*")
_NEW = Style((0, 0, 0), (240, 198, 116), frozenset({"underline"}))


def _pixels(png: bytes, columns: int, rows: int) -> list[list[Rgb]]:
    """Two to a cell, as large as fits. None at all if it is no picture."""
    from PIL import Image, ImageOps

    try:
        with Image.open(io.BytesIO(png), formats=["PNG"]) as image:
            if image.width * image.height > _MOST_PIXELS:
                return []
            scale = min(columns / image.width, 2 * rows / image.height)
            size = (max(1, int(image.width * scale)), max(2, 2 * round(image.height * scale / 2)))
            # With fewer shades, neighbouring cells share a style, and are much quicker to draw.
            data = ImageOps.posterize(image.convert("RGB").resize(size, Image.Resampling.BOX), 5).tobytes()
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return []
    pixels = list(zip(data[::3], data[1::3], data[2::3], strict=True))
    return [pixels[start : start + size[0]] for start in range(0, len(pixels), size[0])]


def _write(line: list[Run], x: int, phrase: str, ground: Rgb, new: bool) -> int:
    """Returns the column after it."""
    style = _NEW if new else Style((0, 0, 0) if sum(ground) > 400 else (255, 255, 255), ground)
    for character in phrase:
        width = cell_len(character)
        if width and x + width <= len(line):
            line[x : x + width] = [(character, style), *[("", style)] * (width - 1)]
        x += width
    return x


def picture_rows(seen: Observation, since: Observation | None, columns: int, rows: int) -> list[Row]:
    """Text that is new `since` is marked."""
    pixels = _pixels(seen.screenshot or b"", columns, rows)
    lines: list[list[Run]] = [
        [
            (" ", Style(None, top)) if top == low else ("▀", Style(top, low))
            for top, low in zip(*pair, strict=True)
        ]
        for pair in zip(pixels[::2], pixels[1::2], strict=True)
    ]
    known, y = set(_PHRASE.findall(since.text)) if since else None, -1
    for number, text in enumerate(seen.text.split("\n")):
        # Rows of text that would land on one another go one below the other.
        if not text.strip() or (y := max(y + 1, number * len(lines) // seen.size.rows)) >= len(lines):
            continue
        width, free = len(lines[y]), 0
        # Text is larger than it was in the picture, and may run past its edge.
        lines[y] += [(" ", PLAIN)] * (columns - width)
        for phrase in _PHRASE.finditer(flat(text)):
            middle = (phrase.start() + len(phrase[0]) / 2) * width / seen.size.cols
            x = max(free, min(int(middle - len(phrase[0]) / 2), width - len(phrase[0])))
            ground = pixels[2 * y][min(int(middle), width - 1)]
            free = _write(lines[y], x, phrase[0], ground, known is not None and phrase[0] not in known) + 1
        del lines[y][max(width, free - 1) :]
    return [
        tuple(
            ("".join(text for text, _ in cells), style)
            for style, cells in groupby(line, lambda cell: cell[1])
        )
        for line in lines
    ]
