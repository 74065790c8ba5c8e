"""A curses inn with a menu bar, drop-down menus, a day cycle and a saved ledger."""

import curses
import json
import sys
from contextlib import suppress
from pathlib import Path

FIXED = "--fixed" in sys.argv
LEDGER = Path("inn-ledger.json")
MENUS = {
    "Desk": ["Admit traveller", "Turn away", "Close for the night"],
    "Works": ["Add a room (20s)", "Build stable (30s)", "Buy gilt sign (90s)"],
    "Ledger": ["Takings", "Save", "Load", "Start afresh", "Exit"],
}
TRAVELLERS = [("pedlar", 6), ("pilgrim", 5), ("minstrel", 7), ("drover", 8), ("magistrate", 12)]


def new_inn():
    return {"night": 1, "purse": 8, "rooms": 2, "guests": [], "met": 0, "queue": 3, "stable": 0, "book": {}}


def caller(inn):
    return ("courier", 15) if inn["stable"] and inn["met"] % 2 else TRAVELLERS[inn["met"] % 5]


def desk(inn, row):
    if row == 2:
        rates = dict(TRAVELLERS) | ({"courier": 15} if FIXED else {})
        paid = sum(rates[guest] for guest in inn["guests"])
        inn["book"][str(inn["night"]) if FIXED else inn["night"]] = paid
        inn.update(night=inn["night"] + 1, purse=inn["purse"] + paid, guests=[], queue=3)
        return f"Morning. Your guests pay {paid}s and go on their way."
    if not inn["queue"]:
        return "The road is empty. Time to close for the night."
    if row == 0 and len(inn["guests"]) == inn["rooms"]:
        return "Every bed is taken."
    name = caller(inn)[0]
    inn.update(met=inn["met"] + 1, queue=inn["queue"] - 1)
    if row == 1:
        return f"The {name} trudges off."
    inn["guests"].append(name)
    return f"The {name} takes a candle upstairs."


def works(inn, row):
    key, most, price = [("rooms", 4, 20), ("stable", 1, 30), ("sign", 1, 90)][row]
    if inn.get(key, 0) == most:
        return "The carpenter says there is no call for another."
    if inn["purse"] < price:
        return f"You are {price - inn['purse']}s short."
    inn.update({"purse": inn["purse"] - price, key: inn.get(key, 0) + 1})
    return ["One more bed to let.", "Riders will stop here now.", "Yours is the finest inn in the shire!"][
        row
    ]


def ledger(inn, row):
    if row == 0:
        nights = sorted(inn["book"], key=int if FIXED else None)[-5:]
        return "Takings: " + (", ".join(f"night {n}: {inn['book'][n]}s" for n in nights) or "a blank page")
    if row == 4:
        sys.exit()
    try:
        if row == 1:
            LEDGER.write_text(json.dumps(inn))
            return "The ledger is locked in the strongbox."
        other = json.loads(LEDGER.read_text()) if row == 2 else new_inn()
    except (OSError, ValueError):
        return "The strongbox is empty." if row == 2 else "The strongbox will not open."
    inn.clear()
    inn.update(other)
    return f"You open the ledger at night {inn['night']}."


def draw(screen, inn, column, row, news):
    def put(y, x, text, style=curses.A_NORMAL):
        with suppress(curses.error):
            screen.addstr(y, x, text, style)

    screen.erase()
    for index, (title, items) in enumerate(MENUS.items()):
        put(0, 1 + index * 12, f" {title} ", curses.A_REVERSE if index == column else curses.A_NORMAL)
        for line, item in enumerate(items if index == column else []):
            put(1 + line, 1 + index * 12, f"| ({'*' if line == row else ' '}) {item:20}|")
    put(7, 1, f"THE DROWSY BADGER    Night {inn['night']}    Purse {inn['purse']}s", curses.A_BOLD)
    beds = inn["guests"] + ["vacant"] * (inn["rooms"] - len(inn["guests"]))
    put(9, 1, " ".join(f"/{bed:^12}\\" for bed in beds) + ("  and a stable" if inn["stable"] else ""))
    name, rate = caller(inn)
    put(11, 1, f"At the door: a {name}, offering {rate}s." if inn["queue"] else "Nobody is at the door.")
    put(13, 1, news)
    put(15, 1, "Left/Right: menu   Up/Down: item   Enter: do it", curses.A_DIM)
    screen.refresh()


def main(screen):
    with suppress(curses.error):
        curses.curs_set(0)
    inn, column, row = new_inn(), 0, 0
    news = "Let your beds, and put enough by for a gilt sign."
    while True:
        draw(screen, inn, column, row, news)
        key = screen.getch()
        if key in (-1, 4):
            return
        if key in (curses.KEY_LEFT, curses.KEY_RIGHT):
            column, row = (column + (1 if key == curses.KEY_RIGHT else -1)) % 3, 0
        elif key in (curses.KEY_UP, curses.KEY_DOWN):
            row = (row + (1 if key == curses.KEY_DOWN else -1)) % len(list(MENUS.values())[column])
        elif key in (10, 13, curses.KEY_ENTER):
            news = (desk, works, ledger)[column](inn, row)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        curses.wrapper(main)
