"""A curses grid with keys and doors."""

import curses
import sys
from contextlib import suppress

FIXED = "--fixed" in sys.argv
FLOORS = [
    [
        "###############",
        "#@..#....#...?#",
        "#...R..^.#....#",
        "#.#.#....B..>.#",
        "#?.r#.b..#....#",
        "###############",
    ],
    [
        "###############",
        "#@...^.#..$..$#",
        "#.##...G......#",
        "#..g#..########",
        "#.^.#r.R.....*#",
        "###############",
    ],
]
SIGNS = {(0, 1, 4): 0, (0, 13, 1): 1 if FIXED else 2}
SIGN_TEXTS = ["A key opens the door with the same letter.", "The idol is one floor down."]
KEY_NAMES = {"r": "red", "b": "blue", "g": "green"}
DOOR_SOUNDS = {"R": "creaks", "B": "slides"} | ({"G": "grinds"} if FIXED else {})
MOVES = {
    curses.KEY_UP: (0, -1),
    curses.KEY_DOWN: (0, 1),
    curses.KEY_LEFT: (-1, 0),
    curses.KEY_RIGHT: (1, 0),
}
LEGEND = "r b g keys   R B G doors   ? sign   ^ spikes   > stairs   $ gem   * idol"


class Game:
    def __init__(self):
        self.gems = 0
        self.keys = []
        self.over = False
        self.message = "Find the idol."
        self.enter(0)

    def enter(self, floor):
        self.floor = floor
        self.grid = [list(row.replace("@", ".")) for row in FLOORS[floor]]
        self.x = self.y = 1

    def move(self, dx, dy):
        x, y = self.x + dx, self.y + dy
        tile = self.grid[y][x]
        self.message = ""
        if tile == "#":
            return
        if tile in "RBG":
            colour = KEY_NAMES[tile.lower()]
            if colour not in self.keys:
                self.message = f"Locked. You need the {colour} key."
                return
            self.keys.remove(colour)
            self.message = f"The {colour} door {DOOR_SOUNDS[tile]} open."
        self.x, self.y = x, y
        if tile in KEY_NAMES:
            self.keys.append(KEY_NAMES[tile])
            self.message = f"You found the {KEY_NAMES[tile]} key."
        elif tile == "$":
            self.gems += 1
        elif tile == "?":
            self.message = SIGN_TEXTS[SIGNS[self.floor, x, y]]
        elif tile in "^*":
            self.over = True
            fate = "Spikes! You are dead." if tile == "^" else "The idol is yours!"
            self.message = f"{fate} Press n for a new game."
        if tile == ">":
            self.enter(self.floor + 1)
        elif tile not in "?^":
            self.grid[y][x] = "."


def draw(screen, game):
    rows = [f"THE VAULTS   floor {game.floor + 1}   gems {game.gems}   keys: {' '.join(game.keys)}", ""]
    for y, row in enumerate(game.grid):
        rows.append("    " + "".join("@" if (x, y) == (game.x, game.y) else c for x, c in enumerate(row)))
    screen.erase()
    for y, row in enumerate([*rows, "", game.message, "", LEGEND, "Arrow keys: move   Q: quit"]):
        with suppress(curses.error):
            screen.addstr(y, 0, row)


def main(screen):
    game = Game()
    while True:
        draw(screen, game)
        key = screen.getch()
        if key in (ord("q"), ord("Q")):
            return
        if game.over and key == ord("n"):
            game = Game()
        elif not game.over and key in MOVES:
            game.move(*MOVES[key])


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        curses.wrapper(main)
