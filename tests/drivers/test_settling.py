from contextlib import closing

import pytest

from playtroupe.drivers.terminal.proc_watch import ProcWatch
from playtroupe.model.actions import Key, Text, Wait
from playtroupe.model.errors import Interrupted, LaunchError
from playtroupe.model.game import Clock, Pace, Setup
from playtroupe.model.observation import Activity, Exit
from tests.drivers.harness import node, play, python

FRAMES = [f"left {frame} right {frame}" for frame in range(9)]


def frames(driver, clock):
    return [seen.text for seen in play(driver, Setup(clock=clock), [Key("a")] * (len(FRAMES) - 1))]


@pytest.mark.parametrize("clock", [Clock.VIRTUAL, Clock.REAL])
@pytest.mark.parametrize("gap", ["think", "sleep", "thread", "child", "background"])
def test_no_frame_is_torn(driver_for, gap, clock):
    driver = driver_for(*python("halves.py", gap))
    assert driver.conditions()["settling"] == "exact"
    assert frames(driver, clock) == FRAMES


@pytest.mark.parametrize("clock", [Clock.VIRTUAL, Clock.REAL])
def test_waits_for_node_timers(driver_for, stage, clock):
    assert frames(driver_for(*node("halves.js"), step_ms=5000), clock) == FRAMES


def test_a_realtime_start_is_not_cut_short_while_the_game_has_barely_run(driver_for):
    # Time passes and the game's own process hardly runs, as on a busy machine.
    script = "echo Loading; for i in $(seq 8); do timeout 0.05 yes >/dev/null; done; echo Ready; read line"
    setup = Setup(clock=Clock.REAL, pace=Pace.REALTIME)
    driver = driver_for("sh", "-c", script, step_ms=200, timeouts={"startup": 60})
    # Twice, since the game has a head start while the first episode loads the emulator.
    assert [play(driver, setup, [])[0].text for _ in range(2)] == ["Loading\nReady"] * 2


def test_a_realtime_game_that_never_rests_still_starts(start):
    script = "import time; print('Playing', flush=True)\nwhile time.process_time() < 10: pass"
    setup = Setup(clock=Clock.REAL, pace=Pace.REALTIME)
    seen = start("{python}", "-c", script, setup=setup, timeouts={"startup": 100}).observe()
    assert (seen.text, seen.activity) == ("Playing", Activity.READY)


def test_last_words_are_read(start, stage):
    seen = start("sh", "-c", "echo ready; read line; seq 5000; exit 7").act(Text(""))
    assert (seen.activity, seen.exit) == (Activity.EXITED, Exit(code=7))
    assert seen.text.endswith("4999\n5000")


def test_a_long_step_can_be_interrupted(start):
    stop = []
    episode = start(*python("hostile.py", "spin"), should_stop=lambda: bool(stop))
    stop.append(True)
    with pytest.raises(Interrupted):
        episode.act(Text(""))


class TestQuietWindow:
    @pytest.fixture(autouse=True)
    def quiet(self, monkeypatch):
        monkeypatch.setenv("PLAYTROUPE_SETTLE", "quiet")

    def test_says_what_it_cannot_do(self, driver_for):
        driver = driver_for("cat")
        assert driver.conditions()["settling"] == "quiet window"
        assert driver.clocks() == (Clock.REAL,)
        assert any("half drawn" in caveat for caveat in driver.caveats())
        with pytest.raises(LaunchError, match=r"virtual clock is not available.*PLAYTROUPE_SETTLE"):
            driver.start(Setup())

    def test_waits_out_a_pause(self, driver_for, stage):
        seen = play(driver_for(*python("halves.py", "sleep")), Setup(clock=Clock.REAL), [Key("a")] * 2)
        assert [each.text for each in seen] == FRAMES[:3]

    def test_sees_the_end(self, start, stage):
        episode = start(*python("hostile.py", "orphan"), setup=Clock.REAL)
        assert episode.act(Text("")).exit == Exit(code=3)


def test_an_unknown_way_to_settle_is_refused(driver_for, monkeypatch):
    monkeypatch.setenv("PLAYTROUPE_SETTLE", "quite")
    with pytest.raises(LaunchError, match="quiet"):
        driver_for("cat")


def test_a_process_id_may_come_round_again(start):
    episode = start("sh", "-c", "echo Ready; read line")
    keeper = episode._launcher.pid
    for _ in range(2):
        with closing(ProcWatch(keeper, keeper, 0, virtual_time=False)) as watch:
            assert watch.processor_seconds() > 0
    assert episode.act(Text("")).over


def test_what_a_brief_child_leaves_running_is_waited_for(start):
    script = """
import os
while not input("> "):
    if not os.fork():
        if not os.fork():
            sum(range(3_000_000))
            print("late", flush=True)
        os._exit(0)
    os.wait()
"""
    episode = start("{python}", "-S", "-c", script)
    assert all("late" in episode.act(Text("")).printed for _ in range(10))


def test_output_that_the_game_flushes_away_is_still_seen(start):
    script = (
        "import termios\nprint('x' * 3000, 'end', flush=True)\ntermios.tcflush(0, termios.TCIOFLUSH)\ninput()"
    )
    assert start("{python}", "-c", script).observe().text.endswith("end")


def test_a_long_wait_at_a_screen_of_large_frames_is_no_flood(start):
    script = (
        "import select, time\nwhile not select.select([0], [], [], 0)[0]:\n"
        "    print('\\x1b[H' + '\\x1b[31m' * 500, 'title', flush=True)\n    time.sleep(0.05)"
    )
    episode = start("{python}", "-c", script, limits={"output_mb": 0.1})
    assert episode.act(Wait(20_000)).activity is Activity.READY
