"""A real-time fishing game in raw ANSI, with a short window to strike."""

import os
import random
import select
import sys
import termios
import time
import tty
from contextlib import suppress

FIXED = "--fixed" in sys.argv
BITE_SECONDS = 0.8
CREEL_SIZE, LURE_PRICE, BOAT_PRICE = 3, 15, 60
PULLS = {"perch": 3, "roach": 3} | ({"pike": 5} if FIXED else {})
VALUES = {"perch": 5, "roach": 5, "pike": 20}


class Game:
    def __init__(self):
        self.creel = [None] * CREEL_SIZE
        self.caught = 0
        self.coins = 0
        self.lure = False
        self.rest("A calm morning. Press C to cast.")

    def rest(self, message):
        self.phase, self.message, self.deadline = "bank", message, None

    def tick(self, now):
        if self.deadline is None or now < self.deadline:
            return
        if self.phase == "waiting":
            self.phase, self.message = "bite", "\x1b[1;31m*** BITE! Press SPACE! ***\x1b[0m"
            self.deadline = now + BITE_SECONDS
        else:
            self.rest("Too slow. The strike failed.")

    def land(self):
        if FIXED and self.caught == CREEL_SIZE:
            self.rest("The creel is full, so you let it go.")
            return
        self.creel[self.caught] = self.fish
        self.caught += 1
        self.rest(f"You land a {self.fish}!")

    def press_on_bank(self, key, now):
        if key == "c":
            self.phase, self.message = "waiting", "The float bobs. Wait for a bite..."
            self.deadline = now + random.uniform(1, 2.5)
        elif key == "s":
            self.coins += sum(VALUES[fish] for fish in self.creel if fish)
            self.creel, self.caught = [None] * CREEL_SIZE, 0
            self.message = "You can afford the boat at last!" if self.coins >= BOAT_PRICE else "Creel sold."
        elif key == "b" and self.lure:
            self.message = "You own the lure already."
        elif key == "b" and self.coins < LURE_PRICE:
            self.message = "Error: not enough coins."
        elif key == "b":
            self.coins -= LURE_PRICE
            self.lure = True
            self.message = "You tie on the silver lure. Big fish love it."

    def press(self, key, now):
        if self.phase == "bank":
            self.press_on_bank(key, now)
        elif self.phase == "bite" and key == " ":
            self.fish = "pike" if self.lure else random.choice(["perch", "roach"])
            self.line_out = PULLS[self.fish]
            self.phase, self.deadline = "reeling", None
            self.message = f"Hooked! Press R to reel. {self.line_out} m to go."
        elif self.phase == "reeling" and key == "r":
            self.line_out -= 1
            self.message = f"Press R to reel. {self.line_out} m to go."
            if not self.line_out:
                self.land()
        elif self.phase != "reeling":
            self.rest("You twitch the rod and scare the fish off.")

    def picture(self, now):
        ripples = ("~~-~~~^~" * 6)[int(now * 4) % 8 :][:18]
        bobber = {"bank": "~", "waiting": "o", "bite": "!", "reeling": "%"}[self.phase]
        return [
            f"\x1b[1mQUIET WATERS\x1b[0m   Save {BOAT_PRICE} coins for a boat.",
            "",
            f"\x1b[36m{ripples}\x1b[33m{bobber}\x1b[36m{ripples}\x1b[0m",
            "",
            self.message,
            "",
            f"Coins: {self.coins}   Creel: {' '.join(f'[{fish or chr(32)}]' for fish in self.creel)}",
            f"[C]ast  [SPACE] strike  [R]eel  [S]ell  [B]uy lure ({LURE_PRICE})  [Q]uit",
        ]


def main():
    game = Game()
    shown = None
    while True:
        game.tick(time.monotonic())
        rows = game.picture(time.monotonic())
        if rows != shown:
            print("\x1b[H" + "\x1b[K\n".join(rows) + "\x1b[J", end="", flush=True)
            shown = rows
        if select.select([0], [], [], 0.05)[0]:
            key = os.read(0, 1).decode("latin-1").lower()
            if key in ("", "q"):
                return
            game.press(key, time.monotonic())


if __name__ == "__main__":
    settings = termios.tcgetattr(0)
    try:
        tty.setcbreak(0)
        with suppress(KeyboardInterrupt):
            main()
    finally:
        termios.tcsetattr(0, termios.TCSADRAIN, settings)
        print()
