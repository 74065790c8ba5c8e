"""Each ends in the right activity, and leaves no process and no folder."""

import os
import secrets
import signal
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from playtroupe.drivers.contract import Patience
from playtroupe.model.actions import Key, Text
from playtroupe.model.game import Clock, Setup
from playtroupe.model.observation import STALLED, Activity
from tests.drivers.harness import GAMES, play, python
from tests.support import eventually

LIMITS = {"memory_mb": 128, "processes": 16, "output_mb": 0.5}
BRIEF = Patience(step=0.25)


@pytest.fixture
def mark():
    """An argument by which this test's processes can be found."""
    return secrets.token_hex(8)


def marked(mark):
    return [each.pid for each in psutil.process_iter(["cmdline"]) if mark in (each.info["cmdline"] or ())]


@pytest.mark.parametrize(
    ("kind", "activity", "limit"),
    [
        ("flood", Activity.FLOODING, None),
        ("queries", Activity.FLOODING, None),
        ("deaf", Activity.READY, None),
        ("daemon", Activity.READY, None),
        ("orphan", Activity.EXITED, None),
        ("garbage", Activity.READY, None),
        ("memory", Activity.OVER_LIMIT, "memory"),
        ("forks", Activity.OVER_LIMIT, "processes"),
    ],
)
def test_misbehaviour(driver_for, stage, mark, kind, activity, limit):
    driver = driver_for(*python("hostile.py", kind, mark), limits=LIMITS)
    seen = play(driver, Setup(), [Text("")])[-1]
    assert (seen.activity, seen.limit) == (activity, limit)
    assert len(seen.printed) <= 1 << 16
    assert not marked(mark)


@pytest.mark.parametrize(
    ("kind", "clock", "activity"),
    [
        ("spin", Clock.VIRTUAL, Activity.BUSY),
        ("sleep", Clock.VIRTUAL, Activity.SLEEPING),
        ("sleep", Clock.REAL, Activity.SLEEPING),
        ("deadlock", Clock.VIRTUAL, Activity.BLOCKED),
        ("deadlock", Clock.REAL, Activity.BLOCKED),
        ("stop", Clock.VIRTUAL, Activity.BLOCKED),
        ("hangup", Clock.VIRTUAL, Activity.BLOCKED),
    ],
)
def test_a_game_that_never_reads_again(driver_for, mark, kind, clock, activity):
    driver = driver_for(*python("hostile.py", kind, mark))
    with closing(driver.start(Setup(clock=clock), BRIEF)) as episode:
        seen = episode.act(Text(""))
        assert seen.activity in STALLED
        # More than the terminal can hold: sending it must not block.
        seen = episode.act(Text("line\r" * 10_000))
        assert (seen.activity, seen.input_unread, seen.over) == (activity, True, True)
    assert not marked(mark)


@pytest.mark.parametrize("clock", [Clock.VIRTUAL, Clock.REAL])
def test_a_silent_game_that_reads_is_ready(start, clock):
    episode = start("cat", setup=clock)
    assert (episode.observe().activity, episode.observe().text) == (Activity.READY, "")
    assert episode.act(Text("hello")).text == "hello\nhello"


def test_ctrl_s_does_not_look_like_a_hang(start):
    episode = start(*python("probe.py"))
    episode.act(Key("Ctrl+s"))
    episode.act(Key("Ctrl+u"))
    seen = episode.act(Text("6 * 7"))
    assert seen.activity is Activity.READY
    assert seen.text.endswith("= 42")


def test_episodes_leak_no_files(driver_for):
    driver = driver_for("sh", "-c", "echo ready; cat")
    play(driver, Setup())
    before = psutil.Process().num_fds()
    for seed in range(5):
        play(driver, Setup(seed), [Text("a")])
    assert psutil.Process().num_fds() <= before


@pytest.mark.parametrize(
    ("settle", "death"), [("exact", signal.SIGKILL), ("exact", signal.SIGINT), ("quiet", signal.SIGKILL)]
)
def test_nothing_outlives_the_drivers_process(stage, folder, scratch, mark, settle, death):
    command = [sys.executable, GAMES / "abandon.py", *python("hostile.py", "daemon", mark)]
    env = os.environ | {"TMPDIR": str(scratch), "PLAYTROUPE_SETTLE": settle}
    with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.PIPE, text=True) as owner:
        try:
            assert owner.stdout.readline() == "alive\n"
            assert len(marked(mark)) >= 3
            assert list(scratch.iterdir())
        finally:
            owner.send_signal(death)
    assert eventually(lambda: not marked(mark) and not list(scratch.iterdir()))
