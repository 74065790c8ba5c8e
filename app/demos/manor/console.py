"""Wrapped, coloured output."""

import os
import textwrap

TITLE, THINGS, EXITS, PRAISE = "1;33", "32", "36", "1;35"


def say(text: str, colour: str = "") -> None:
    for line in textwrap.wrap(text, _width()) or [""]:
        print(f"\x1b[{colour}m{line}\x1b[0m" if colour else line)


def _width() -> int:
    try:
        columns = os.get_terminal_size().columns or 80
    except OSError:
        columns = 80
    return max(20, min(columns - 2, 78))
