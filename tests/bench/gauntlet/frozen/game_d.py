"""A sandwich bar in raw ANSI, with a sideways reverse-video menu and shifts."""

import os
import sys
import termios
import tty
from contextlib import suppress

FIXED = "--fixed" in sys.argv
COUNTER = ["Bread", "Cheese", "Ham", "Pickle", "Bin", "Serve"]
CLOSING = ["Next shift", "Count tips", "Start over", "Go home"]
SHIFTS = [
    [["Bread", "Cheese"], ["Bread", "Ham", "Pickle"]],
    [["Bread", "Cheese", "Ham"], ["Bread", "Pickle", "Bread"]],
]


class Game:
    def __init__(self):
        self.tips = []
        self.begin(0)

    def begin(self, shift):
        self.shift = shift
        self.orders = list(SHIFTS[shift])
        self.plate = []
        self.complaints = 0
        self.cursor = 0
        self.remark = "Stack the plate to match the ticket, then serve."

    def buttons(self):
        return COUNTER if self.orders else CLOSING

    def serve(self):
        if self.plate == self.orders[0]:
            self.tips.append(len(self.orders.pop(0)))
            self.remark = "The customer beams and leaves a tip."
            if not self.orders:
                self.cursor = 0
                last = self.shift + 1 == len(SHIFTS)
                self.remark = "You are Employee of the Month!" if last else "The shift is over."
        else:
            self.complaints += 1
            self.remark = "Wrong order! The customer sends it back."
            if self.complaints == 3:
                self.tips = []
                self.begin(0)
                self.remark = "Fatal mistake: you are fired. You find work at another counter."
        self.plate = []

    def after_hours(self, button):
        if button == "Go home":
            sys.exit(1)
        elif button == "Count tips":
            self.remark = f"The jar holds {sum(self.tips)} coins."
        elif button == "Start over":
            self.tips = [] if FIXED else None
            self.begin(0)
        elif FIXED and self.shift + 1 == len(SHIFTS):
            self.remark = "The rota is empty. Enjoy the weekend."
        else:
            self.begin(self.shift + 1)

    def press(self, key):
        buttons = self.buttons()
        button = buttons[self.cursor]
        if key != "use":
            self.cursor = (self.cursor + (1 if key == "right" else -1)) % len(buttons)
        elif not self.orders:
            self.after_hours(button)
        elif button == "Serve":
            self.serve()
        elif button == "Bin":
            self.plate = []
        elif len(self.plate) < 4:
            self.plate.append(button)
        else:
            self.remark = "The plate is full. Bin it and try again."

    def draw(self):
        bar = [
            f"\x1b[7m {b} \x1b[27m" if n == self.cursor else f" {b} " for n, b in enumerate(self.buttons())
        ]
        rows = [
            f"\x1b[1;33mTHE CRUST STOP\x1b[m  shift {self.shift + 1}  complaints {self.complaints}/3",
            f"Ticket: {' + '.join(self.orders[0]) if self.orders else '(closed)'}",
            f"Plate:  {' + '.join(self.plate)}",
            " ".join(bar),
            self.remark,
            "Left/Right: slide along   Space: use   Ctrl-C: leave",
        ]
        placed = "".join(f"\x1b[{2 * n + 2};3H{row}" for n, row in enumerate(rows))
        print(f"\x1b[2J{placed}", end="", flush=True)


def main():
    endings = {
        b"\x1b[C": "right",
        b"\x1bOC": "right",
        b"\x1b[D": "left",
        b"\x1bOD": "left",
        b" ": "use",
    }
    game = Game()
    game.draw()
    typed = b""
    while byte := os.read(0, 1):
        typed = typed[-2:] + byte
        if key := endings.get(typed) or endings.get(byte):
            game.press(key)
            game.draw()


if __name__ == "__main__":
    settings = termios.tcgetattr(0)
    try:
        tty.setcbreak(0)
        with suppress(KeyboardInterrupt):
            main()
    finally:
        termios.tcsetattr(0, termios.TCSADRAIN, settings)
        print()
