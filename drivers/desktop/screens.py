"""Pictures from an agent, and which screen a game with no readable text is on."""

import zlib
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from PIL.Image import Image

_SAMPLES = (64, 48)
_NOTICEABLE = 24
# Of the picture. A menu's words are a small part of it, but so is a hero who walks about.
_CHANGE_WHEN_STILL, _CHANGE_IN_MOTION = 0.015, 0.4


def image_of(shot: dict[str, Any]) -> "Image | None":
    from PIL import Image

    size, pixels = tuple(shot["size"]), bytes.fromhex(shot["pixels"])
    return Image.frombytes("RGB", size, pixels, "raw", "BGR") if pixels else None


def _change(one: "Image", other: "Image") -> float:
    from PIL import ImageChops

    return sum(ImageChops.difference(one, other).histogram()[_NOTICEABLE:]) / (one.width * one.height)


class Screen(NamedTuple):
    number: int = 0
    """As in `Scene.screen`."""
    first: "Image | None" = None
    latest: "Image | None" = None
    age: int = 0
    """In looks."""

    def after(self, samples: str) -> "Screen":
        from PIL import Image

        if not samples:
            return self
        now = Image.frombytes("L", _SAMPLES, bytes.fromhex(samples))
        is_still = self.latest is not None and not _change(now, self.latest)
        if self.first and _change(now, self.first) < (_CHANGE_WHEN_STILL if is_still else _CHANGE_IN_MOTION):
            return self._replace(latest=now, age=self.age + 1)
        coarse = now.reduce(4 if is_still else 16).point(lambda level: level >> (5 if is_still else 6))
        return Screen(zlib.crc32(coarse.tobytes()) | 1, now, now)
