"""Things that players do, each in a game that only gives way to that."""

import sys
import zlib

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
WORD_LIST = f"""
import zlib
while zlib.crc32(input("Your word: ").encode()) != {zlib.crc32(b"quince")}:
    print("Not that one.")
print("You made it")
"""
TITLE = """
import select, sys
print("Press Enter to start", flush=True)
if not select.select([sys.stdin], [], [], 240)[0]:
    print("You made it")
"""


@pytest.mark.parametrize(
    "source",
    [TYPING, SETTINGS, WORD_LIST, TITLE],
    ids=["copying text", "playing with a setting", "a word from a data file", "waiting at the title"],
)
def test_the_bots_get_there_by(play, tmp_path, source):  # noqa: F811
    (tmp_path / "game.py").write_text(source)
    (tmp_path / "fruit.json").write_text('{"fruit": ["medlar", "quince", "sloe"]}')
    command = [sys.executable, "-S", str(tmp_path / "game.py")]
    _, reports = play(
        command, 6000, until=lambda each: "made it" in each.routes, goals={"made it": "You made it"}
    )
    assert "made it" in reports[-1].routes
