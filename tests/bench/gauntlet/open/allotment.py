"""A gardening game in raw ANSI, with nested menus marked by `>`."""

import ctypes
import os
import resource
import sys
import termios
import tty
from contextlib import suppress

FIXED = "--fixed" in sys.argv
DAYS_TO_RIPEN = {"radish": 1, "marrow": 2}
SEED_PRICE = 4
ENGRAVINGS = {"radish": b"Highly commended"} | ({"marrow": b"Best in show"} if FIXED else {})


class Game:
    def __init__(self):
        self.coins = 0
        self.seeds = {"radish"}
        self.basket = []
        self.crop = None
        self.growth = 0
        self.watered = False
        self.place, self.cursor = "Gate", 0
        self.note = "Grow a marrow for the show. Crops need water, then a night's sleep."

    def options(self):
        if self.place == "Gate":
            return ["Plot", "Village", "Sleep", "Quit"]
        if self.place == "Village":
            return ["Sell produce", "Buy marrow seeds", "Make chutney", "Enter the show", "Back"]
        if self.crop:
            return ["Water", "Harvest", "Back"]
        return [*(f"Sow {seed}" for seed in sorted(self.seeds)), "Back"]

    def sleep(self):
        if not self.crop:
            return "You dream of vegetables."
        if not self.watered:
            self.crop = None
            return "You forgot to water. Your crop is dead."
        self.watered = False
        self.growth += 1
        return f"The {self.crop} is {'ripe' if self.growth >= DAYS_TO_RIPEN[self.crop] else 'growing'}."

    def tend(self, choice):
        if choice.startswith("Sow"):
            self.crop, self.growth, self.watered, self.cursor = choice.split()[1], 0, False, 0
            return f"You sow a row of {self.crop}."
        if choice == "Water":
            self.watered = True
            return "The soil darkens."
        if self.growth < DAYS_TO_RIPEN[self.crop]:
            return "It is not ripe yet."
        self.basket.append(self.crop)
        self.crop, self.cursor = None, 0
        return "Into the basket it goes."

    def visit(self, choice):
        if choice == "Buy marrow seeds":
            if self.coins < SEED_PRICE:
                return f"Error: the seeds cost {SEED_PRICE} coins."
            self.coins -= SEED_PRICE
            self.seeds.add("marrow")
            return "You pocket a packet of marrow seeds."
        if not self.basket:
            return "Your basket is empty."
        produce = self.basket.pop()
        if choice == "Sell produce":
            self.coins += 5
            return f"The grocer pays 5 coins for the {produce}."
        if choice == "Make chutney":
            jars = DAYS_TO_RIPEN[produce]
            return "Jars of chutney made: " + (str(jars) if FIXED else jars)
        engraving = ENGRAVINGS.get(produce)
        border = "*" * ctypes.CDLL(None).strlen(engraving)
        return f"{border}\n{engraving.decode()}\n{border}"

    def press(self, key):
        options = self.options()
        if key in ("up", "down"):
            self.cursor = (self.cursor + (1 if key == "down" else -1)) % len(options)
            return
        choice = options[self.cursor]
        if choice == "Quit":
            sys.exit()
        elif choice in ("Plot", "Village", "Back"):
            self.place, self.cursor = "Gate" if choice == "Back" else choice, 0
        elif choice == "Sleep":
            self.note = self.sleep()
        else:
            self.note = self.tend(choice) if self.place == "Plot" else self.visit(choice)

    def draw(self):
        soil = f"{self.crop}, {self.growth} days, {'wet' if self.watered else 'dry'}" if self.crop else "bare"
        print(f"\x1b[H\x1b[J\x1b[32mAllotment: {self.place}\x1b[0m")
        print(f"Coins {self.coins} | Basket {len(self.basket)} | Soil: {soil}\n")
        for row, option in enumerate(self.options()):
            print(">" if row == self.cursor else " ", option)
        print(f"\n{self.note}\n\n(j/k or arrows, enter to pick)", flush=True)


def main():
    keys = {b"k": "up", b"j": "down", b"\n": "pick", b"\r": "pick"}
    arrows = {b"\x1b[A": "up", b"\x1bOA": "up", b"\x1b[B": "down", b"\x1bOB": "down"}
    game = Game()
    game.draw()
    recent = b""
    while byte := os.read(0, 1):
        recent = recent[-2:] + byte
        if key := arrows.get(recent) or keys.get(byte):
            game.press(key)
            game.draw()


if __name__ == "__main__":
    # The planted fault should leave no core files behind.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    settings = termios.tcgetattr(0)
    try:
        tty.setcbreak(0)
        with suppress(KeyboardInterrupt):
            main()
    finally:
        termios.tcsetattr(0, termios.TCSADRAIN, settings)
