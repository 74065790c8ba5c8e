"""A crate-pushing puzzle in raw ANSI, with conveyor belts."""

import os
import sys
import termios
import tty
from contextlib import suppress

FIXED = "--fixed" in sys.argv
LEVELS = [
    ["########", "#@     #", "# ## o #", "#x     #", "########"],
    ["########", "#@ o x #", "#  o   #", "#  x   #", "########" if FIXED else "##### ##"],
    ["#########", "#@>>    #", "# ### o #", "# >>v  x#" if FIXED else "# >><  x#", "#       #", "#########"],
]
STEPS = {"w": (0, -1), "a": (-1, 0), "s": (0, 1), "d": (1, 0)}
BELTS = {"^": (0, -1), "<": (-1, 0), "v": (0, 1), ">": (1, 0)}


def ahead(point, step):
    return point[0] + step[0], point[1] + step[1]


class Game:
    def __init__(self):
        self.load(0)

    def load(self, level):
        self.level = level
        self.player = (1, 1)
        self.crates = self.find("o")
        self.note = "Push every crate (o) onto a mark (x). Belts (> < v) carry you."

    def find(self, glyph):
        return {(x, y) for y, row in enumerate(LEVELS[self.level]) for x, c in enumerate(row) if c == glyph}

    def tile(self, point):
        return LEVELS[self.level][point[1]][point[0]]

    def move(self, step):
        target = ahead(self.player, step)
        if self.tile(target) == "#":
            return
        if target in self.crates:
            beyond = ahead(target, step)
            if self.tile(beyond) not in " x@" or beyond in self.crates:
                self.note = "Invalid move: the crate is stuck."
                return
            self.crates = self.crates - {target} | {beyond}
        self.player = target
        while self.tile(self.player) in BELTS:
            target = ahead(self.player, BELTS[self.tile(self.player)])
            if target in self.crates:
                break
            self.player = target

    def press(self, key):
        solved = self.crates == self.find("x")
        if key == "r":
            self.load(0 if solved else self.level)
        elif key in STEPS and not solved:
            self.move(STEPS[key])
            if self.crates != self.find("x"):
                return
            if self.level + 1 < len(LEVELS):
                self.load(self.level + 1)
            else:
                self.note = "All crates shipped. Take the day off!"

    def draw(self):
        print(f"\x1b[2J\x1b[HCRATES - bay {self.level + 1} of {len(LEVELS)}\n")
        for y, row in enumerate(LEVELS[self.level]):
            cells = list(row.replace("@", " ").replace("o", " "))
            for x in range(len(cells)):
                if (x, y) == self.player:
                    cells[x] = "\x1b[1;32m@\x1b[0m"
                elif (x, y) in self.crates:
                    cells[x] = f"\x1b[33m{'O' if cells[x] == 'x' else 'o'}\x1b[0m"
            print("  " + "".join(cells))
        print(f"\n{self.note}\nwasd = walk, r = restart bay, q = quit", flush=True)


def main():
    game = Game()
    while True:
        game.draw()
        key = os.read(0, 1).decode("latin-1")
        if key in ("", "q"):
            return
        game.press(key)


if __name__ == "__main__":
    settings = termios.tcgetattr(0)
    try:
        tty.setcbreak(0)
        with suppress(KeyboardInterrupt):
            main()
    finally:
        termios.tcsetattr(0, termios.TCSADRAIN, settings)
