import json
import sqlite3
import sys
from contextlib import closing

import pytest

import playtroupe
from playtroupe.model.results.events import FindingChanged, Progressed

ADAPTER = """
import re

GOALS = {"rich": r"Gold: 2\\d"}
INVARIANTS = ["wealth < 30"]

def state(screen):
    gold, ropes = (re.findall(r"Gold: (\\d+)   Ropes: (\\d+)", screen) or [(0, 0)])[-1]
    return {"wealth": int(gold) + 4 * int(ropes)}

def milestones(screen):
    return ["shiny"] if "They shine" in screen else []
"""


@pytest.fixture
def shop(project):
    project.add("search/shop.py")
    project.configure(
        command=[sys.executable, "-S", "shop.py", "leak"], goals={"won": "You win"}, vary_size=False
    )
    return project


def chapters(project):
    with closing(sqlite3.connect(project.folder / ".playtroupe" / "store.sqlite")) as database:
        return database.execute("SELECT count(*) FROM campaigns").fetchone()[0]


def test_the_next_run_goes_on_from_the_last_and_fresh_starts_anew(shop):
    first = shop.run(actions=700).json
    again, fresh = shop.run(actions=3).json, shop.run("--fresh", actions=3).json
    assert (
        [finding["id"] for finding in again["findings"]]
        == [finding["id"] for finding in first["findings"]]
        != []
    )
    assert "won" in [route["name"] for route in again["routes"]]
    assert any("earlier runs" in note for note in again["notes"])
    assert (fresh["findings"], fresh["routes"], fresh["notes"], chapters(shop)) == ([], [], [], 1)


@pytest.mark.slow
def test_after_a_fix_what_is_stored_is_checked_again(shop):
    (finding,) = shop.run(actions=1500).json["findings"]
    game = shop.folder / "shop.py"
    game.write_text(game.read_text().replace('"NaN"', "gold"))
    ran = shop.run(actions=300)
    assert (ran.code, ran.json["findings"]) == (0, [])
    assert "won" in [route["name"] for route in ran.json["routes"]]
    assert any(finding["id"] in note and "and it is fixed" in note for note in ran.json["notes"])
    assert any("checking each route" in note for note in ran.json["notes"])


@pytest.mark.slow
def test_two_runs_at_once_lose_nothing(project):
    project.add("search/shop.py")
    project.configure(command=[sys.executable, "-S", "shop.py"], vary_size=False)
    options = ("run", "--json", "--workers", 1, "--seconds", 150, "--actions", 2000)
    runs = [
        project.start(*options, "--goal", goal, "--seed", seed) for seed, goal in enumerate(("shine", "earn"))
    ]
    assert [json.loads(run.communicate()[0])["stats"]["actions"] for run in runs] == [2000, 2000]
    assert chapters(project) == 2
    later = project.run(actions=1).json
    assert {"shine", "earn"} <= {route["name"] for route in later["routes"]}
    assert chapters(project) == 1


@pytest.mark.slow
def test_the_api_returns_what_the_command_prints(shop, monkeypatch):
    monkeypatch.chdir(shop.folder)
    events = []
    result = playtroupe.playtest(actions=600, seconds=150, seed=1, workers=1, on_event=events.append)
    (printed,) = shop.run("--fresh", actions=600).json["findings"]
    assert isinstance(result, playtroupe.Result)
    assert [(f.symptom.signature, len(f.replay.actions)) for f in result.findings] == [
        (printed["signature"], printed["actions"])
    ]
    assert (result.exit_code, result.stats.actions) == (1, 600)
    assert [event for event in events if isinstance(event, FindingChanged)][-1].finding == result.findings[0]


def test_the_api_stops_when_asked(shop):
    events = []
    result = playtroupe.playtest(
        shop.folder,
        seconds=200,
        workers=1,
        on_event=events.append,
        should_stop=lambda: any(isinstance(event, Progressed) for event in events[-3:]),
    )
    assert (result.stop, result.exit_code, result.processes_left) == ("cancelled", 10, 0)


def test_an_adapter_adds_state_goals_and_invariants_but_only_when_trusted(project):
    project.add("search/shop.py")
    project.write("adapter.py", ADAPTER)
    project.configure(command=[sys.executable, "-S", "shop.py"], adapter="adapter.py", vary_size=False)
    refused = project.run()
    assert (refused.code, "--trust" in refused.err) == (3, True)
    ran = project.run("--trust", actions=800).json
    assert [finding["title"] for finding in ran["findings"]] == ["Broken: wealth < 30 (wealth = 31)"]
    assert "rich" in [route["name"] for route in ran["routes"]]
    assert project.cli("replay", ran["findings"][0]["id"]).code == 3
    assert project.cli("replay", "--trust", ran["findings"][0]["id"]).code == 0


def test_a_failing_adapter_is_not_blamed_on_the_game(project):
    project.add("search/shop.py")
    project.write("adapter.py", "INVARIANTS = ['x > 0']\ndef state(screen):\n    return 1 / 0\n")
    project.configure(command=[sys.executable, "-S", "shop.py"], adapter="adapter.py")
    ran = project.run("--trust")
    assert ran.code == 3
    assert "adapter.py failed: ZeroDivisionError" in ran.err
