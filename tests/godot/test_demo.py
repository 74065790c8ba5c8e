"""The demo's planted bugs: found by the bots, proven, shrunk and shown."""

from dataclasses import replace

import pytest

from playtroupe.jobs.games import demo_folder, load_game
from playtroupe.jobs.options import Options
from playtroupe.model.actions import Use
from playtroupe.model.config import IgnoreRule
from tests.godot.support import need_godot
from tests.tui.driving import using

MENU_BUG = "Cannot call method 'get_line' on a null value."
FALL = "The player falls out of the world"


@pytest.mark.timeout(400)
async def test_a_menu_bug_and_a_movement_bug_are_proven_and_shown(project, monkeypatch, tmp_path):
    need_godot()
    monkeypatch.chdir(project.folder)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    game = load_game("demo:godot")
    # Every replay starts the engine, so the other two bugs are left to the test below.
    fewer = {"invariants": (), "goals": {}, "ignore": (IgnoreRule(title="'cat'"),)}
    game = replace(game, config=game.config.model_copy(update=fewer))
    options = Options(seconds=300, proof_seconds=300, actions=700, seed=1, workers=1)
    async with using(game, options, size=(140, 50)) as user:
        await user.sees("Press s to start")
        await user.press("s")
        result = await user.until(lambda: user.app.last_result, seconds=350)
        await user.sees("2 verified findings.", MENU_BUG[:30], FALL)
    found = {finding.symptom.title: finding for finding in result.findings}
    assert all(found[title].status == "verified" and found[title].minimal for title in (MENU_BUG, FALL))
    assert found[MENU_BUG].symptom.site == "res://menu.gd:28"
    assert [len(found[title].replay.actions) for title in (MENU_BUG, FALL)] == [2, 2]
    assert result.processes_left == 0


def test_the_other_planted_bugs_are_there(rig_for):
    rig = rig_for(demo_folder("godot"), invariants=load_game("demo:godot").config.invariants)
    with rig.session() as session:
        session.act(Use("Play"))
        session.act(Use("move_right", 400))
        assert "100 oil at most (oil = 120)" in session.symptom.title
        session.act(Use("move_right", 2000))
        assert session.symptom.site == "res://street.gd:54"
