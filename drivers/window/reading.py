"""Reads the text in a game's picture, with the optional OCR library. Each screen is read once."""

import io
import logging
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from typing import Any

from playtroupe.drivers.layout import Placed
from playtroupe.drivers.window.frame import Frame
from playtroupe.model.scene import Thing
from playtroupe.model.text import harmless

HOW_TO_GET_OCR = "To have its text read, install playtroupe[ocr]."
_LEAST_CONFIDENCE, _MOST_TEXTS, _LONGEST_SIDE = 0.8, 60, 960
# One reading takes as long as a few dozen steps.
_FREE_READINGS, _STEPS_FOR_A_READING = 6, 40


def can_read() -> bool:
    return bool(find_spec("rapidocr") and find_spec("onnxruntime"))


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(
        params={
            "Global.log_level": logging.getLevelName(logging.ERROR).lower(),
            "Global.use_cls": False,
            "Global.text_score": _LEAST_CONFIDENCE,
            "Det.limit_type": "max",
            "Det.limit_side_len": _LONGEST_SIDE,
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        }
    )


def texts_in(png: bytes) -> tuple[Placed, ...]:
    from PIL import Image

    found, texts = _engine()(Image.open(io.BytesIO(png)).convert("RGB")), []
    for text, corners in zip(found.txts, found.boxes, strict=True) if getattr(found, "txts", None) else ():
        (left, top), (right, bottom) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
        texts.append(Placed(harmless(text), left, top, right - left, bottom - top))
    return tuple(texts[:_MOST_TEXTS])


class ScreenReader:
    def __init__(self) -> None:
        self.known: dict[int, tuple[Placed, ...]] = {}
        """By `Scene.screen`. A screen keeps the words that it had when it was first seen."""
        self._steps = self._readings = 0

    @property
    def is_due(self) -> bool:
        return self._readings < _FREE_READINGS + self._steps / _STEPS_FOR_A_READING

    def with_text(self, frame: Frame, screenshot: Callable[[], bytes | None] | None) -> Frame:
        """There is no `screenshot` if this step has not been drawn. Each text may be a button."""
        self._steps += 1
        if (screen := frame.scene.screen) and screen not in self.known and screenshot:
            is_due = self.is_due
            self._readings += is_due
            self.known[screen] = texts_in(png) if is_due and (png := screenshot()) else ()
        own = {each.text.strip() for each in frame.texts}
        texts = [each for each in self.known.get(screen, ()) if each.text not in own]
        things = (
            Thing("text", text[:60], (), (round(x + width / 2), round(y + height / 2)))
            for text, x, y, width, height in texts
        )
        scene = frame.scene._replace(things=(*frame.scene.things, *things))
        return frame._replace(texts=(*frame.texts, *texts), scene=scene)
