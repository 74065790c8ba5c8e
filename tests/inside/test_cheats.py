"""Cheats: as steps of a replay, in each language, and as the bots make them once they are stuck."""

import json
import subprocess

import pytest

from playtroupe.model.code.source import SourceFile
from playtroupe.perception.tables import keys_by_variable
from tests.inside.gates import SETTINGS
from tests.support import need

COUNTERS = {
    "game.py": """import random
class Hero:
    def __init__(self):
        self.purse = {"Gold": 1}
level, hero = 1, Hero()
def main():
    steps = 0
    while True:
        input("> ")
        print("level", level, "gold", hero.purse["Gold"], "steps", steps, "roll", random.randint(1, 6))
main()
""",
    "game.js": """let level = 1, steps = 0;
const hero = { purse: { Gold: 1 } };
process.stdout.write("> ");
require("readline").createInterface({ input: process.stdin }).on("line", () => {
  const roll = 1 + Math.floor(Math.random() * 6);
  process.stdout.write(`level ${level} gold ${hero.purse.Gold} steps ${steps} roll ${roll}\\n> `);
});
""",
    "game.c": """#include <stdio.h>
int level = 1, steps;
struct { struct { short gold; } purse; } hero = {{1}};
int main(void) {
    char line[99];
    while (printf("> "), fgets(line, sizeof line, stdin))
        printf("level %d gold %d steps %d roll 6\\n", level, hero.purse.gold, steps);
}
""",
}

FAR_LEVEL = """LEVELS = {"meadow": 3, "cave": 2, "tower": 0}
level, wins = "meadow", 0
while True:
    word = input("> ")
    if word == "fight":
        print("Each gets", 6 // LEVELS[level])
        if level == "cave":
            print("It is dark.")
    if word.encode().hex()[::-1] == "f6169727e6":
        level = "tower"
"""


def set_up(project, name, text, **fields):
    project.write(name, text)
    if name.endswith(".c"):
        subprocess.run([need("gcc"), "-g", name, "-o", "game"], cwd=project.folder, check=True)
    command = {"py": ["{python}", name], "js": ["node", name], "c": ["./game"]}[name.rpartition(".")[2]]
    project.configure(command=command, **SETTINGS, **fields)


@pytest.mark.parametrize("name", COUNTERS)
def test_a_script_sets_variables_and_forces_a_draw_and_what_it_finds_is_only_a_suspicion(name, project):
    set_up(project, name, COUNTERS[name])
    project.write(
        "playtroupe_plan.py",
        """from playtroupe.plan import script

@script
def never_rich(game):
    game.set("level", 7)
    game.set("hero.purse.Gold", 300)
    game.set("steps", 5)
    game.set("nothing", 1)
    game.draw(1)
    assert not game.act("look").says("level 7 gold 300 steps 5 roll 6")
""",
    )
    ran = project.run(actions=12)
    (found,) = ran.json["findings"]
    assert found["status"] == "unconfirmed" and ran.code != 1
    assert "set level to 7" in found["remark"]
    assert "A cheat could not set nothing." in ran.json["notes"]
    assert "Reproduced" in project.cli("replay", found["id"]).out


def test_stuck_bots_pick_another_level_and_its_crash_names_the_cheat(project):
    set_up(project, "game.py", FAR_LEVEL)
    ran = project.run("--min-coverage", 100, actions=9000)
    (found,) = ran.json["findings"]
    assert found["status"] == "unconfirmed" and "set level to 'tower'" in found["remark"]
    actions = json.loads((project.folder / found["replay"]).read_text())["steps"]
    assert [each.get("to") or each["line"] for each in actions] == ["tower", "fight"]
    coverage = ran.json["coverage"]
    assert (coverage["total"] - coverage["covered"], coverage["only_by_cheating"]) == (2, 1)
    assert "1 more ran only by cheating" in project.cli("coverage").out

    project.configure(command=["{python}", "game.py"], inputs=[{"line": "nryao"}], **SETTINGS)
    (honest,) = project.run(actions=400).json["findings"]
    assert honest["status"] == "verified" and not honest["remark"]


def test_cheats_can_be_switched_off(project):
    set_up(project, "game.py", FAR_LEVEL)
    result = project.run("--no-cheats", actions=9000).json
    assert (result["findings"], result["coverage"]["only_by_cheating"]) == ([], 0)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            'ROOMS = {\n "a b": [1, 2],  # x, y\n "c": {"d": 1},\n}\nshow(ROOMS[self.room])',
            {"room": [("a b", "c")]},
        ),
        ("const maps = [[1, 2], f(3, 4), 'a,b'];\ndraw(maps[game.Level]);", {"level": [(0, 1, 2)]}),
        ('char *names[] = {"a", "b"};\nputs(names[hero->rank]);', {"rank": [(0, 1)]}),
        ("const MISSIONS: Dictionary = {1: A, 5: B}\nMISSIONS.get(mission)", {"mission": [(1, 5)]}),
        ("grid = [[1, 2], [3, 4]]\ngrid[row][col]", {}),
        ("cards = [x for x in (1, 2)]\ncards[index]", {}),
    ],
)
def test_the_keys_of_a_table_are_read_from_the_source(text, expected):
    assert keys_by_variable([SourceFile("game", "", text, ())]) == expected
