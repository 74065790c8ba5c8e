import asyncio
import subprocess
import sys
import time

import pytest
from textual.widgets import Static

from playtroupe.jobs.games import command_game
from playtroupe.model.observation import Observation
from playtroupe.model.size import Size
from playtroupe.tui.app import PlaytroupeApp
from playtroupe.tui.findings import Details, FindingList
from playtroupe.tui.mirror import Mirror
from playtroupe.tui.playing import PlayScreen
from playtroupe.tui.start import StartScreen
from playtroupe.tui.stream import ActionStream
from playtroupe.tui.trust import TrustDialog
from tests.support import PLAYTROUPE, eventually, need, processes_named

GAME = """
print("\\x1b[31mred\\x1b[0m [bold]plain[/bold]")
while input("Which door (left or right)? ") != "right":
    print("\\x1b[31mred\\x1b[0m wall")
raise ValueError("[/bold] \\x1b]0;title\\x07 broke")
"""


@pytest.fixture(autouse=True)
def in_a_project(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    project.write("doors.py", GAME)


async def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        await asyncio.sleep(0.05)


def shown(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


def doors():
    return command_game([sys.executable, "doors.py"])


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
async def test_choose_a_game_watch_it_see_a_finding_and_stop(size):
    app = PlaytroupeApp()
    async with app.run_test(size=size) as pilot:
        assert "demo:dungeon" in shown(app)
        await pilot.press("tab")
        app.focused.value = f"{sys.executable} doors.py"
        await pilot.press("enter")
        await until(lambda: isinstance(app.screen, PlayScreen) and app.screen.query(FindingList))
        screen = app.screen
        findings = screen.query_one(FindingList).findings
        await until(lambda: any(finding.status == "verified" for finding in findings.values()))
        await until(lambda: screen.query_one(Mirror).seen and screen.query_one(ActionStream).lines)
        await pilot.press("s")
        await until(lambda: screen.job is None)
        await pilot.pause()
        assert "1 verified finding (stopped early)" in shown(app)
        assert "ValueError: [/bold]" in shown(app)
        await pilot.press("enter")
        assert isinstance(app.screen, Details)
        assert "3 of 3 replays" in shown(app)
        assert "\x1b" not in shown(app)
    assert app.last_result.processes_left == 0


async def test_with_a_game_the_panes_are_named_and_nothing_runs_yet(project):
    app = PlaytroupeApp(doors())
    async with app.run_test(size=(80, 24)) as pilot:
        await pilot.pause()
        assert all(name in shown(app) for name in ("Game screen", "Actions", "Findings", "Press s to start"))
        await pilot.press("escape")
        assert isinstance(app.screen, StartScreen)
    assert not (project.folder / ".playtroupe").exists()


async def test_the_mirror_shows_colours_wide_characters_and_the_cursor():
    app = PlaytroupeApp(doors())
    async with app.run_test(size=(140, 40)) as pilot:
        await pilot.pause()
        mirror = app.screen.query_one(Mirror)
        mirror.show(Observation("", "\x1b[38;2;255;0;0m龍\x1b[0m[b]x", Size(20, 5), cursor=(3, 0)))
        cells = [
            (segment.text, segment.style.color.name, bool(segment.style.reverse))
            for segment in mirror.render_line(0)
        ]
        assert cells[:3] == [("龍", "#ff0000", False), ("[", "#d0d0d0", False), ("b", "#d0d0d0", True)]
        assert mirror.render_line(0).text.rstrip() == "龍[b]x"


async def test_errors_are_shown_and_the_app_lives():
    app = PlaytroupeApp()
    async with app.run_test() as pilot:
        await pilot.press("tab", *"demo:dungen", "enter")
        assert "Did you mean demo:dungeon?" in str(app.screen.query_one("#problem", Static).content)
        app.focused.value = "no-such-game"
        await pilot.press("enter")
        await until(lambda: isinstance(app.screen, Details) and "'no-such-game' was not found" in shown(app))


async def test_without_a_sandbox_it_asks_first(monkeypatch, project):
    monkeypatch.setenv("PLAYTROUPE_BWRAP", "no-bubblewrap")
    app = PlaytroupeApp(doors())
    async with app.run_test() as pilot:
        await pilot.pause()
        screen = app.screen
        await pilot.press("s")
        await until(lambda: isinstance(app.screen, TrustDialog) and app.focused)
        assert (app.focused.id, "is not installed" in " ".join(shown(app).replace("│", "").split())) == (
            "cancel",
            True,
        )
        await pilot.press("enter")
        assert (screen.job, (project.folder / ".playtroupe").exists()) == (None, False)
        await pilot.press("s")
        await until(lambda: isinstance(app.screen, TrustDialog) and app.focused)
        await pilot.press("tab", "enter")
        await until(lambda: screen.query_one(Mirror).seen)
        await pilot.press("q")
        await until(lambda: app.last_result)
    assert app.last_result.conditions["sandbox"].startswith("none")


def test_in_a_real_terminal_it_plays_and_quitting_leaves_no_process(project, tmp_path):
    marker = f"marker-{tmp_path.name}"
    tmux = [need("tmux"), "-S", tmp_path / "tmux", "-f", "/dev/null"]

    def screen():
        return subprocess.run(
            [*tmux, "capture-pane", "-p"], capture_output=True, text=True, check=True
        ).stdout

    script = f"{' '.join(PLAYTROUPE)} -- {sys.executable} doors.py $0$1; echo ended $?; read line"
    subprocess.run(
        [*tmux, "new-session", "-d", "-x", "100", "-y", "30", "sh", "-c", script, marker[:3], marker[3:]],
        check=True,
    )
    try:
        eventually(lambda: "Press s to start" in screen())
        subprocess.run([*tmux, "send-keys", "s"], check=True)
        eventually(lambda: "verified exception" in screen())
        subprocess.run([*tmux, "send-keys", "q"], check=True)
        eventually(lambda: "ended 0" in screen())
        assert "No process was left" in screen().replace("\n", "")
        assert processes_named(marker) == []
    finally:
        subprocess.run([*tmux, "kill-server"], check=False)
