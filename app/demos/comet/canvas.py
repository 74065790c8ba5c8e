"""Coloured text that is clipped to the terminal."""

import curses
from contextlib import suppress

PLAIN, RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN = range(7)


class Canvas:
    def __init__(self, window: curses.window) -> None:
        self.window = window
        # Some terminals have no colours, or cannot hide the cursor.
        with suppress(curses.error):
            curses.curs_set(0)
        self.coloured = curses.has_colors()
        if self.coloured:
            background = curses.COLOR_BLACK
            with suppress(curses.error):
                curses.use_default_colors()
                background = -1
            for colour in range(RED, CYAN + 1):
                curses.init_pair(colour, colour, background)

    def put(self, x: int, y: int, text: str, colour: int = PLAIN, style: int = 0) -> None:
        height, width = self.window.getmaxyx()
        if 0 <= x < width and 0 <= y < height:
            pair = curses.color_pair(colour) if self.coloured else 0
            # curses reports an error after it fills the bottom right cell.
            with suppress(curses.error):
                self.window.addnstr(y, x, text, width - x, pair | style)
