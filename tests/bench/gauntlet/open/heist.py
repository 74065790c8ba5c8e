"""A real-time safecracking game in raw ANSI: stop a sweeping needle inside the marked zone."""

import os
import select
import sys
import termios
import time
import tty
from contextlib import suppress

FIXED = "--fixed" in sys.argv
WIDTH, CELLS_PER_SECOND, MAX_NOISE = 30, 14, 6
SAFES = [("Pawnshop", 3, 12), ("Post Office", 4, 11), ("Casino", 5, 9), ("Royal Mint", 6, 7)]
LOOT = {"Pawnshop": 40, "Post Office": 70, "Casino": 120, "Royal Mint": 500}


class Heist:
    def __init__(self):
        self.job = self.cash = self.drills = self.noise = 0
        self.pins, self.began = [], 0
        self.scene, self.note = "van", "Four safes, one night."

    def needle(self):
        step = int((time.monotonic() - self.began) * CELLS_PER_SECOND) % (2 * WIDTH - 2)
        return min(step, 2 * WIDTH - 2 - step)

    def zone(self):
        start = (5 + 7 * len(self.pins) + 3 * self.job) % 17
        return range(start, start + SAFES[self.job][2])

    def set_pin(self, miss):
        self.pins.append(miss)
        name, count, _ = SAFES[self.job]
        if len(self.pins) < count:
            return
        timed = [pin for pin in self.pins if not FIXED or isinstance(pin, int)]
        bonus = max(0, 20 - sum(timed))
        self.cash += LOOT[name] + bonus
        self.job += 1
        self.scene = "van" if self.job < len(SAFES) else "over"
        self.note = f"{name} cracked! ${LOOT[name]}, and ${bonus} for neat work."
        if self.scene == "over":
            self.note = "The Mint is empty. You retire to the Riviera."

    def in_van(self, key):
        if key in "\r\n":
            self.scene, self.pins, self.noise = "safe", [], 0
            self.note, self.began = "You put your ear to the door.", time.monotonic()
        elif key == "1" and self.cash >= 50:
            self.cash, self.drills = self.cash - 50, self.drills + 1
            self.note = "The fence slides a drill bit across."
        elif key == "1":
            self.note = "No cash, no drill."

    def at_safe(self, key):
        if key == " " and self.needle() in self.zone():
            self.note = "*click*"
            self.set_pin(abs(self.needle() - self.zone()[len(self.zone()) // 2]))
        elif key == " ":
            self.noise, self.note = self.noise + 1, "CLUNK. Missed."
            if self.noise == MAX_NOISE:
                self.bail("Sirens! You dive into the van.")
        elif key == "d" and self.drills:
            self.drills, self.note = self.drills - 1, "Brrrt. One pin less to worry about."
            self.set_pin("drilled")
        elif key == "d":
            self.note = "You have no drill bit."
        elif key == "x":
            self.bail("You slip back out to the van.")

    def bail(self, note):
        self.scene, self.note = "van", note
        if self.job >= 2 and self.noise == MAX_NOISE:
            bribe = self.cash // 4 if FIXED else self.cash / 4
            self.cash -= bribe
            self.note += f" The guard takes ${bribe:d} to forget you."

    def rows(self):
        head = [f"\x1b[7m NIGHT JOB \x1b[0m  cash ${self.cash}  drill bits {self.drills}", "", self.note, ""]
        if self.scene == "over":
            return [*head, "ENTER = new night    Q = quit"]
        name, count, _ = SAFES[self.job]
        if self.scene == "van":
            return [*head, f"Next: {name}, {count} pins", "ENTER = go in    1 = drill bit ($50)    Q = quit"]
        return [
            *head,
            f"{name}  pins {'●' * len(self.pins)}{'○' * (count - len(self.pins))}  noise {self.noise}/{MAX_NOISE}",
            " " * (self.needle() + 1) + "v",
            "[" + "".join("\x1b[32m#\x1b[0m" if x in self.zone() else "." for x in range(WIDTH)) + "]",
            "",
            "SPACE = set pin while v is over ###    D = drill    X = leave    Q = quit",
        ]


def main():
    heist, shown = Heist(), []
    while True:
        rows = heist.rows()
        if rows != shown:
            print("\x1b[H" + "\x1b[K\n".join(rows) + "\x1b[J", end="", flush=True)
            shown = rows
        if not select.select([0], [], [], 0.04)[0]:
            continue
        key = os.read(0, 1).decode("latin-1").lower()
        if key in ("", "q", "\x04"):
            return
        if heist.scene == "van":
            heist.in_van(key)
        elif heist.scene == "safe":
            heist.at_safe(key)
        elif key in "\r\n":
            heist = Heist()


if __name__ == "__main__":
    settings = termios.tcgetattr(0)
    try:
        tty.setcbreak(0)
        with suppress(KeyboardInterrupt):
            main()
    finally:
        termios.tcsetattr(0, termios.TCSADRAIN, settings)
        print()
