"""A name in a rule means one variable at every step, or the user is told what it could mean."""

import pytest

from tests.support import need

SETTINGS = {"vary_size": False, "pace": "turns", "clock": "virtual", "keys": []}
ASKING = """
const lines = require("readline").createInterface({ input: process.stdin, terminal: false })[Symbol.asyncIterator]();
const ask = async (text) => (process.stdout.write(text), (await lines.next()).value ?? process.exit());
"""


def played(project, rule, files):
    for name, source in files.items():
        project.write(name, ASKING + source if name.endswith(".js") else source)
    command = ["{python}", "game.py"] if "game.py" in files else [need("node"), "game.js"]
    project.configure(command=command, invariants=[rule], inputs=[{"line": "go"}], **SETTINGS)
    return project.run(actions=12)


TROLL = {
    "game.py": "import troll\nhp = 20\nwhile True:\n    input('Now? ')\n    troll.hit()\n    hp = max(0, hp - 9)",
    "troll.py": "hp = 7\ndef hit():\n    global hp\n    hp -= 4",
}
HEALTHY = {
    "a module's global, named in full": ("game.hp >= 0", TROLL),
    "a running function's local of the same name": (
        "gold >= 0",
        {
            "game.py": "gold = 5\ndef pay(gold):\n    input('Sure? ')\nwhile True:\n    input('Now? ')\n    pay(-3)"
        },
    ),
    "a constant in capitals": (
        "debt >= 0",
        {"game.py": "debt = 0\nDEBT = 0\nwhile True:\n    input('Now? ')\n    DEBT -= 1"},
    ),
    "a throwaway copy": (
        "player.coins >= 0",
        {
            "game.js": "class Player { constructor(coins) { this.coins = coins; } }\nconst player = new Player(5);\n"
            "(async () => { for (;;) { await ask('Now? '); new Player(player.coins - 8); } })();"
        },
    ),
    "a finished function's local": (
        "gold >= 0",
        {
            "game.js": "let gold = 10;\nasync function buy() { const gold = -3; }\n"
            "(async () => { for (;;) { await ask('Now? '); await buy(); } })();"
        },
    ),
}


@pytest.mark.parametrize("name", HEALTHY)
def test_no_other_variable_takes_a_names_place(project, name):
    ran = played(project, *HEALTHY[name])
    assert ran.json["findings"] == [] and not any("Invariant" in each for each in ran.json["not_tested"])


def test_an_ambiguous_name_is_refused_with_its_candidates(project):
    ran = played(project, "hp >= 0", TROLL)
    assert ran.code == 3 and ran.json["findings"] == []
    assert "hp could mean game.hp or troll.hp" in ran.json["could_not_test"]["cause"]


def test_the_other_candidate_can_be_named_too(project):
    (found,) = played(project, "troll.hp >= 0", TROLL).json["findings"]
    assert found["title"].endswith("(troll.hp = -1)")


# The value is only wrong at the inner prompt, where the object has a shorter name and its owner is out of sight.
UNDER_ANOTHER_NAME = """
class Hero:
    def __init__(self):
        self.hp = 5
class Game:
    def __init__(self):
        self.player = Hero()
    def run(self):
        while True:
            input('Now? ')
            self.player.hp = -1
            one(self.player)
            self.player.hp = 5
def one(who, depth=8):
    return two(who, depth) if depth else input('Really? ')
def two(who, depth):
    one(who, depth - 1)
Game().run()
"""


@pytest.mark.parametrize("name", ["player.hp", "self.player.hp", "game.player.hp"])
def test_a_variable_is_read_at_a_prompt_where_it_has_another_name(project, name):
    (found,) = played(project, f"{name} >= 0", {"game.py": UNDER_ANOTHER_NAME}).json["findings"]
    assert found["status"] == "verified" and found["title"].endswith(f"({name} = -1)")


def test_steps_at_which_a_variable_cannot_be_read_are_listed(project):
    source = "def fight():\n    rage = 1\n    input('Hit? ')\nwhile True:\n    input('Now? ')\n    fight()"
    not_tested = played(project, "rage in (1, 2)", {"game.py": source}).json["not_tested"]
    assert "Invariant 'rage in (1, 2)': at some steps, rage could not be read." in not_tested


def test_an_old_object_that_is_still_held_further_down_makes_no_ambiguity(project):
    source = """
class Thing:
    pass
game = Thing()
game.player, game.day = Thing(), Thing()
game.player._coins = 1
game.day.player = game.player
while True:
    input('Now? ')
    game.player = Thing()
    game.player._coins = -1
"""
    (found,) = played(project, "player._coins >= 0", {"game.py": source}).json["findings"]
    assert found["status"] == "verified"


def test_one_broken_rule_does_not_hide_the_next(project):
    source = (
        "gold, hp = 5, 7\nwhile True:\n    input(f'Gold: {gold}  HP: {hp}\\nNow? '.replace('-', '-$', 1))"
    )
    project.write("game.py", source + "\n    gold, hp = gold - 3, hp - 2")
    project.configure(
        command=["{python}", "-S", "game.py"], invariants=["gold >= 0", "hp >= 0"], vary_size=False
    )
    titles = sorted(each["title"] for each in project.run(actions=60).json["findings"])
    assert titles == ["Broken: gold >= 0 (gold = -1)", "Broken: hp >= 0 (hp = -1)"]
