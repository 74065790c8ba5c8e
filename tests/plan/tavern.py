"""A game with a logic bug, and a rule that sees it."""

import sys
from textwrap import dedent

GAME = """\
import json, os
class Player:
    money, cards = 10, []
player = Player()
if os.path.exists("save"):
    player.money = json.load(open("save"))
while True:
    word = input(f"1. Dice\\n2. Cards\\n3. Save\\n> ")
    if word == "1":
        player.money += 5
        print("You won $5")
    elif word == "2":
        player.cards = [*player.cards[-2:], len(player.cards)]
        player.money += 7 if FIXED or len(player.cards) < 3 else 6
        print("You won $7 at cards")
    elif word == "3":
        with open("save", "w") as file:
            json.dump(player.money if FIXED else 10, file)
    elif word == "open" + "-" * player.money + "sesame":
        print("A back room.")
"""
IMPORTS = "from playtroupe.plan import goal, progress, rule, script\n"
STATE = 'STATE = {"money": "player.money", "hand": "[2 * card for card in player.cards]"}\n'
PAYS = r"""
@rule
def a_win_pays_what_it_says(step):
    "game.py:16 announces the prize."
    if won := step.says(r"You won \$(\d+)"):
        assert step.after.money - step.before.money == int(won[1])
"""


def install(project, fixed=False, **config):
    project.write("game.py", f"FIXED = {fixed}\n{GAME}")
    quiet = {"save-mismatch": False}
    project.configure(
        command=[sys.executable, "game.py"],
        vary_size=False,
        pace="turns",
        clock="virtual",
        suspicions=quiet,
        **config,
    )


def write_plan(project, *parts):
    return project.write("playtroupe_plan.py", IMPORTS + STATE + "".join(map(dedent, parts)))
