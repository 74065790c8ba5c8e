"""The session, through the Python API and the shell."""

import pytest

import playtroupe
from playtroupe.project import timeline
from playtroupe.project.games import load_game
from tests.tui.driving import using


def lines(*words):
    return [{"line": word} for word in words]


def steps(finding):
    return [action.text for action in finding.replay.actions]


def test_a_report_keeps_what_made_it_wrong_and_fails_until_it_is_fixed(tower, fix):
    with playtroupe.play() as game:
        game.act(*lines("look", "take", "open", "pay", "drop", "look", "open", "look"))
        finding = game.report_bug("Opens without the key", "The door swings open", after=["You drop the key"])
        assert (steps(finding), finding.reported_by) == (["take", "drop", "open"], "an agent")
        assert [each.standing for each in game.check(finding.id)] == ["still-failing"]
        game.keep(finding.id)
        fix()
        assert [each.standing for each in game.check()] == ["fixed"]
        assert game.start(finding=finding.id).step == 2
        assert "It is locked." in game.act({"line": "open"}).news


def test_a_report_may_state_a_rule_or_what_was_never_seen(tower):
    with playtroupe.play() as game:
        game.act(*lines("pay", "look", "pay", "take"))
        assert game.variables()["hero.coins"] == -1
        finding = game.report_bug("Debt", "The guard nods", rule="hero.coins >= 0")
        assert steps(finding) == ["pay", "pay"]
        with pytest.raises(playtroupe.PlaytroupeError, match=r"without “Wind blows”.*0 of 3"):
            game.report_bug("Debt", "You take the key", without=["Wind blows"])
        with pytest.raises(playtroupe.PlaytroupeError, match="on none of"):
            game.report_bug("Made up", "A dragon")
        game.rewind(0)
        game.act(*lines("look", "wait"))
        with pytest.raises(playtroupe.PlaytroupeError, match="also shows that text earlier"):
            game.report_bug("Windy", "Wind blows")
        assert [each.id for each in game.findings()] == [finding.id]


def test_rewind_undoes_variables_and_the_end_of_the_game(tower):
    with playtroupe.play() as game:
        turn = game.act(*lines("pay", "ring", "look"))
        assert (turn.step, turn.over, turn.symptom.kind) == (2, True, "exception")
        with pytest.raises(playtroupe.PlaytroupeError, match="the game is over"):
            game.act({"line": "look"})
        finding = game.report_bug("")
        assert (steps(finding), finding.frame.source) == (["ring"], 'print(["ding"][floor])')
        assert (game.rewind(1).over, game.variables()["hero.coins"]) == (False, 1)
        assert (game.rewind(0).step, game.variables()["hero.coins"]) == (0, 3)
        game.act({"line": "take"})
    runs = [(node.run.player, node.run.steps) for node in timeline.tree(load_game())]
    assert runs == [("agent", 1), ("agent", 2)]


def test_the_bots_search_behind_a_door_that_the_session_opened(tower):
    tower.write("tower.py", (tower.folder / "tower.py").read_text().replace('word == "stare"', "False"))
    with playtroupe.play() as game:
        game.act({"line": "245489"})
    result = playtroupe.playtest(actions=900, workers=1, seed=1, proof_seconds=0)
    assert "ValueError: the stair ends in the air" in [each.symptom.title for each in result.findings]


def test_the_shell_goes_on_from_command_to_command(tower):
    assert "playtroupe play start" in tower.cli("play", "act", "look").err
    assert "|A tower." in tower.cli("play", "start").out
    assert "|[step 2] You drop the key." in tower.cli("play", "act", "take", '{"line": "drop"}').out
    assert "hero.key = False" in tower.cli("play", "act", "--variables", "key").out
    assert tower.cli("play", "rewind", 1).code == 0
    assert "You drop the key." in tower.cli("play", "act", "drop").out
    assert "is not JSON" in tower.cli("play", "act", "{key: Up}").err
    assert len(timeline.tree(load_game())) == 1


async def test_the_tui_shows_an_agents_play_live_and_in_the_timeline(tower):
    with playtroupe.play() as game:
        async with using(load_game(), size=(120, 40)) as user:
            game.act({"line": "take"})
            await user.sees("your agent", "You take the key.")
            game.act({"line": "pay"})
            await user.sees("The guard nods.")
            game.close()
            await user.does("5", "agent up to 'pay' Enter")
            await user.does("enter", "Step 0 of 2")
            await user.does("right right", "hero.coins 3 → 1", "tower.py:")
            await user.does("slash", "Search this run")
            await user.fill("TAKE the key")
            await user.sees("Step 1 of 2", "hero.key False → True")
