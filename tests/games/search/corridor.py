"""A map with a key and a door, behind a cursor menu. With `freeze`, the far end ignores every key."""

import curses
import sys
from contextlib import suppress

MAP = ["############", "#k..#......#", "#.#.#.####.#", "#.#...D....#", "#.####.#.#*#", "############"]
STEPS = {curses.KEY_UP: (0, -1), curses.KEY_DOWN: (0, 1), curses.KEY_LEFT: (-1, 0), curses.KEY_RIGHT: (1, 0)}
ITEMS = ["Credits", "Options", "Begin", "Quit"]


def draw(screen, rows, lit=None):
    screen.erase()
    for y, row in enumerate(rows):
        with suppress(curses.error):
            screen.addstr(y, 2, row, curses.A_REVERSE if y == lit else curses.A_NORMAL)


def main(screen):
    curses.curs_set(0)
    chosen = 0
    while True:
        draw(screen, ITEMS, chosen)
        key = screen.getch()
        chosen = (chosen + STEPS.get(key, (0, 0))[1]) % len(ITEMS)
        if key == 10 and ITEMS[chosen] == "Quit":
            return
        if key == 10 and ITEMS[chosen] == "Begin":
            break
    grid, x, y, has_key = [list(row.replace("#......#", "########")) for row in MAP], 3, 3, False
    while grid[y][x] != "*":
        rows = [
            "".join("@" if (i, j) == (x, y) else c for i, c in enumerate(row)) for j, row in enumerate(grid)
        ]
        draw(screen, [*rows, "", "You hold the key." if has_key else "Find the key."])
        dx, dy = STEPS.get(screen.getch(), (0, 0))
        tile = grid[y + dy][x + dx]
        if tile != "#" and (tile != "D" or has_key):
            x, y, has_key = x + dx, y + dy, has_key or tile == "k"
            grid[y][x] = "*" if tile == "*" else "."
    draw(screen, ["The vault door closes behind you." if sys.argv[1:] else "You win! Thanks for playing."])
    while True:
        screen.getch()


curses.wrapper(main)
