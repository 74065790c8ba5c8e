"""The steps that `init --github` writes, run on a game of each kind."""

import shutil
import sys
from pathlib import Path

import pytest

from playtroupe.drivers.registry import driver_kind
from tests.github.runner import Runner, commit
from tests.godot.support import need_godot
from tests.stories.support import PACKAGES, package_file
from tests.support import Project, need

SOURCE = "git+https://example.com/playtroupe@abc"
PLAY = "Look for new bugs, most of all in what changed"
COINS = """\
import random
input("Toss? ")
print("You win!" if random.random() < 0.99 else "You died.")
"""


@pytest.fixture(autouse=True)
def installed_from_git(monkeypatch):
    monkeypatch.setattr("playtroupe.workflows.github.workflow.install_source", lambda: SOURCE)


def runner_for(project, tmp_path, repository=None, **stand_ins):
    commit(repository or project.folder)
    ran = project.cli("init", "--github")
    assert ran.code == 0 and "Commit it" in ran.out, ran
    commit(repository or project.folder)
    return Runner(repository or project.folder, tmp_path, **stand_ins)


def test_a_terminal_game_in_a_subfolder_gets_one_comment_with_its_moved_balance(tmp_path):
    project = Project(tmp_path / "repository" / "my game")
    project.write("game.py", COINS)
    project.write("requirements.txt", "")
    project.write("playtroupe_plan.py", 'BOUNDS = {"won": (0.5, 1)}\n')
    project.configure(command="python3 game.py", pace="turns", clock="virtual", vary_size=False)
    commit(project.folder.parent)
    assert project.cli("init", "--github").code == 0
    project.write("game.py", COINS.replace("0.99", "0.01"))
    commit(project.folder.parent)
    runner = Runner(project.folder.parent, tmp_path)
    assert runner.run() == ["Measure the balance"], runner.log
    posted = runner.read("posted")
    assert posted == runner.read("STEP_SUMMARY") and posted.startswith(
        "<!-- playtest-my-game -->\n**This run failed"
    )
    assert "no new finding" in posted and "1 of 1 changed since `HEAD^` ran" in posted
    assert "`won` went from" in posted and "outside its bounds" in posted
    assert (runner.temp / "playtest/report.html").exists()
    runner.run("Comment")
    calls = runner.read("calls")
    assert f"pip install {SOURCE}\n" in calls and "pip install -r ./requirements.txt" in calls
    assert calls.count("POST repos/me/game/issues/5/comments") == 1
    assert calls.count("PATCH repos/me/game/issues/comments/77") == 1


def test_with_no_source_the_first_step_says_what_to_fill_in_and_the_comment_is_no_pass(project, tmp_path):
    project.configure(command="python3 game.py", driver="terminal")
    runner = runner_for(project, tmp_path)
    assert runner.run(PLAYTROUPE_SOURCE="") == ["Install Playtroupe"]
    assert "fill it in at the top" in runner.log and runner.outcomes[PLAY] == "skipped"
    assert "could not test" in runner.read("posted") and "This run failed" in runner.read("posted")


@pytest.mark.slow
def test_a_kept_bug_passes_and_a_broken_route_is_in_the_comment(project, tmp_path):
    game = project.add("vault.py")
    inputs = [{"line": word} for word in ("take", "open", "enter", "leave")]
    fixed = {"keys": [], "inputs": inputs, "vary_size": False, "pace": "turns", "clock": "virtual"}
    project.configure(command="python3 vault.py", goals={"rich": "Rich at last"}, **fixed)
    assert project.run(actions=150).code == 1 and project.cli("keep", "--all").code == 0
    assert project.cli("init", "--github").code == 0
    commit(project.folder)
    first = Runner(project.folder, tmp_path / "first")
    assert first.run() == [] and "<testsuite" in first.read("playtest/check.xml"), first.log
    assert "no new finding" in first.read("posted") and "**Changed lines:** not checked" in first.read(
        "posted"
    )
    game.write_text(game.read_text().replace("Rich at last!", "Poor as ever."))
    commit(project.folder)
    second = Runner(project.folder, tmp_path / "second")
    assert second.run() == ["Replay what is kept"] and "has got worse" in second.read("posted")


def stand_ins_for(driver, tmp_path):
    """Each download gives the engine that is here, laid out as the real download is."""
    if driver == "godot":
        program = Project(tmp_path / "engine").write(
            "Godot_v4.5-stable_linux.x86_64", f'#!/bin/sh\nexec {need_godot()} "$@"'
        )
        archive = shutil.make_archive(tmp_path / "godot", "zip", program.parent)
        unzip = f'{sys.executable} -m zipfile -e "$2" "$4"; chmod +x "$4"/*'
        return {"curl": f'cp {archive} "$5"', "unzip": unzip}
    if driver == "story":
        package_file("inkjs")
        return {"npm": f'mkdir "$3"; ln -s {PACKAGES} "$3"'}
    return {}


@pytest.mark.parametrize(
    ("driver", "call"),
    [
        ("desktop", "xvfb"),
        pytest.param("web", "playwright install --with-deps chromium", marks=pytest.mark.slow),
        pytest.param("story", "inkjs@2", marks=pytest.mark.slow),
        pytest.param("godot", "4.5-stable/Godot_v4.5-stable_linux.x86_64.zip", marks=pytest.mark.slow),
    ],
)
def test_each_kind_installs_what_it_needs_and_its_bug_reaches_the_comment(project, tmp_path, driver, call):
    fields = driver_kind(driver).checkup().write_game(project.folder, broken=True)
    if driver == "godot":  # Unlike the download, the tests' engine is not one file.
        fields["show"] = [str(Path(need_godot()).parents[1])]
    project.configure(driver=driver, **fields)
    runner = runner_for(project, tmp_path, **stand_ins_for(driver, tmp_path))
    assert runner.run() == [PLAY], runner.log
    assert call in runner.read("calls") and ": 1 new finding" in runner.read("posted"), runner.log


@pytest.mark.slow
def test_a_renpy_project_plays_on_the_sdk_that_is_unpacked(project, tmp_path):
    project.write("game/script.rpy", 'label start:\n    "Hello."\n    $ 1 / 0\n    return\n')
    project.configure(driver="story", target=".")
    sdk = Project(tmp_path / "download" / "renpy-8.0.3-sdk")
    sdk.write("renpy.sh", '#!/bin/sh\nexec "$(dirname "$0")/lib/renpy" "$@"\n').chmod(0o755)
    sdk.write("lib/renpy", f'#!/bin/sh\nexec {need("renpy")} "$@"\n').chmod(0o755)
    archive = shutil.make_archive(tmp_path / "sdk", "bztar", sdk.folder.parent)
    runner = runner_for(project, tmp_path, curl=f"cat {archive}")
    assert runner.run() == [PLAY] and "ZeroDivisionError" in runner.read("posted"), runner.log
