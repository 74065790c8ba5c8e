"""Bursts pass over what is familiar, and hide nothing from the oracles or the rules."""

import sys

# Nothing shows how near the end is, so only many moves in one game come to it.
WELL = """
stones = 0
print("A deep well. You can drop or listen.")
while True:
    if input("> ") == "drop":
        stones += 1
        print("Splash.")
    else:
        print("All is still.")
    if stones == 90:
        %s
"""


def run(project, then, **fields):
    project.write("game.py", WELL % then)
    project.configure(command=[sys.executable, "-S", "game.py"], vary_size=False, **fields)
    return project.run("--black-box", actions=6000).json


def test_a_game_with_nothing_new_is_played_in_bursts_and_its_crash_is_proven(project):
    result = run(project, "raise ValueError('the well is full')")
    assert result["search"]["bursts"]["uses"] > 1000
    assert [(each["title"], each["status"]) for each in result["findings"]] == [
        ("ValueError: the well is full", "verified")
    ]


def test_a_rule_sees_a_step_that_differs_only_in_a_number(project):
    result = run(
        project, "print('Echoes: 7')\n    else:\n        print('Echoes: 1')", invariants=["echoes < 5"]
    )
    assert [(each["kind"], each["status"]) for each in result["findings"]] == [("invariant", "verified")]
