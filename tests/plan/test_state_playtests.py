"""A playtest goes back to snapshots, and STATE must never lag behind the screen."""

import subprocess

import pytest

from tests.support import need

PLAN = r"""
from playtroupe.plan import rule

STATE = {"gold": "purse.gold", "typo": "purs.gold"}

@rule
def the_screen_is_true(step):
    if shown := step.says(r"Gold: (\d+)"):
        assert step.after.gold == int(shown[1])

@rule
def the_purse_holds_three(step):
    assert step.after.gold <= 3
"""
GAMES = {
    "game.js": """const purse = { gold: 0 };
        const ask = () => console.log(`Gold: ${purse.gold}\\n1. Dig\\n2. Rest`);
        require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
          if (line === "1") purse.gold++;
          ask();
        });
        ask();""",
    "game.c": """#include <stdio.h>
        struct { int gold; } purse;
        int main(void) {
          char line[999];
          while (printf("Gold: %d\\n1. Dig\\n2. Rest\\n", purse.gold) && fgets(line, 999, stdin))
            if (line[0] == '1') purse.gold++;
        }""",
}


@pytest.mark.parametrize("name", GAMES)
def test_only_the_broken_rule_is_found(project, name):
    project.write(name, GAMES[name])
    project.write("playtroupe_plan.py", PLAN)
    if name.endswith(".c"):
        subprocess.run([need("gcc"), "-g", name, "-o", "game"], cwd=project.folder, check=True)
        project.configure(command=["./game"])
    else:
        project.configure(command=[need("node"), name])
    report = project.run(actions=300).json
    assert {(each["kind"], each["status"]) for each in report["findings"]} == {("rule", "verified")}
    rules = {each["name"]: each for each in report["plan"]}
    assert rules["the_screen_is_true"]["held"] and not rules["the_screen_is_true"]["broke"]
    assert rules["the_purse_holds_three"]["broke"]
