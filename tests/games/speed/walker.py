"""A small curses game, for measuring speed."""

import curses
import random
from contextlib import suppress

STEPS = {curses.KEY_UP: (0, -1), curses.KEY_DOWN: (0, 1), curses.KEY_LEFT: (-1, 0), curses.KEY_RIGHT: (1, 0)}


def main(screen):
    x, y, gold, turns = 5, 5, 0, 0
    coins = {(random.randrange(30), random.randrange(10)) for _ in range(20)}
    while True:
        screen.erase()
        with suppress(curses.error):
            screen.addstr(0, 0, f"Gold: {gold}  Turns: {turns}   Arrows move")
            for row in range(10):
                screen.addstr(row + 2, 0, "".join("$" if (at, row) in coins else "." for at in range(30)))
            screen.addstr(y + 2, x, "@")
        dx, dy = STEPS.get(screen.getch(), (0, 0))
        x, y, turns = (x + dx) % 30, (y + dy) % 10, turns + 1
        gold += (x, y) in coins
        coins.discard((x, y))


curses.wrapper(main)
