"""Healthy games that our sandbox, limits or library must not get in the way of."""

import os
import shutil
import sys
import venv
from pathlib import Path

import pytest

from playtroupe.drivers.sandbox.bubblewrap_support import repair_for
from playtroupe.model.actions import Key, Text, Wait
from playtroupe.model.errors import LaunchError
from playtroupe.model.game import Clock, Setup
from playtroupe.model.observation import Exit
from tests.drivers.harness import ask, play, python
from tests.support import eventually, need


@pytest.mark.parametrize("clock", [Clock.REAL, Clock.VIRTUAL])
@pytest.mark.parametrize(
    ("script", "end"), [("exit 134", Exit(code=134)), ("kill -6 $$", Exit(signal="SIGABRT"))]
)
def test_a_chosen_exit_code_is_not_taken_for_a_signal(start, stage, clock, script, end):
    episode = start("sh", "-c", f"read line; {script}", setup=clock)
    seen = episode.act(Text(""))
    assert (seen.exit, seen.output.strip()) == (end, "")


def test_a_runtime_may_reserve_a_huge_file_and_ask_about_its_own_id(start):
    episode = start(*python("probe.py"))
    assert ask(episode, "os.ftruncate(os.memfd_create('code'), 2 << 40)") == "None"
    assert ask(episode, "bool(os.sched_getaffinity(os.getpid()))") == "True"


@pytest.mark.parametrize("place", [".", "$HOME"])
@pytest.mark.parametrize("how", ["bubblewrap", "old_bubblewrap", "unsandboxed"])
def test_what_a_game_writes_in_all_is_limited(start, request, how, place):
    if how != "bubblewrap":
        request.getfixturevalue(how)
    write = f"for n in $count; do head -c 1000000 /dev/zero > {place}/$n; done"
    episode = start(
        "sh",
        "-c",
        f"while read count; do {write}; sleep 0.3; done",
        setup=Clock.REAL,
        limits={"writes_mb": 4},
    )
    assert episode.act(Text("a b")).limit is None
    episode.act(Text("c d e f"))
    assert eventually(lambda: episode.observe().limit or episode.act(Wait(50)).limit) == "writes"


def test_a_package_in_a_workspace_finds_hoisted_modules_and_its_sisters(start, stage, tmp_path):
    files = {
        "package.json": '{"workspaces": ["packages/*"]}',
        "private.txt": "",
        "node_modules/dice/index.js": "exports.sides = 6",
        "packages/rules/index.js": "exports.lives = 3",
        "packages/game/package.json": "{}",
        "packages/game/game.js": "console.log(require('dice').sides, require('rules').lives,"
        " require('fs').existsSync('../../private.txt'))",
    }
    for name, text in files.items():
        (path := tmp_path / "all" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    (tmp_path / "all/node_modules/rules").symlink_to("../packages/rules")
    assert start(need("node"), "game.js", folder=tmp_path / "all/packages/game").observe().text == "6 3 false"


def test_npm_start_and_uv_run_work_as_typed(start, folder):
    (folder / "package.json").write_text('{"scripts": {"start": "node -p 6*7"}}')
    if npm := shutil.which("npm"):
        assert start(npm, "start").observe().text.endswith("42")
    # It names a package that cannot be fetched, which only a sync would miss.
    (folder / "pyproject.toml").write_text('[project]\nname = "g"\nversion = "1"\ndependencies = ["absent"]')
    venv.create(folder / ".venv", symlinks=True)
    uv = shutil.which("uv", path=f"{os.environ['PATH']}:{Path(__file__).parents[2] / '.tools/bin'}")
    assert start(uv, "run", "python", "-c", "print(6 * 7)").observe().text.endswith("42")


_SOURCES = {
    "go": {
        "go.mod": "module example.com/game\n",
        "main.go": 'package main\nimport ("fmt"; "os")\nfunc main() { fmt.Println("hello", os.Args[1]) }',
    },
    "cargo": {
        "Cargo.toml": '[package]\nname = "game"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/main.rs": 'fn main() { println!("hello {}", std::env::args().nth(1).unwrap()); }',
    },
}


@pytest.mark.parametrize(
    "command", [("go", "run", ".", "a b"), ("cargo", "run", "--", "a b")], ids=["go", "cargo"]
)
def test_a_game_that_compiles_first_is_built_once_and_outside_its_folder(driver_for, folder, command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    sources = _SOURCES[command[0]]
    for name, text in sources.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    assert play(driver_for(*command), Setup(clock=Clock.REAL))[0].text == "hello a b"
    assert {str(each.relative_to(folder)) for each in folder.rglob("*.*")} == set(sources)
    assert not (folder / "target").exists()
    (folder / list(sources)[1]).write_text("broken")
    with pytest.raises(LaunchError, match=r"(?s)could not be built.*main\."):
        driver_for(*command)


@pytest.mark.parametrize(
    ("file", "content", "advice"),
    [
        (".dockerenv", "", "This is a container"),
        ("proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n", "AppArmor"),
        ("proc/sys/user/max_user_namespaces", "0\n", "max_user_namespaces=10000"),
        ("proc/sys/kernel/apparmor_restrict_unprivileged_userns", "0\n", "unshare"),
    ],
)
def test_the_advice_for_a_broken_sandbox_fits_the_machine(tmp_path, file, content, advice):
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / file).write_text(content)
    assert advice in repair_for("No permissions to create new namespace", tmp_path)


CLEARING = {
    "system": "__import__('os').system('clear')",
    "a program": "__import__('subprocess').call(['clear'])",
    "a shell": "__import__('subprocess').call('clear', shell=True)",
}


@pytest.mark.parametrize("statement", CLEARING.values(), ids=CLEARING)
def test_clear_prints_the_same_with_our_library_and_without(start, statement):
    source = f"input(); print({statement}); input()"
    real, ours = (
        start(sys.executable, "-c", source, setup=each).act(Text("")) for each in (Clock.REAL, Clock.VIRTUAL)
    )
    assert ours.printed == real.printed and ours.text == "0"


def test_clear_starts_no_process_unless_it_is_the_games_own(start, folder):
    # The file ends with the id of the newest process.
    source = "import os\nwhile not input():\n  os.system('clear')\n  print(open('/proc/loadavg').read().split()[-1])"
    episode = start(sys.executable, "-c", source)
    assert episode.act(Text("")).text == episode.act(Text("")).text
    (folder / "clear").write_text("#!/bin/sh\necho mine")
    (folder / "clear").chmod(0o755)
    assert (
        "mine" in start(sys.executable, "-c", source, env={"PATH": f"{folder}:/usr/bin"}).act(Text("")).text
    )


def test_rubys_sleeps_are_skipped(start):
    episode = start(need("ruby"), "-e", "gets; system('true'); sleep 500; puts 'awake'; gets")
    assert "awake" in episode.act(Text("")).text and episode.clock_gap() is None


def test_a_game_can_look_up_its_own_host(start):
    episode = start(sys.executable, "-c", "import socket; input(socket.gethostbyname(socket.gethostname()))")
    assert episode.observe().text == "127.0.0.1"


JAVA = """
public class Game {
    public static void main(String[] arguments) throws Exception {
        var keyboard = new java.util.Scanner(System.in);
        for (System.out.println("Ready"); keyboard.hasNextLine(); ) {
            long began = System.nanoTime();
            keyboard.nextLine();
            new java.util.concurrent.CountDownLatch(1).await(7, java.util.concurrent.TimeUnit.SECONDS);
            System.gc();
            System.out.println("Waited " + (System.nanoTime() - began) / 1000000000);
        }
    }
}
"""


@pytest.mark.skipif(not shutil.which("javac"), reason="no JDK is installed")
def test_javas_own_threads_keep_no_timers_but_the_games_do(start, folder):
    (folder / "Game.java").write_text(JAVA)
    episode = start("java", "Game.java", timeouts={"startup": 100})
    assert episode.observe().timer_ms is None
    episode.act(Text(""))
    assert "Waited 7" in episode.act(Wait(8000)).text
    assert episode.act(Key("Ctrl+d")).exit == Exit(code=0)
