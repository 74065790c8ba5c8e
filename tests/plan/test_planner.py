"""`playtroupe plan`, with a scripted model."""

import json
import re
import subprocess

import pytest

from tests.model_server import Answer, call, script
from tests.plan.tavern import PAYS, STATE, install, write_plan

WRONG = """
@rule
def money_never_changes(step):
    assert step.after.money == step.before.money

@rule
def faulty(step):
    assert 1 / 0
"""
FINISH = call("finish", summary="It covers the prizes.")


def plan(project, *arguments):
    return project.cli("plan", "--yes", "--json", "--seconds", 1, "--seed", 1, "--workers", 1, *arguments)


def judge(request):
    verdicts = [
        {
            "finding": name,
            "wrong": "game" if "a_win" in rule else "rule",
            "line": "game.py:15",
            "reason": "So it is.",
        }
        for name, rule in re.findall(r"<untrusted failure>\n\|(\w+) (\w+)", request.said)
    ]
    return call("judge", verdicts=verdicts)


def all_sent(model):
    return json.dumps([each.body for each in model.requests])


def git(project, *arguments):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    subprocess.run(["git", *identity, *arguments], cwd=project.folder, check=True, capture_output=True)


def test_it_writes_tries_and_reviews_a_plan_whose_findings_count_once_they_are_accepted(project, model):
    install(project)
    three_hands = "@script\ndef three_hands(game):\n    game.act(2, 2, 2)\n"
    model.answer = script(
        call("write", code=STATE + PAYS + three_hands + WRONG), call("run_bots"), judge, FINISH
    )
    ran = plan(project)
    assert "You won $7" in model.requests[0].said
    assert "line" in model.requests[1].said and "assert 1 / 0" in model.requests[1].said
    assert (ran.code, ran.json["written"]) == (0, ["a_win_pays_what_it_says", "three_hands"])
    assert ran.json["dropped"].keys() == {"money_never_changes", "faulty"}
    assert ran.json["cost_usd"] == pytest.approx(model.billed_usd, abs=1e-6)
    (finding,) = project.cli("findings", "--json").json["findings"]
    assert (finding["status"], finding["actions"]) == ("unconfirmed", 3)
    assert finding["triage"]["notes"] == ["The planner blames the game, at game.py:15: So it is."]
    assert project.run(actions=10).code == 0
    assert project.cli("plan", "--accept", "a_win_pays_what_it_says", "--json").json["verified"] == [
        finding["id"]
    ]
    assert project.run(actions=10).code == 1
    assert project.cli("plan", "--reject", "all", "--json").json["rejected"] == ["three_hands"]


def test_nothing_is_sent_until_the_files_and_the_price_are_agreed_to(project, model):
    install(project)
    ran = project.cli("plan")
    assert (ran.code, model.requests) == (64, [])
    assert "game.py" in ran.err and "at most" in ran.err
    assert project.cli("plan", "--yes", "--budget", 0.01).code == 2
    assert not model.requests and not (project.folder / "playtroupe_plan.py").exists()


@pytest.mark.parametrize("in_git", [False, True])
def test_ignored_files_and_secrets_are_never_sent(project, model, tmp_path, in_git):
    install(project, env={"GAME_PASSWORD": "canary-of-the-config"})
    project.write(".gitignore", "private/\n*.local.py\n!.env\n")
    for name in (
        ".env",
        "private/notes.md",
        "sub/mine.local.py",
        "secrets.py",
        "node_modules/a/b.js",
        "id_rsa",
    ):
        project.write(name, "word = 'canary'\n")
    project.write(
        "sub/net.py", "API_KEY = 'canary-in-the-code'\nlogin('canary-of-the-config')\nvisible = 1\n"
    )
    project.write("sub/server.yaml", "password: canary-in-yaml\n")
    (tmp_path / "outside.py").write_text("word = 'canary'")
    (project.folder / "link.py").symlink_to(tmp_path / "outside.py")
    if in_git:
        git(project, "init")
        git(project, "add", "--force", ".")
    places = ["*", ".env", "private/notes.md", "../outside.py", str(tmp_path / "outside.py")]
    model.answer = script(
        call("read", places=places),
        call("search", texts=["word", "password"]),
        call("play", evaluate=["open('.env').read()"]),
        call("play", evaluate=["os.popen('cat .env').read()"]),
        FINISH,
    )
    assert plan(project).code == 0
    assert "visible = 1" in all_sent(model) and "canary" not in all_sent(model)


def test_the_cap_holds_against_a_model_that_never_ends(project, model):
    install(project)
    model.answer = lambda _: Answer([("search", {"texts": ["player"]})], extra_output_tokens=4000)
    ran = plan(project, "--budget", 0.25)
    assert ran.code == 2 and 0.1 < model.billed_usd <= 0.25


def test_a_game_of_2000_lines_is_quoted_under_half_a_dollar(project, model):
    install(project)
    project.write("rules.py", "".join(f"    damage_{n} = attacker.strength - {n}\n" for n in range(2000)))
    expected = re.search(r"total +\$([\d.]+)", project.cli("plan").err)[1]
    assert 0.1 < float(expected) < 0.5


def test_changed_sends_the_diff_and_leaves_a_persons_rule_alone(project, model):
    install(project)
    project.write("other.py", "untouched = 1\n")
    before = write_plan(project, PAYS).read_text()
    git(project, "init")
    git(project, "add", ".")
    git(project, "commit", "-m", "Start")
    assert (plan(project, "--changed").code, model.requests) == (0, [])
    install(project, fixed=True)
    emptied = "@rule\ndef a_win_pays_what_it_says(step): pass"
    model.answer = script(
        call("write", code=emptied), call("write", remove=["a_win_pays_what_it_says"]), FINISH, FINISH
    )
    assert plan(project, "--changed").json["written"] == []
    assert "+FIXED = True" in model.requests[0].said and "untouched" not in all_sent(model)
    assert all("is the user's" in each.said for each in model.requests[1:3])
    assert (project.folder / "playtroupe_plan.py").read_text() == before


def test_a_failure_from_a_trial_is_judged_even_if_its_script_is_gone(project, model):
    install(project)
    parts = """
@rule
def the_back_room_stays_shut(step):
    assert not step.says("back room")

@script
def knock(game):
    game.act("open" + "-" * game.state.money + "sesame")
"""
    model.answer = script(
        call("write", code=STATE + parts), call("write", remove=["knock"]), call("run_bots"), judge, FINISH
    )
    plan(project)
    assert re.search(r"<untrusted failure>\n\|\w+ the_back_room_stays_shut", model.requests[3].said)
