"""The size of a screen."""

import re
from typing import NamedTuple

SMALLEST, LARGEST = 2, 1000


class Size(NamedTuple):
    cols: int
    rows: int

    def __str__(self) -> str:
        return f"{self.cols}x{self.rows}"

    @classmethod
    def parse(cls, text: object) -> "Size":
        match = re.fullmatch(r"\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*", str(text))
        if not match:
            raise ValueError(f"{text!r} is not a size; write COLSxROWS, such as 80x24")
        size = cls(int(match[1]), int(match[2]))
        if min(size) < SMALLEST or max(size) > LARGEST:
            raise ValueError(f"{size} is out of range; columns and rows go from {SMALLEST} to {LARGEST}")
        return size


STANDARD_SIZE = Size(80, 24)
WINDOW_SIZE = Size(128, 40)
"""For graphical games, whose cells are 10 by 20 pixels."""
