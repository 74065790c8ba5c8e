"""What a run makes of a test plan."""

import pytest

import playtroupe
from tests.plan.tavern import PAYS, install, write_plan


def parts_of(ran):
    return {each["name"]: each for each in ran.json["plan"]}


def test_a_broken_rule_is_proven_shrunk_kept_and_seen_to_be_fixed(project):
    install(project)
    write_plan(project, PAYS)
    ran = project.run(actions=300)
    (finding,) = ran.json["findings"]
    assert (ran.code, finding["kind"], finding["status"], finding["actions"]) == (1, "rule", "verified", 3)
    assert finding["title"].startswith("a_win_pays_what_it_says")
    assert finding["expected"].endswith("== 7") and finding["observed"].startswith("it is 6")
    counts = parts_of(ran)["a_win_pays_what_it_says"]
    assert counts["applied"] == counts["held"] + counts["broke"] and counts["held"] and counts["broke"]
    project.cli("keep", finding["id"])
    assert project.cli("check").code == 1
    write_plan(project, PAYS.replace("You won", "You lost"))
    assert project.cli("check").code == 1  # A rule that no longer applies has not held.
    write_plan(project, PAYS)
    install(project, fixed=True)
    assert project.cli("check", "--json").json["checks"][0]["status"] == "fixed"
    again = project.run(actions=300)
    assert (again.code, again.json["findings"]) == (0, [])


def test_different_failures_of_one_rule_stay_apart(project):
    install(project)
    rule = """
        @rule
        def nothing_changes(step):
            assert step.after == step.before
    """
    write_plan(project, rule)
    titles = {each["title"].partition(" after ")[2] for each in project.run(actions=200).json["findings"]}
    assert titles == {"“Dice”: money", "“Cards”: money", "“Cards”: hand"}


@pytest.mark.parametrize("fixed", [False, True])
def test_history_lasts_through_a_relaunch(project, fixed):
    install(project, fixed)
    parts = """
        @rule
        def a_save_keeps_the_money(step):
            if step.action.label == "Save":
                step.history["saved"] = step.after.money
            if step.action.kind == "relaunch" and "saved" in step.history:
                assert step.after.money == step.history["saved"]

        @script
        def save_and_come_back(game):
            game.choose("Dice", "Save")
            game.relaunch()
    """
    write_plan(project, parts)
    ran = project.run(actions=20)
    assert parts_of(ran)["a_save_keeps_the_money"]["applied"]
    assert [each["actions"] for each in ran.json["findings"]] == ([] if fixed else [3])


def test_a_script_reacts_to_the_game_and_the_report_names_what_was_never_met(project):
    install(project, fixed=True)
    parts = """
        @script
        def open_the_door(game):
            game.act("1")
            game.act("open" + "-" * game.state.money + "sesame")

        @goal
        def the_back_room(step):
            return step.says("back room")

        @goal
        def the_moon(step):
            return step.says("moon")

        @progress
        def wealth(step):
            return step.after.money

        @rule
        def idle(step):
            if step.says("moon"):
                assert False
    """
    write_plan(project, parts)
    ran = project.run(actions=60)
    assert [each["name"] for each in ran.json["routes"]] == ["the_back_room"]
    assert parts_of(ran)["wealth"]["best"] > 15
    assert {"Goal 'the_moon' was never reached.", "Rule 'idle': it never applied."} <= set(
        ran.json["not_tested"]
    )


def test_with_no_instruments_rules_have_the_screen(project):
    install(project)
    rule = """
        @rule
        def cards_pay_nine(step):
            if step.action.label == "Cards":
                assert "$9" in step.said
    """
    write_plan(project, rule)
    assert [each["actions"] for each in project.run("--black-box", actions=40).json["findings"]] == [1]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("assert (", "playtroupe_plan.py:5: '(' was never closed"),
        (
            "assert step.after.mony",
            "playtroupe_plan.py:5: AttributeError: STATE has no 'mony'; did you mean 'money'",
        ),
        ("assert bytearray(2 << 30)", "playtroupe_plan.py:5: it ran out of memory"),
        ("while True: pass", "playtroupe_plan.py:5: it ran for over 3 s"),
        ("assert open(FOLDER + '/game.py')", "playtroupe_plan.py:5: FileNotFoundError"),
    ],
    ids=["syntax", "name", "memory", "time", "sandbox"],
)
def test_an_error_in_the_plan_names_its_line_and_is_neither_a_finding_nor_a_pass(project, body, cause):
    install(project, fixed=True)
    write_plan(
        project, f"@rule\ndef faulty(step):\n    {body.replace('FOLDER', repr(str(project.folder)))}\n"
    )
    ran = project.run(actions=5)
    assert ran.code == 3 and not ran.json.get("findings")
    assert cause in (ran.json.get("error") or ran.json["could_not_test"]["cause"])
    assert project.run("--no-plan", actions=5).code == 0


def test_a_value_that_can_never_be_read_does_not_pass(project):
    install(project, fixed=True)
    plan = write_plan(project, PAYS)
    plan.write_text(plan.read_text().replace('"player.money"', '"playr.money"'))
    ran = project.run(actions=30)
    assert ran.code == 3 and "name 'playr' is not defined" in ran.json["could_not_test"]["cause"]


def test_a_plan_as_windows_saves_it_works(project):
    install(project)
    plan = write_plan(project, PAYS)
    plan.write_bytes(plan.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert project.cli("plan", "--try").code == 1


def test_an_agent_evaluates_tries_the_plan_and_reports_by_a_rule(project):
    install(project)
    with playtroupe.play(project.folder) as game:
        game.act(*[{"line": "2"}] * 3, {"line": "1"})
        state = game.evaluate("sum(player.cards) + 1", "playr")
        assert state.values == {"sum(player.cards) + 1": 4} and "playr" in state.problems["playr"]
        write_plan(project, PAYS)
        assert [each.symptom.rule_name for each in game.try_plan().failures] == ["a_win_pays_what_it_says"]
        finding = game.report_bug("Cards pay too little", rule="a_win_pays_what_it_says")
        assert (finding.status, len(finding.replay.actions), finding.reported_by) == (
            "verified",
            3,
            "an agent",
        )
        game.rewind(2)
        with pytest.raises(playtroupe.PlaytroupeError, match="does not break in this play"):
            game.report_bug("Too early", rule="a_win_pays_what_it_says")


def test_the_demos_plan_finds_its_bug(project):
    findings = project.run("demo:manor", actions=1500).json["findings"]
    assert any(each["title"].startswith("points_that_are_announced_are_paid") for each in findings)


def test_every_script_has_its_turn_before_the_bots_play_on_from_one(project):
    install(project, fixed=True)
    write_plan(project, *(f"@script\ndef take_{n}(game):\n    game.act(1, 2)\n" for n in range(6)))
    assert [each["held"] for each in parts_of(project.run(actions=15)).values()] == [1] * 6
    assert "Script 'take_5': play ended before its turn." in project.run(actions=4).json["not_tested"]
