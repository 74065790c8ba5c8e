"""A curses mining game: dig, haul ore home, and upgrade the drill."""

import curses
import sys
from contextlib import suppress

FIXED = "--fixed" in sys.argv
GROUND = [
    "  H         ",
    "::::::::::::",
    ":::::*::!:::",
    ":*::::*:::*:",
    "============",
    "::!::::F::::",
    ":::*::::::!:",
    "=========D==",
]
STEPS = {"h": (-1, 0), "j": (0, 1), "k": (0, -1), "l": (1, 0)}
ARROWS = {curses.KEY_LEFT: "h", curses.KEY_DOWN: "j", curses.KEY_UP: "k", curses.KEY_RIGHT: "l"}
HOME, TANK, DRILL_PRICE = (2, 0), 30, 20
WORTH = {"ore": 10, "fossil": 40 if FIXED else "40", "diamond": 500}
FINDS = {"*": "ore", "F": "fossil", "D": "diamond"}
GUIDE = [
    "M you   H home   * ore   F fossil   D diamond   = granite   ! gas",
    "hjkl/arrows dig | at home: t trade and refuel, u upgrade drill (20)",
    "n new claim | x exit",
]


class Game:
    def __init__(self):
        self.ground = [list(row) for row in GROUND]
        self.x, self.y = HOME
        self.fuel = TANK
        self.credits = 0
        self.hold = []
        self.upgraded = False
        self.over = False
        self.radio = "Bring the diamond home."

    def dig(self, dx, dy):
        x, y = self.x + dx, self.y + dy
        if not 0 <= x < len(GROUND[0]) or y < 0 or (FIXED and y == len(GROUND)):
            self.radio = "That is the edge of your claim."
            return
        tile = self.ground[y][x]
        if tile == "=" and not self.upgraded:
            self.radio = "Drill error: granite needs an upgrade."
            return
        self.x, self.y = x, y
        self.fuel -= 1
        self.radio = ""
        if tile in FINDS:
            self.hold.append(FINDS[tile])
            self.radio = f"Loaded: {FINDS[tile]}."
        if tile != "H":
            self.ground[y][x] = " "
        if tile == "!" or (self.fuel <= 0 and tile != "H"):
            self.over = True
            self.radio = "Gas explosion! You are dead." if tile == "!" else "Out of fuel. Game over."

    def trade(self):
        self.credits += sum(WORTH[find] for find in self.hold)
        self.over = "diamond" in self.hold
        self.radio = "The diamond makes your fortune." if self.over else "Hold sold, tank filled."
        self.hold, self.fuel = [], TANK

    def press(self, key):
        if self.over:
            return
        if key in STEPS:
            self.dig(*STEPS[key])
        elif key in ("t", "u") and (self.x, self.y) != HOME:
            self.radio = "Drive home (H) first."
        elif key == "t":
            self.trade()
        elif key == "u" and (self.upgraded or self.credits < DRILL_PRICE):
            self.radio = "You have the best drill." if self.upgraded else "Error: not enough credits."
        elif key == "u":
            self.credits -= DRILL_PRICE
            self.upgraded = True
            self.radio = "The new drill cuts granite."


def main(screen):
    game = Game()
    while True:
        ground = [row.copy() for row in game.ground]
        ground[game.y][game.x] = "M"
        rows = [f"|{''.join(row)}|" for row in ground]
        rows[0] += "   MOLE MINING CO."
        rows[2] += f"   Fuel    {game.fuel}"
        rows[3] += f"   Credits {game.credits}"
        rows[4] += f"   Hold    {' '.join(game.hold)}"
        screen.erase()
        for y, row in enumerate([*rows, "", game.radio, "", *GUIDE], 1):
            with suppress(curses.error):
                screen.addstr(y, 1, row)
        code = screen.getch()
        key = ARROWS.get(code) or chr(max(code, 0))
        if key == "x":
            return
        if key == "n":
            game = Game()
        else:
            game.press(key)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        curses.wrapper(main)
