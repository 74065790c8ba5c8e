"""A curses tournament with reverse-video menus, a save slot and a second season."""

import curses
import json
import sys
from contextlib import suppress

FIXED = "--fixed" in sys.argv
RIVALS = [
    ("Pip the Page", ["charges", "hides behind a shield"]),
    ("Dame Orla", ["stumbles", "charges", "hides behind a shield"]),
    ("The Grey Knight", ["hides behind a shield", "charges", "stumbles", "charges"]),
]
COUNTERS = {"charges": "Parry", "hides behind a shield": "Feint", "stumbles": "Thrust"}
MENUS = {
    "title": ["New game", "Quit"],
    "camp": ["Next bout", "Ask the herald", "Save", "Load", "Back to title"],
    "bout": ["Thrust", "Parry", "Feint", "Yield"],
    "fallen": ["Back to title"],
    "champion": ["Back to title", "Defend your title"],
}
ADVICE = "Parry a charge, feint at a shield, thrust at a stumble."


class Game:
    def __init__(self):
        self.slot = None
        self.start_season()
        self.show("title", "A tournament in three bouts.")

    def start_season(self):
        self.rank = 0
        self.beaten = set()

    def show(self, menu, text):
        self.menu, self.text, self.cursor = menu, text, 0

    def announce(self, news):
        name, moves = RIVALS[self.rank]
        self.show("bout", f"{news} {name} {moves[self.exchange]}! (Health {self.health})")

    def fight(self, choice):
        name, moves = RIVALS[self.rank]
        if choice != COUNTERS[moves[self.exchange]]:
            self.health -= 1
            if self.health:
                self.announce("Ouch.")
            else:
                self.show("fallen", "You are dead. The crowd goes home.")
            return
        self.exchange += 1
        if self.exchange < len(moves):
            self.announce("A hit!")
            return
        self.beaten.add(name)
        self.rank += 1
        if self.rank == len(RIVALS):
            self.show("champion", "You are the champion of the realm!")
        else:
            self.show("camp", f"{name} yields. This would be a good time to save.")

    def load(self):
        if self.slot is None:
            self.text = "Load failed: no saved game."
            return
        saved = json.loads(self.slot)
        self.rank = saved["rank"]
        self.beaten = saved["beaten"] or set()
        if FIXED:
            self.beaten = set(self.beaten)
        self.show("camp", f"Loaded. Bouts won: {self.rank}.")

    def select(self, choice):
        if choice == "Quit":
            sys.exit(1)
        elif choice == "New game":
            self.start_season()
            self.show("camp", "You pitch your tent by the lists.")
        elif choice == "Defend your title":
            if FIXED:
                self.start_season()
            self.show("camp", "A year passes, and the banners go up again.")
        elif choice == "Next bout":
            self.exchange, self.health = 0, 2
            self.announce("Trumpets!")
        elif choice == "Ask the herald":
            self.text = ADVICE
        elif choice == "Save":
            self.slot = json.dumps({"rank": self.rank, "beaten": sorted(self.beaten)})
            self.text = "Saved."
        elif choice == "Load":
            self.load()
        elif choice == "Back to title":
            self.show("title", "A tournament in three bouts.")
        elif choice == "Yield":
            self.show("camp", "You limp back to your tent.")
        else:
            self.fight(choice)

    def press(self, key):
        options = MENUS[self.menu]
        if key in (curses.KEY_UP, curses.KEY_DOWN):
            self.cursor = (self.cursor + (1 if key == curses.KEY_DOWN else -1)) % len(options)
        elif key in (10, 13, curses.KEY_ENTER):
            self.select(options[self.cursor])


def main(screen):
    def write(y, x, text, style=curses.A_NORMAL):
        with suppress(curses.error):
            screen.addstr(y, x, text, style)

    with suppress(curses.error):
        curses.curs_set(0)
    game = Game()
    while True:
        screen.erase()
        write(1, 2, "S Q U I R E", curses.A_BOLD)
        write(3, 2, game.text)
        for row, option in enumerate(MENUS[game.menu]):
            write(5 + row, 4, f" {option:20}", curses.A_REVERSE if row == game.cursor else curses.A_NORMAL)
        write(12, 2, "Up/Down to choose, Return to confirm")
        game.press(screen.getch())


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        curses.wrapper(main)
