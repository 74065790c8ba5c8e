import os

import pytest

from playtroupe.model.errors import LaunchError
from playtroupe.model.game import Setup
from tests.drivers.harness import ask, play, python


def test_the_environment_is_an_allowlist(start, stage, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-secret")
    monkeypatch.setenv("DISPLAY", "made-up-secret")
    monkeypatch.setenv("DIFFICULTY", "hard")
    episode = start(*python("probe.py"), env={"LEVEL": 3}, inherit_env=("DIFFICULTY", "UNSET"))
    assert ask(episode, "'made-up-secret' in str(os.environ)") == "False"
    names = ("TERM", "SHELL", "LEVEL", "DIFFICULTY", "UNSET")
    assert ask(episode, f"list(map(os.getenv, {names}))") == str(
        ["xterm-256color", "/usr/bin/false", "3", "hard", None]
    )


def test_none_of_our_files_is_left_open(start, stage):
    assert ask(start(*python("probe.py")), "sorted(os.listdir('/proc/self/fd'))") == "['0', '1', '2', '3']"


def test_a_game_gets_its_seed(start):
    episode = start(*python("probe.py"), setup=Setup(seed=41), seed={"flag": "--seed", "variable": "SEED"})
    assert ask(episode, "sys.argv[1:], os.environ['SEED']") == "(['--seed', '41'], '41')"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (["no-such-game"], "not found on PATH"),
        (["notes"], r"write \./notes"),
        (["./notes"], "not executable"),
        (["sh", "missing.sh"], "is not in"),
    ],
)
def test_a_wrong_command_says_what_to_do(driver_for, folder, command, message):
    (folder / "notes").touch()
    with pytest.raises(LaunchError, match=message):
        driver_for(*command)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"#!/no/such/interpreter\n", "/no/such/interpreter"),
        (b"#!/usr/bin/env no-such-interpreter\n", "no-such-interpreter"),
        (b"#!/bin/sh\r\necho hello\r\n", "Windows line endings"),
    ],
)
def test_a_script_that_cannot_start_is_no_finding(driver_for, stage, folder, content, message):
    (folder / "game").write_bytes(content)
    (folder / "game").chmod(0o755)
    with pytest.raises(LaunchError, match=message):
        play(driver_for("./game"), Setup())


def test_a_program_for_another_machine_is_no_finding(driver_for, stage, folder):
    (folder / "game").write_bytes(b"MZ\x90\0" + bytes(200))
    (folder / "game").chmod(0o755)
    with pytest.raises(LaunchError, match="for this machine"):
        play(driver_for("./game"), Setup())


def test_odd_names_work(start, stage, tmp_path):
    folder = tmp_path / "my gäme: 1,2"
    folder.mkdir()
    (folder / "a=b.sh").write_text("#!/bin/sh\necho ready\nread line\n")
    (folder / "a=b.sh").chmod(0o755)
    assert start("./a=b.sh", folder=folder).observe().text == "ready"


def test_the_build_changes_with_the_game_alone(driver_for, folder):
    for name in ("main.py", "rules.py"):
        (folder / name).write_text("lives = 3")
    first = driver_for("{python}", "main.py").build()
    (folder / "scores.txt").write_text("100")
    os.utime(folder / "main.py")
    assert driver_for("{python}", "main.py").build() == first
    (folder / "rules.py").write_text("lives = 4")
    assert driver_for("{python}", "main.py").build() != first
