"""Things that players do, each in a game that only gives way to that."""

import sys

import pytest

from tests.search.test_playing import play  # noqa: F401

TYPING = """
import curses
def play(window):
    text, typed = "A quick otter swam under the weir.", ""
    while typed != text:
        window.erase()
        window.addstr(0, 0, text)
        window.addstr(2, 0, typed)
        key = window.getch()
        if key in (curses.KEY_BACKSPACE, 127, 8):
            typed = typed[:-1]
        elif 32 <= key < 127 and len(typed) < 50:
            typed += chr(key)
curses.wrapper(play)
print("You made it")
"""
SETTINGS = """
import curses
def play(window):
    page, at, rain = "title", 0, False
    while True:
        items = ["Credits", "Options", "Play"] if page == "title" else ["Music  <loud>", "Rain  <toggle>", "Return"]
        window.erase()
        for row, item in enumerate(items):
            window.addstr(2 + row, 4, item, curses.A_REVERSE * (row == at))
        key = window.getch()
        at = (at + (key == curses.KEY_DOWN) - (key == curses.KEY_UP)) % 3
        rain ^= items[at].startswith("Rain") and key == curses.KEY_RIGHT
        if key == 10 and items[at] in ("Options", "Return"):
            page, at = "options" if page == "title" else "title", 0
        elif key == 10 and items[at] == "Play":
            return rain
print("You made it" if curses.wrapper(play) else "A dry day.")
"""
REVIVAL = """
rooms = ["gatehouse", "cloister", "chapel", "undercroft", "ossuary"]
at, torch, lit, bones = 0, False, False, False
def look():
    if at == 4 and not lit:
        return print("It is dark here.")
    print(f"You are in the {rooms[at]}. Ways lead {'north and ' * (at < 4)}south.")
    print("A torch hangs here." * (at == 0 and not torch) + "You made it" * (at == 4 and bones))
look()
while True:
    text = input("> ")
    if text in ("north", "south") and at == 4 and not lit:
        if input("You fall down a shaft. Do you want another chance? ") != "yes":
            break
        at, torch, bones = 0, False, True
        look()
    elif text == "look" or (text == "north" and at < 4) or (text == "south" and at):
        at += (text == "north") - (text == "south")
        look()
    elif text == "take torch" and at == 0 and not torch:
        torch = True
        print("Taken.")
    elif text == "light torch" and torch:
        lit = True
        print("The torch flares up.")
    else:
        print("I do not understand.")
"""
MARKET = """
towns = {"quay": {"tea": 8, "tin": 31, "fur": 50}, "ford": {"tea": 13, "tin": 22, "fur": 41}}
town, cash, hold = "quay", 60, {"tea": 0, "tin": 0, "fur": 0}
def trade(sign, good, count):
    global cash
    if count < 1 or cash < sign * count * towns[town][good] or hold[good] + sign * count < 0:
        return print("You cannot do that.")
    cash, hold[good] = cash - sign * count * towns[town][good], hold[good] + sign * count
"""
BY_MENUS = """
def choose(labels):
    print(*(f"{n}) {label}" for n, label in enumerate(labels, 1)), sep="\\n")
    answer = input("Which? ")
    return int(answer) - 1 if answer in list("1234")[: len(labels)] else None
while cash < 2000:
    print(f"Town: {town} | Cash: {cash}")
    if (what := choose(["Buy", "Sell", "Travel"])) == 2:
        town = "ford" if town == "quay" else "quay"
    elif what is not None and (good := choose([*(f"{g} at {p}" for g, p in towns[town].items()), "Back"])) in (0, 1, 2):
        count = input("How many? ")
        trade(1 - 2 * what, list(hold)[good], int(count) if count.isascii() and count.isdigit() else 0)
print("You made it")
"""
BY_COMMANDS = """
print("Commands: buy <good> <count>, sell <good> <count>, sail")
while cash < 2000:
    print(*(f"{good} ... {price}" for good, price in towns[town].items()), f"Cash: {cash}", sep="\\n")
    match input("> ").split():
        case ["sail"]:
            town = "ford" if town == "quay" else "quay"
            print(f"You reach the {town}.")
        case ["buy" | "sell" as verb, good, count] if good in hold and count.isascii() and count.isdigit():
            trade(1 if verb == "buy" else -1, good, int(count))
        case _:
            print("Unknown command.")
print("You made it")
"""


@pytest.mark.parametrize(
    "source",
    [TYPING, SETTINGS, REVIVAL, MARKET + BY_MENUS, MARKET + BY_COMMANDS],
    ids=[
        "copying text",
        "playing with a setting",
        "dying and going back",
        "trading by menus",
        "trading by commands",
    ],
)
def test_the_bots_get_there_by(play, tmp_path, source):  # noqa: F811
    (tmp_path / "game.py").write_text(source)
    command = [sys.executable, "-S", str(tmp_path / "game.py")]
    _, reports = play(
        command, 6000, until=lambda each: "made it" in each.routes, goals={"made it": "You made it"}
    )
    assert "made it" in reports[-1].routes
