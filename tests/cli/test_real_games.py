import pytest

from tests.support import need


def test_monops_overflow_is_verified_and_short(project):
    findings = project.run("--", need("monop"), actions=2500).json["findings"]
    overflows = [f for f in findings if any(len(step.get("line", "")) > 64 for step in f["steps"])]
    assert len(findings) <= 5
    assert min(f["actions"] for f in overflows if f["status"] == "verified") <= 4


def crashes(ran):
    return [f for f in ran.json["findings"] if (f["kind"], f["status"]) == ("crash", "verified")]


def test_backgammon_crashes_on_23_rows(project):
    ran = project.run("--size", "80x23", "--", need("backgammon"), actions=600)
    assert {f["size"] for f in crashes(ran)} == {"80x23"}


@pytest.mark.slow
def test_the_bots_try_such_a_size_by_themselves(project):
    ran = project.run("--", need("backgammon"), actions=6000)
    assert any(f["size"] != "80x24" or any("resize" in step for step in f["steps"]) for f in crashes(ran))


@pytest.mark.slow
def test_the_dungeon_demo_gives_a_finding_that_replays(project):
    ran = project.run("--proof-seconds", 8, "demo:dungeon", actions=3000)
    finding = ran.json["findings"][0]
    replayed = project.cli("replay", "--json", finding["replay"])
    assert (replayed.code, replayed.json["reproduced"], replayed.json["diverged_at"]) == (0, True, None)
    assert project.cli("verify", finding["id"]).code == 0
