import subprocess
import sys
from html import escape

import pytest
from markdown_it import MarkdownIt

from playtroupe.reports.comment import comment
from playtroupe.reports.model import Report
from tests.support import Project, need

HOSTILE = "</details><img src=x> ``` [a](http://b.c) @all #12 www.b.c\n# big\x1b[2J | *x*"
SECRET = "hunter2-very-secret"
GAME = """\
import os
def main():
    gold = 5
    print("Gold:", gold)
    if input("Dig or rest? ") == "dig":
        gold -= 1
    print("Gold:", gold)
    input("Well? ")
    print("You win!")
main()
"""
CHANGE = f"""\
        gold -= 9
        if gold == 12345:
            print("never")
            print("ever")
        print("Gold:", gold)
        if input("Deeper? ") == "dig":
            raise KeyError(os.environ["GAME_TOKEN"] + {HOSTILE!r})
"""
pytestmark = pytest.mark.xdist_group("comment")


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """A change that plants a crash, breaks a rule and adds lines that cannot run."""
    project = Project(tmp_path_factory.mktemp("commented"))
    project.write("game.py", GAME)
    for words in ("init", "add .", "-c user.name=t -c user.email=t@localhost commit -m game"):
        subprocess.run([need("git"), *words.split()], cwd=project.folder, check=True, capture_output=True)
    project.write("game.py", GAME.replace("        gold -= 1\n", CHANGE))
    project.configure(
        command=[sys.executable, "game.py"],
        env={"GAME_TOKEN": SECRET},
        invariants=["gold >= 0", "gold < 99", {"check": "gold > 1", "when": "no such screen"}],
        **{"keys": [], "inputs": [{"line": "dig"}, {"line": "rest"}], "vary_size": False},
        **{"pace": "turns", "clock": "virtual", "cheats": False},
    )
    assert project.run("--changed", "HEAD", actions=40).code == 1
    return project


@pytest.fixture(scope="module")
def document(played):
    return played.cli("report", "--json").json


def changed(document, **fields):
    return comment(Report.model_validate(document | fields))


def figure(mean):
    return {"mean": mean, "low": mean, "high": mean, "count": 50, "is_share": True}


def balance(**fields):
    overall = {"name": "all", "plays": 50, "cut_short": 0, "crashed": 0, "values": {}}
    return {"player": "casual", "plays": 50, "build": "b", "overall": overall, "groups": []} | fields


def move(name, moved=True):
    figures = {"before": figure(0.5), "after": figure(0.25), "difference": figure(-0.25)}
    return {"group": "all", "name": name, "moved": moved} | figures


def tags_in(text):
    blocks = MarkdownIt("gfm-like").parse(text)
    tokens = [*blocks, *(child for block in blocks for child in block.children or ())]
    return {each.content.strip() if each.type.startswith("html") else each.tag for each in tokens}


def test_it_tells_of_findings_changed_lines_and_rules_and_hides_the_secret(played):
    text = played.cli("report", "--format", "comment").out
    heading = text.splitlines()[0]
    assert "new finding" in heading and "2 changed lines never ran, 1 broken rule" in heading
    assert "KeyError" in text and "at `game.py:12`" in text and "- `game.py`: 8-9" in text
    assert "**Rules:** 1 broke, 1 not checked, 1 held." in text and "- `gold >= 0` broke" in text
    assert "**Balance:** not checked" in text
    assert "hunter2" not in text and len(text.splitlines()) < 45


def test_a_file_that_exists_is_left_alone(played):
    mine = played.write("mine.md", "mine")
    assert "mine-2.md" in played.cli("report", "--format", "comment", "--out", mine).err
    assert mine.read_text() == "mine"


@pytest.mark.parametrize("words", [HOSTILE, "`" * 5000, "x`" * 5000, "*" * 5000, "\n"], ids=range(5))
def test_a_games_words_stay_text_and_the_length_is_bounded(document, words):
    many = range(300)
    finding = document["findings"][0] | {"frame": None}
    finding |= dict.fromkeys(("title", "site", "steps_in_words"), words)
    rule = document["plan"][0] | {"name": words, "remark": words, "broke": 0, "held": 0}
    lines = [{"path": f"{n % 20}{words}", "line": 3 * n, "ran": False} for n in many]
    text = changed(
        document,
        game=words,
        findings=[finding | {"id": str(n)} for n in many],
        plan=[rule for _ in many],
        coverage=document["coverage"] | {"changed": {"since": words, "lines": lines}},
        balance=balance(against=words, player=words, changes=[move(words) for _ in many]),
        not_tested=[f"{n}{words}" for n in many],
    )
    ours = {"<details><summary>What else was not tested</summary>", "</details>"}
    assert tags_in(text) == {"", "h3", "p", "strong", "code", "ul", "li"} | ours
    assert len(text) < 40_000 and "and 292 more" in text and "\x1b" not in text
    if words == HOSTILE:
        page = MarkdownIt().render(text)
        assert f"<code>{escape(HOSTILE[:55])}" in page
        assert not any(each in page.partition("<details>")[2] for each in ("@all", "#12"))


@pytest.mark.parametrize(
    ("fields", "verdict"),
    [
        (
            {"could_not_test": {"cause": "it is stuck", "next_step": "Help it.", "screen": ""}},
            "could not test",
        ),
        ({"stop": "cancelled"}, "not finished"),
        ({"stop": "failed"}, "not finished"),
    ],
)
def test_what_was_not_checked_never_reads_as_a_pass(document, fields, verdict):
    text = changed(document, findings=[], plan=[], coverage=None, **fields)
    assert text.splitlines()[0].endswith(f": {verdict}") and "no new finding" not in text
    for part in ("New findings", "Changed lines", "Rules", "Balance"):
        assert f"**{part}:** not checked" in text


def test_kept_findings_are_not_new_and_a_missed_minimum_is_in_the_heading(document):
    kept = [each | {"known": True} for each in document["findings"]]
    coverage = document["coverage"] | {"changed": None}
    text = changed(document, findings=kept, plan=[], coverage=coverage, min_coverage=100)
    assert text.splitlines()[0].endswith(": no new finding, coverage short of 100%")
    assert f"{len(kept)} already kept" in text and "**Changed lines:** not checked" in text


def test_it_lists_moved_figures_and_bounds_and_leaves_out_noise(document):
    bound = {"group": "all", "low": 0.4, "high": None}
    bounds = [
        bound | {"name": "won", "figure": figure(0.25), "verdict": "outside"},
        bound | {"name": "gems", "figure": None, "verdict": "not measured"},
    ]
    changes = [move("won"), move("noisy", moved=False)]
    text = changed(document, balance=balance(against="main", changes=changes, bounds=bounds))
    assert text.splitlines()[0].endswith("1 moved figure, 1 figure out of bounds")
    assert "1 of 2 figures moved" in text and "`won` went from 50.0% to 25.0%" in text and "noisy" not in text
    assert "`gems` was not measured" in text
    assert "**Balance:** not checked against another build" in changed(document, balance=balance())


def test_a_simulation_that_failed_is_in_the_heading(document):
    clean = document | {"findings": [], "plan": [], "coverage": None}
    for fields, verdict in (({}, "balance not checked"), ({"balance": balance()}, "simulation incomplete")):
        text = comment(*map(Report.model_validate, (clean, clean | {"stop": "failed"} | fields)))
        assert text.splitlines()[0].endswith(f"no new finding, {verdict}") and "it was cut short" in text


def test_a_simulation_joins_the_playtest_only_of_the_same_build(played, document):
    simulate = ("simulate", "--plays", 4, "--seed", 1, "--workers", 1, "--no-choices")
    played.cli(*simulate)
    text = played.cli("report", "--format", "comment").out
    assert "4 plays by the casual player" in text and "- `game.py`: 8-9" in text
    played.write("game.py", GAME)
    played.cli(*simulate)
    assert "**Changed lines:** not checked" in played.cli("report", "--format", "comment").out
    assert "no figures from" in played.cli("report", document["job"], "--format", "comment").out
