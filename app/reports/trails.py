"""A map of where the player went and died, as a picture."""

import io
import math
from collections.abc import Sequence

from playtroupe.model.results.explored import Spot

_WIDTH, _HEIGHT, _LARGEST_SQUARE = 880, 480, 28
_GROUND, _SELDOM, _OFTEN, _DEATH = (20, 23, 28), (40, 70, 120), (150, 215, 255), (255, 90, 80)
# A fall out of the world would shrink the rest to a dot.
_OUTLYING = 0.002
LEGEND = "The lighter a square, the more often the player was there. Red marks where it died or was put back."


def _extent(values: list[int]) -> range:
    values, spare = sorted(values), int(len(values) * _OUTLYING)
    return range(values[spare] - 1, values[-1 - spare] + 2)


def trail_picture(visits: Sequence[Spot], deaths: Sequence[Spot]) -> bytes:
    from PIL import Image, ImageDraw

    across, down = (_extent([spot[axis] for spot in visits]) for axis in (0, 1))
    side = min(_LARGEST_SQUARE, _WIDTH / (across.stop - across.start), _HEIGHT / (down.stop - down.start))
    size = (math.ceil(side * (each.stop - each.start)) for each in (across, down))
    picture = Image.new("RGB", (next(size), next(size)), _GROUND)
    pen, most = ImageDraw.Draw(picture), math.log1p(max(count for *_, count in visits))

    def box(x: int, y: int, margin: float) -> tuple[float, float, float, float]:
        left, top, inner = (x - across.start) * side, (y - down.start) * side, max(1, side - 2 * margin)
        return left + margin, top + margin, left + margin + inner, top + margin + inner

    for x, y, count in visits:
        share = math.log1p(count) / most
        colour = tuple(round(low + (high - low) * share) for low, high in zip(_SELDOM, _OFTEN, strict=True))
        pen.rectangle(box(x, y, 0), colour)
    for x, y, count in deaths:
        pen.ellipse(box(x, y, side * 0.3 / math.sqrt(count)), _DEATH)
    picture.save(png := io.BytesIO(), "PNG")
    return png.getvalue()
