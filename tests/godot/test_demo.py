"""The demo's planted bugs: found by the bots, proven, shrunk and shown."""

import shutil

import playtroupe
from playtroupe.model.actions import Use
from playtroupe.model.results.events import FindingChanged
from playtroupe.project.games import demo_folder, load_game
from tests.godot.support import need_godot
from tests.tui.driving import using

MENU_BUG = "Cannot call method 'get_line' on a null value."
FALL = "The player falls out of the world"


async def test_a_menu_bug_and_a_movement_bug_are_proven_and_shown(project, monkeypatch, tmp_path):
    need_godot()
    shutil.copytree(demo_folder("godot"), project.folder, dirs_exist_ok=True)
    # Every replay starts the engine, so the other two bugs are left to the test below.
    project.configure(driver="godot", target=".", ignore=[{"title": "'cat'"}])
    shrunk = set()

    def hear(event):
        if isinstance(event, FindingChanged) and event.finding.minimal:
            shrunk.add(event.finding.id)

    # Shrinking the route to the demo's ending would take longer than all the rest.
    bounds = {"seconds": 150, "proof_seconds": 150, "actions": 600, "seed": 1, "workers": 1}
    result = playtroupe.playtest(
        project.folder, on_event=hear, should_stop=lambda: len(shrunk) == 2, **bounds
    )
    found = {finding.symptom.title: finding for finding in result.findings}
    assert found.keys() == {MENU_BUG, FALL} and found[MENU_BUG].symptom.site == "res://menu.gd:28"
    for finding in found.values():
        assert finding.status == "verified" and len(finding.replay.actions) <= 6 and finding.minimal
    monkeypatch.chdir(project.folder)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    async with using(load_game(), size=(140, 50)) as user:
        await user.sees("Press s to start")
        await user.does("4", MENU_BUG[:30], FALL, "3 of 3 replays")


def test_the_other_planted_bugs_are_there(rig_for):
    rig = rig_for(demo_folder("godot"), invariants=load_game("demo:godot").config.invariants)
    with rig.session() as session:
        session.act(Use("Play"))
        session.act(Use("move_right", 400))
        assert "100 oil at most (oil = 120)" in session.symptom.title
        session.act(Use("move_right", 2000))
        assert session.symptom.site == "res://street.gd:54"
