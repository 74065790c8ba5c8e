"""From the start screen to a finished job."""

from playtroupe.jobs.job import Job
from playtroupe.model.results.events import PlayerState
from playtroupe.project import choices, history
from tests.tui.driving import ENDLESS, UNPROVEN, using


async def test_type_a_command_watch_it_and_come_back_to_its_job():
    async with using() as user:
        await user.does("slash", "demo:dungeon")
        await user.fill("sh doors.sh")
        await user.sees("The hall [bold]of doors[/bold]", "Press s to start")
        await user.does("s", "1 verified finding.", "ValueError: [/bold] no such room", "mapper")
        assert user.app.last_result.processes_left == 0
        await user.does("enter", "3 of 3 replays", '1. "right"')
        await user.does("f", "is fixed")
        await user.does("g", "sh doors.sh", "recent", "finished 1 finding")
        await user.does("tab tab enter", "Findings (1 of 1)", "3 of 3 replays")
        await user.does("g", "finished 1 finding")
        await user.press("delete")
        await user.until(lambda: "recent" not in user.words)
    assert choices.recent() == []
    assert [finding.triage.mark for finding in user.app.last_result.findings] == ["fixed"]


async def test_errors_say_what_to_do_and_can_be_retried(project):
    async with using() as user:
        await user.press("slash")
        for typed, answer in {
            "demo:dungen": "Did you mean demo:dungeon?",
            "sh 'doors.sh": "Check its quotes.",
            ".": "There is no playtroupe.toml",
            "./late.sh": "Ctrl+R tries again.",
        }.items():
            await user.fill(typed)
            await user.sees(answer)
        project.write("late.sh", "#!/bin/sh\necho Here at last; read line").chmod(0o755)
        await user.does("ctrl+r", "Here at last")
        project.configure(command=["sh", "doors.sh"])
        await user.does("g", "The game in this folder")
        await user.does("enter", "Press s to start")
        project.configure(command=["sh", "doors.sh"], sise="80x24")
        await user.does("s", "did you mean 'size'?")


async def test_without_a_sandbox_it_asks_first(monkeypatch, game, project):
    monkeypatch.setenv("PLAYTROUPE_BWRAP", "no-bubblewrap")
    async with using(game, UNPROVEN) as user:
        await user.does("s", "Run without a sandbox?")
        await user.does("enter", "It was not run")
        assert not (project.folder / ".playtroupe").exists()
        await user.does("ctrl+r", "Run without a sandbox?")
        await user.does("right enter", "Done", "Findings (1)")
    assert user.app.last_result.conditions["sandbox"].startswith("none")


async def test_pause_and_stop_players_then_quit_and_resume(game):
    async with using(game, ENDLESS, (200, 60)) as user:
        await user.does("s", "Playing", "attacker · ", "space Pause")
        feeds = user.job_state.feeds
        await user.does("down space", "‖ mapper paused", "space Resume")
        await user.does("down x", "■ completionist stopped")
        assert feeds["bot:attacker"].state is PlayerState.PLAYING
        await user.does("home space", "Paused")
        await user.does("space", "Playing")
        assert feeds["bot:completionist"].state is PlayerState.STOPPED
        await user.press("t")
        await user.until(
            lambda: (
                user.screen.count("Which door") >= 2
                and "Mirror" not in user.screen.split("\n")[2]
                and "Players" not in user.screen
            )
        )
        await user.does("q", "Quit while a job is running?")
        await user.does("enter", "Playing")
        await user.does("q", "Stop and quit")
        await user.press("right", "enter")
        await user.until(lambda: user.app.return_code is not None)
    assert (user.app.last_result.stop, user.app.last_result.processes_left) == ("cancelled", 0)

    async with using(game) as user:
        await user.does("8", "cut short", "r Resume")
        await user.does("r", "Playing", "s Stop")
        assert 500 < user.job_state.options.seconds <= 600
        await user.does("s", "Stopped", "verified finding")
        await user.does("8", "resumed")
        await user.does("c", "Comparison", "Actions")
    later, earlier = history.past_jobs(game)
    assert (earlier.resumed_by, later.seed) == (later.id, earlier.seed)


async def test_a_workers_failure_is_a_message_and_the_app_lives(game, monkeypatch):
    monkeypatch.setattr(Job, "run", lambda _: 1 / 0)
    async with using(game) as user:
        await user.does("s", "Playtroupe itself failed: ZeroDivisionError", "Ctrl+R tries again")
        game.project.joinpath(".playtroupe").mkdir()
        game.project.joinpath(".playtroupe/store.sqlite").write_text("garbage " * 1000)
        for key in "45678":
            await user.does(f"3 {key}", "is damaged")


async def test_a_slow_start_says_what_it_waits_for(game, project):
    project.write("doors.sh", "while :; do :; done")
    async with using(game) as user:
        await user.does("s", "Waiting for the game's first screen")
