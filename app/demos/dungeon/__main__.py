"""Turns keys into moves."""

import curses
from contextlib import suppress
from random import Random

from . import view
from .canvas import Canvas
from .game import Game

ESCAPE = 27
ENTER = (10, 13, curses.KEY_ENTER)
UP, DOWN = (curses.KEY_UP, ord("k")), (curses.KEY_DOWN, ord("j"))
LEFT, RIGHT = (curses.KEY_LEFT, ord("h")), (curses.KEY_RIGHT, ord("l"))
STEPS = {
    key: step
    for keys, step in ((UP, (0, -1)), (DOWN, (0, 1)), (LEFT, (-1, 0)), (RIGHT, (1, 0)))
    for key in keys
}


def browse_pack(canvas: Canvas, game: Game) -> None:
    cursor = 0
    while True:
        view.draw_map(canvas, game)
        view.draw_pack(canvas, game.pack, cursor)
        key = canvas.window.getch()
        if key in UP:
            cursor = max(cursor - 1, 0)
        elif key in DOWN:
            cursor = min(cursor + 1, len(game.pack))
        elif key in ENTER and game.pack:
            game.use(cursor)
            return
        elif key in (ESCAPE, ord("i"), ord("q"), *ENTER):
            return


def take_turn(canvas: Canvas, game: Game, key: int) -> None:
    game.messages.clear()
    if key in STEPS:
        game.move(*STEPS[key])
    elif key == ord(">"):
        game.descend()
    elif key == ord("."):
        game.end_turn()
    elif key == ord("i"):
        browse_pack(canvas, game)
    elif key == ord("?"):
        view.draw_help(canvas)
        canvas.window.getch()


def play(window: curses.window) -> None:
    curses.set_escdelay(25)
    canvas = Canvas(window)
    rng = Random()
    game = Game(rng)
    while True:
        view.draw_map(canvas, game)
        if game.over:
            view.draw_ending(canvas, game)
        key = window.getch()
        if key == ord("q"):
            return
        if game.over:
            if key == ord("r"):
                game = Game(rng)
        elif key != curses.KEY_RESIZE:
            take_turn(canvas, game, key)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        curses.wrapper(play)
