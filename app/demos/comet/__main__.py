"""Keeps the frame rate and turns keys into moves."""

import curses
import time
from contextlib import suppress
from random import Random

from . import view
from .canvas import Canvas
from .sky import Sky

FRAME_SECONDS = 1 / 15
QUIT = ord("q")
STEERING = {curses.KEY_LEFT: -1, ord("a"): -1, curses.KEY_RIGHT: 1, ord("d"): 1}


def fly(canvas: Canvas, sky: Sky) -> None:
    """Return when the round is over or the player quits."""
    paused = False
    next_frame = time.monotonic()
    while not sky.over:
        now = time.monotonic()
        if now >= next_frame:
            next_frame = now + FRAME_SECONDS
            if not paused:
                sky.advance()
            view.draw_sky(canvas, sky)
            if paused:
                view.draw_pause(canvas)
        canvas.window.timeout(int((next_frame - now) * 1000) + 1)
        key = canvas.window.getch()
        if key == QUIT:
            return
        if key == ord("p"):
            paused = not paused
        elif key in STEERING and not paused:
            sky.steer(STEERING[key])
        elif key == ord(" ") and not paused:
            sky.fire()


def play(window: curses.window) -> None:
    curses.set_escdelay(25)
    canvas = Canvas(window)
    rng = Random()
    finished: Sky | None = None
    while True:
        if finished:
            view.draw_result(canvas, finished)
        else:
            view.draw_title(canvas)
        window.timeout(-1)
        key = window.getch()
        if key == QUIT:
            return
        if key == ord("r" if finished else " "):
            finished = Sky(rng)
            fly(canvas, finished)
            if not finished.over:
                return


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        curses.wrapper(play)
