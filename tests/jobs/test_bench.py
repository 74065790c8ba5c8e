import json
import sys

import pytest

from playtroupe.model.formats.suite import Expectations, tags_of


def manifest(project, name, *arguments):
    fields = {"schemaVersion": 1, "id": name, "command": sys.executable, "args": list(arguments)}
    project.write(f"{name}.json", json.dumps(fields))


def suite(project, *scenarios):
    common = {"seeds": [1], "episodes": 3, "maxActionsPerEpisode": 30}
    project.write(
        "suite.json",
        json.dumps({"version": 1, "id": "ours", "scenarios": [common | each for each in scenarios]}),
    )
    return project.cli("bench", "--json", "suite.json")


def test_the_score_is_the_mean_of_the_listed_parts():
    expected = Expectations(tags=("help", "menu", "combat"), completion=True, hidden=True)
    tags = tags_of("HELP\n1) Go\n2) Stay\nMission complete")
    assert tags == {"help", "menu", "completion"}
    assert expected.score((), (), tags) == round((0.667 + 1 + 0) / 3, 3)
    assert Expectations().score((), (), tags) == 0


@pytest.mark.slow
def test_strategies_are_compared_at_equal_counts_and_twice(project):
    project.add("search/shop.py")
    manifest(project, "shop", "shop.py")
    manifest(project, "quitter", "-c", "input('Ready? '); raise SystemExit(4)")
    ran = suite(
        project,
        {
            "id": "find",
            "kind": "discovery",
            "manifest": "shop.json",
            "expectations": {"tags": ["menu", "locked"], "mechanics": ["counter:gold"]},
        },
        {
            "id": "exit",
            "kind": "robustness",
            "manifest": "quitter.json",
            "expectedFindingKinds": ["crash"],
            "actions": [{"key": "Enter"}],
        },
        {
            "id": "calm",
            "kind": "lifecycle",
            "manifest": "shop.json",
            "expectedFindingKinds": ["output-limit"],
        },
    )
    found, exited, calm = ran.json["scenarios"]
    assert [trial["actions"] for trial in found["trials"]] == [90] * 4
    assert found["scores"] == {"troupe": 1, "coverage": 0, "random": 0, "round-robin": 0}
    assert [scenario["passed"] for scenario in (found, exited, calm)] == [True, True, False]
    assert (ran.code, ran.json["deterministic"]) == (1, True)


def test_a_manifest_outside_the_suites_folder_is_refused(project):
    ran = suite(project, {"id": "out", "kind": "discovery", "manifest": "../game.json"})
    assert ran.code == 3
    assert "outside the suite's folder" in ran.err
