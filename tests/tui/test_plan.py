import sys
from dataclasses import replace

import pytest

from playtroupe.model.results.money import dollars
from playtroupe.project import triage
from playtroupe.project.games import command_game
from playtroupe.tui.panes import plan
from playtroupe.tui.state.job_state import AGENT
from tests.model_server import KEY, Answer, call, script
from tests.tui.driving import BRIEFLY, ENDLESS, using

# The rule breaks at the start, so that even a round of a few steps finds it.
SHOP = 'input("Gold: -1\\n1. Leave\\n> ")'
RULES = r'''
@rule
def gold_is_never_owed(step):
    """shop.py:1 takes the [bold]price[/bold]."""
    if shown := step.says(r"Gold: (-?\d+)"):
        assert int(shown[1]) >= 0

@goal
def a_dragon_is_met(step):
    return step.says("dragon")
'''
BY_HAND = "from playtroupe.plan import goal, rule\n" + RULES


@pytest.fixture(autouse=True)
def quick_to_notice(monkeypatch):
    monkeypatch.setattr(plan, "WATCH_SECONDS", 0.05)


@pytest.fixture
def shop(project):
    project.write("shop.py", SHOP)
    return command_game([sys.executable, "shop.py"])


async def test_the_planner_writes_a_rule_whose_suspicion_one_key_verifies(shop, project, model, monkeypatch):
    def judge(_):
        reason = "Buying never checks the [red]purse."
        found = triage.entries(shop)
        return call(
            "judge", verdicts=[{"finding": each.id, "wrong": "game", "reason": reason} for each in found]
        )

    monkeypatch.delenv("ANTHROPIC_API_KEY")
    model.answer = script(
        call("write", code=RULES, commentary="Gold [/b]first.\x1b[2J"),
        call("run_bots"),
        judge,
        call("finish", summary="It covers the gold."),
    )
    async with using(shop, replace(BRIEFLY, seconds=1), size=(120, 36)) as user:
        await user.does("P", "This game has no test plan yet", "w Planner")
        await user.does("w", "Send these files, and spend up to $", "shop.py")
        await user.does("enter", "This game has no test plan yet")
        await user.does("w", "Send these files")
        await user.does("right enter", "The planner needs a key")
        assert model.requests == []
        await user.fill(KEY)
        await user.sees("The planner wrote 2 parts", "It covers the gold.", "“Gold [/b]first.")
        await user.sees(
            dollars(model.billed_usd), "gold_is_never_owed proposed applied", "[bold]price[/bold]"
        )
        assert "\x1b" not in user.screen
        assert AGENT not in [feed.name for feed in user.job_state.feeds.values()]

        await user.does("down x", "Took a_dragon_is_met out", "1 part, 1 proposed")
        await user.does("4", "○ unconfirmed rule", "Rule gold_is_never_owed, at playtroupe_plan.py:")
        await user.sees(
            "Expected", "Happened", "Verdict The planner blames the game: Buying never checks the [red]"
        )
        await user.sees("assert int(shown[1]) >= 0", "A Accept rule")
        await user.does("A", "Accepted gold_is_never_owed. That verifies", "● verified rule")
        assert "● 0 verified" not in user.words
        await user.does("P", "1 part · counts")
    assert "proposed" not in (project.folder / "playtroupe_plan.py").read_text()


async def test_the_planner_runs_alone_and_stops_for_a_key_or_for_quitting(shop, model):
    model.answer = lambda _: Answer(breaks="stall")
    async with using(shop) as user:
        await user.does("P w", "Send these files")
        await user.does("right enter", "Planning", "Planner · thinking")
        user.game_screen.action_start()
        await user.sees("The planner is running")
        await user.does("s", "The planner was stopped, and added nothing")
        await user.does("w", "Send these files")
        await user.does("right enter", "Planner · thinking")
        planning = user.job_state.planning
        await user.does("q", "The planner will be stopped")
        await user.press("right", "enter")
    assert planning.outcome.cancelled


async def test_the_plan_follows_its_file_and_is_counted_in_play(shop, project):
    project.write("playtroupe_plan.py", "def broken(:\n")
    async with using(shop, replace(ENDLESS, proof_seconds=0)) as user:
        await user.does("P", "The plan cannot be read", "playtroupe_plan.py:1")
        project.write("playtroupe_plan.py", BY_HAND.replace("@goal", '@goal(proposed="edited")'))
        await user.sees("2 parts, 1 proposed", "not counted yet")
        await user.does("down x", "edited since a model proposed it")
        await user.does("enter a", "Accepted a_dragon_is_met", "2 parts ·")
        await user.does("3", "Mirror")
        project.write("playtroupe_plan.py", BY_HAND.replace("dragon", "griffin"))
        await user.does("s", "Playing")
        await user.does("P", "live counts", "gold_is_never_owed applied", "a_griffin_is_met never met")
        await user.does("s", "counts of the latest run")
    async with using(shop) as user:
        await user.does(
            "P down", "counts of the latest job", "gold_is_never_owed applied", "it was never met"
        )
