"""Bugs that the screen gives no hint of."""

import shutil

import pytest

from tests.inside.gates import SETTINGS, line_of

RUST = pytest.param("rs", "rope[", marks=pytest.mark.skipif(not shutil.which("rustc"), reason="needs rustc"))


@pytest.mark.parametrize(
    ("suffix", "failing"),
    [("py", "player.hp //"), ("js", "rope.length"), ("c", "*rope ="), ("cpp", "rope.at"), RUST],
)
def test_a_word_from_the_code_leads_to_a_proven_bug_with_its_line(suffix, failing, gate):
    result, name = gate(suffix).run(actions=80).json, f"gate.{suffix}"
    (found,) = result["findings"]
    assert found["status"] == "verified"
    assert (found["frame"]["path"], found["frame"]["line"]) == (name, line_of(name, failing))
    assert [file["path"] for file in result["coverage"]["files"]] == [name]
    assert line_of(name, "A giant") in [part["line"] for part in result["coverage"]["unreached"]]


def test_a_stripped_program_is_searched_by_its_comparisons(gate):
    result = gate("c", flags=["-s"]).run().json
    assert [each["status"] for each in result["findings"]] == ["verified"] and result["coverage"] is None
    assert any("debug information" in each for each in result["not_tested"])


def test_black_box_sees_nothing_and_says_so(gate):
    ran = gate("py").run("--black-box")
    assert (ran.code, ran.json["findings"], ran.json["coverage"]) == (3, [], None)
    assert any("--black-box" in each for each in ran.json["not_tested"])


def test_a_count_that_the_screen_hides_is_climbed(project):
    project.write(
        "game.py",
        "heat = 0\nwhile True:\n    word = input('> ')\n"
        "    heat = heat + 1 if word == 'stoke' else 0\n    if heat == 7:\n        raise OSError('melted')\n",
    )
    project.configure(command=["{python}", "game.py"], **SETTINGS)
    (found,) = project.run(actions=60).json["findings"]
    assert (found["status"], found["title"]) == ("verified", "OSError: melted")


@pytest.mark.parametrize("suffix", ["py", "js"])
def test_a_rule_may_name_variables(suffix, gate):
    project = gate(
        suffix, invariants=[{"check": "player.hp <= player.max_hp"}], keys=[], inputs=[{"line": "rest"}]
    )
    (found,) = project.run(actions=10).json["findings"]
    assert found["status"] == "verified" and "player.hp = 11" in found["title"]
    assert "Reproduced" in project.cli("replay", found["id"]).out
    project.cli("keep", found["id"])
    game = project.folder / f"gate.{suffix}"
    standings = []
    for old, new in (("max_hp", "most_hp"), ("hp += 1", "hp += 0")):
        original = game.read_text()
        game.write_text(original.replace(old, new))
        standings += [each["status"] for each in project.cli("check", "--json", "--no-record").json["checks"]]
        game.write_text(original)
    assert standings == ["not-judged", "fixed"]
    assert any("player.hp" in each for each in project.run("--black-box", actions=5).json["not_tested"])


@pytest.mark.parametrize(
    ("line", "statuses"),
    [
        ("input('> '); assert '_playtroupe' not in sys.modules", []),
        ("assert input('> ') != 'plugh' or '_playtroupe' not in sys.modules", ["unconfirmed"]),
    ],
)
def test_a_failure_that_only_the_instruments_cause_is_no_bug(line, statuses, project):
    project.write("game.py", f"import sys\nwhile True:\n    {line}\n")
    project.configure(command=["{python}", "game.py"], **SETTINGS)
    ran = project.run()
    assert ran.code == 0 and [each["status"] for each in ran.json["findings"]] == statuses
    assert "instruments" in str([ran.json["not_tested"], [each["remark"] for each in ran.json["findings"]]])


def test_a_node_game_rolls_the_same_dice_when_its_bug_is_proven(project):
    project.write(
        "game.js",
        "const secret = Math.random().toString(36).slice(2, 8); console.log('Luck', Math.random());\n"
        "process.stdin.on('data', (data) => {\n"
        "  if (String(data).trim() === secret) throw new Error('guessed');\n  console.log('No.');\n});\n",
    )
    project.configure(command=["node", "game.js"], **SETTINGS)
    (found,) = project.run(actions=20).json["findings"]
    assert found["status"] == "verified" and "Reproduced" in project.cli("replay", found["id"]).out
