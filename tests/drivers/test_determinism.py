"""The preload library: what a seed fixes, and how virtual time moves."""

import os
import random
import shutil
import sys
import time

import pytest

from playtroupe.drivers.process.preload.shared_page import SharedPage
from playtroupe.drivers.terminal.timekeepers import VirtualTime
from playtroupe.model.actions import Key, Text, Wait
from playtroupe.model.game import Clock, Pace, Setup
from playtroupe.model.observation import Activity
from playtroupe.model.size import Size
from tests.drivers.harness import GAMES, ask, node, play, python
from tests.support import need

REALTIME = Setup(seed=1, pace=Pace.REALTIME)
IN_LOOP = ("poll", "select", "epoll", "itimer", "vtime", "look-and-sleep")
IN_THREAD = (
    "condvar",
    "mutex",
    "semaphore",
    "c11-condvar",
    "c11-mutex",
    "sigtimedwait",
    "usleep",
    "absolute",
)


def sources(driver, seed, clock=Clock.VIRTUAL):
    (seen,) = play(driver, Setup(seed, Size(80, 40), clock))
    assert seen.activity is Activity.READY
    return dict(line.split() for line in seen.text.splitlines())


def assert_follows_the_seed(driver):
    first, again, other = (sources(driver, seed) for seed in (1, 1, 2))
    assert first
    assert first == again
    assert first.keys() == other.keys()
    assert [name for name in first if first[name] == other[name]] == []


def ticks(seen):
    assert seen.activity is Activity.READY
    return int(seen.text.split()[1])


@pytest.mark.parametrize("language", ["c", "fortified c", "c++", "python", "node", "shell"])
def test_every_source_follows_the_seed(driver_for, built, stage, language):
    command = {
        "c": lambda: [built("sources.c")],
        "fortified c": lambda: [built("sources.c", "-D_FORTIFY_SOURCE=2")],
        "c++": lambda: [built("sources.cpp")],
        "python": lambda: python("sources.py"),
        "node": lambda: node("sources.js"),
        "shell": lambda: [GAMES / "sources.sh", built("sources.c")],
    }[language]()
    assert_follows_the_seed(driver_for(*command))


def test_a_setgid_game_follows_the_seed(driver_for):
    need("bwrap", "bubblewrap")
    game = need("tetris-bsd", "bsdgames")
    assert os.stat(game).st_mode & 0o2000  # noqa: PTH116
    driver = driver_for(game)
    first, again, other = (
        [seen.styled for seen in play(driver, Setup(seed), [Key("Space")] * 8)] for seed in (1, 1, 2)
    )
    assert first == again != other


def test_threads_and_children_get_streams_of_their_own(driver_for, built):
    values = sources(driver_for(built("sources.c")), 1)
    assert len({values[name] for name in ("getrandom", "thread", "child")}) == 3


def test_the_seeded_clock_fixes_randomness_and_lets_time_run(driver_for, start):
    driver = driver_for(*python("sources.py"))
    first, again = (sources(driver, 1, Clock.SEEDED) for _ in range(2))
    assert first.pop("uptime") != again.pop("uptime")
    assert abs(float(first.pop("time")) - float(again.pop("time"))) < 60
    assert first == again
    episode = start(*python("ticker.py", "thread"), setup=Clock.SEEDED)
    assert any(ticks(episode.act(Wait(100))) for _ in range(100))


def test_the_real_clock_adds_nothing(start):
    episode = start(*python("probe.py"), setup=Clock.REAL)
    assert ask(episode, "'libplaytroupe' in open('/proc/self/maps').read()") == "False"
    assert episode.clock_gap() is None


def test_sleeps_are_free(start):
    # On the real clock, this outlasts the test's time limit.
    episode = start("sh", "-c", "for n in $(seq 20); do echo $n; sleep 20; done; echo awake; read line")
    assert episode.observe().text.endswith("awake")


def test_a_wait_moves_the_clock_by_exactly_that_much(start):
    episode = start(*python("probe.py"), step_ms=7)
    now = "__import__('time').monotonic()"
    before = float(ask(episode, now))
    episode.act(Wait(3_599_123))
    assert float(ask(episode, now)) - before == pytest.approx(3599.123 + 0.007, abs=1e-4)


def assert_counts_virtual_time(episode, per_second=10):
    first = ticks(episode.act(Wait(50)))
    time.sleep(0.12)
    assert ticks(episode.act(Wait(0))) == first
    assert episode.observe().timer_ms <= 1000 / per_second
    assert ticks(episode.act(Wait(3000))) == first + 3 * per_second
    assert episode.clock_gap() is None


@pytest.mark.parametrize("kind", [*IN_LOOP, *IN_THREAD, "alarm"])
def test_c_waits_are_virtual(start, built, kind):
    episode = start(built("ticker.c"), kind, *["threaded"] * (kind in IN_THREAD), setup=REALTIME)
    assert_counts_virtual_time(episode, 1 if kind == "alarm" else 10)


@pytest.mark.parametrize("kind", ["asyncio", "thread", "node"])
def test_runtime_timers_are_virtual(start, kind):
    command = node("ticker.js") if kind == "node" else python("ticker.py", kind)
    assert_counts_virtual_time(start(*command, setup=REALTIME))


def test_a_realtime_key_gets_one_step(start, built):
    episode = start(built("ticker.c"), "itimer", setup=REALTIME, step_ms=500)
    first = ticks(episode.act(Wait(50)))
    assert [ticks(episode.act(Key("a"))) - first for _ in range(3)] == [5, 10, 15]


def test_a_textual_app_replays(driver_for):
    driver = driver_for(sys.executable, GAMES / "ticker.py", "textual")
    actions = [Wait(1000), Key("a"), Wait(0), Key("Up"), Wait(2000), Key("b")]
    first, again = ([seen.text for seen in play(driver, REALTIME, actions)] for _ in range(2))
    assert first == again
    assert "key a" in first[2]
    assert first[2] == first[3] != first[4]


@pytest.mark.parametrize(
    ("game", "package"), [("moon-buggy", None), ("ninvaders", None), ("tetris-bsd", "bsdgames")]
)
def test_realtime_games_stand_still_and_replay(driver_for, game, package):
    need("bwrap", "bubblewrap")
    driver = driver_for(need(game, package))
    moves = [Key("Space"), Key("Left"), Key("j"), Key("l"), Wait(300)]
    actions = [Key("Enter"), Key("Space"), *random.Random(1).choices(moves, k=30)]

    def dawdling():
        for action in actions:
            time.sleep(0.01)
            yield action

    first, again = ([seen.styled for seen in play(driver, REALTIME, each)] for each in (actions, dawdling()))
    assert first == again
    assert len(set(first)) > 10


def test_a_game_can_use_its_own_process_id(start, built):
    assert "owner 0" in start(built("faults.c")).act(Text("owner")).text
    episode = start(*python("probe.py"))
    assert ask(episode, "os.kill(os.getpid(), 0)") == "None"
    assert ask(episode, "os.readlink(f'/proc/{os.getpid()}/exe') == os.readlink('/proc/self/exe')") == "True"
    assert ask(episode, "'VmRSS' in open(f'/proc/{os.getpid()}/status').read()") == "True"
    assert ask(episode, "os.path.isdir(at := f'/proc/{os.getpid()}/fd') and '0' in os.listdir(at)") == "True"


def test_gaps_are_named(start, built):
    assert "does not load our library" in start(built("ticker.c", "-static"), "none").clock_gap()
    assert "does not load our library" in start("env", "-i", shutil.which("cat")).clock_gap()
    assert "kernel timers" in start(built("ticker.c"), "timerfd").clock_gap()


TYPIST = """
import sys, time
began = time.monotonic()
while True:
    for letter in 30 * (input("> ") + " "):
        print(letter, end="", flush=True)
        time.sleep(0.03)
    time.sleep(0.5)
    print(round(time.monotonic() - began, 6))
"""


@pytest.mark.parametrize("pace", Pace)
def test_skipping_sleeps_in_the_game_changes_neither_its_text_nor_its_time(driver_for, monkeypatch, pace):
    driver = driver_for(sys.executable, "-S", "-c", TYPIST)
    actions = [Text("a lantern"), Wait(1000), Text("a key"), Wait(20_000), Text("")]
    wakes, fire = [], VirtualTime._fire
    monkeypatch.setattr(VirtualTime, "_fire", lambda clock, timer: wakes.append(timer) or fire(clock, timer))

    def transcript():
        wakes.clear()
        return [(each.printed, each.timer_ms) for each in play(driver, Setup(pace=pace), actions)], len(wakes)

    skipped, few = transcript()
    monkeypatch.setattr(SharedPage, "let_skip", lambda *_: None)
    woken, many = transcript()
    assert skipped == woken and 30 * "a key " in "".join(printed for printed, _ in woken)
    assert few < many * (0.1 if pace is Pace.TURNS else 1)


# One thread ticks, and now and then hands work to a second or starts another. A third has a timer of its own.
CREW = """
import itertools, queue, sys, threading, time
began, jobs = time.monotonic(), queue.SimpleQueue()
def say(word):
    sys.stdout.write(f"{word} {round(time.monotonic() - began, 3)}\\n")
def tick():
    for count in itertools.count(1):
        time.sleep(0.02)
        if count % 37 == 0:
            jobs.put("job")
        if count % 101 == 0:
            threading.Thread(target=lambda: (sum(range(100_000)), say("helper"))).start()
def work():
    while word := jobs.get():
        sum(range(100_000))
        say(word)
def chime():
    while True:
        time.sleep(1.013)
        say("chime")
for task in (tick, work, chime):
    threading.Thread(target=task, daemon=True).start()
print("Ready")
while True:
    say(input())
"""


def test_a_thread_skips_no_sleep_in_which_another_has_work_to_do(driver_for, monkeypatch):
    driver = driver_for(sys.executable, "-S", "-c", CREW)
    wakes, fire = [], VirtualTime._fire
    monkeypatch.setattr(VirtualTime, "_fire", lambda clock, timer: wakes.append(timer) or fire(clock, timer))

    def transcript():
        wakes.clear()
        seen = play(driver, REALTIME, [Wait(5000), Text("hello"), Wait(5000)])
        return "".join(each.printed for each in seen), len(wakes)

    skipped, few = transcript()
    monkeypatch.setattr(SharedPage, "let_skip", lambda *_: None)
    woken, many = transcript()
    assert skipped == woken and {"job", "helper", "chime", "hello"} <= set(woken.split())
    assert few * 4 < many
