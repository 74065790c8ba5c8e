"""Windows is simulated: its name for itself, and its lack of Unix's modules and functions."""

import json
import subprocess
import sys

import pytest

# These take their Windows branches to DLLs, so they load first.
AS_ON_WINDOWS = """
import click, os, pydantic, shutil, signal, subprocess, sys, sysconfig
sysconfig.get_config_vars()
sys.platform = "win32"
sys.modules.update(dict.fromkeys("fcntl termios tty pty pwd grp resource curses readline syslog".split()))
for name in "fork getuid geteuid setsid killpg sched_getaffinity O_NONBLOCK O_NOFOLLOW WNOHANG uname".split():
    delattr(os, name)
for name in "SIGHUP SIGKILL SIGCHLD SIGWINCH SIGUSR1 SIGPIPE SIGALRM".split():
    delattr(signal, name)
"""
COMMAND = "import runpy; runpy.run_module('playtroupe', run_name='__main__')"


def on_windows(project, code, *arguments):
    words = [sys.executable, "-c", AS_ON_WINDOWS + code, *arguments]
    return subprocess.run(words, cwd=project.folder, capture_output=True, text=True)


@pytest.mark.parametrize("words", ["", "doctor", "run demo:dungeon", "init -- game.exe", "hub serve"])
def test_a_command_says_how_to_use_wsl(project, words):
    ran = on_windows(project, COMMAND, *words.split())
    assert ran.returncode == 3 and "wsl --install" in ran.stderr and "Traceback" not in ran.stderr
    assert list(project.folder.iterdir()) == []


def test_json_carries_the_same_advice(project):
    document = json.loads(on_windows(project, COMMAND, "run", "--json").stdout)
    assert document["exit_code"] == 3 and "wsl --install" in document["next_step"]


@pytest.mark.parametrize(("flag", "shown"), [("--help", "simulate"), ("--version", "playtroupe, version")])
def test_help_and_the_version_still_print(project, flag, shown):
    ran = on_windows(project, COMMAND, flag)
    assert ran.returncode == 0 and shown in ran.stdout, ran.stderr


def test_the_package_and_plans_import_and_the_api_says_how_to_use_wsl(project):
    code = """
import playtroupe
from playtroupe.plan import rule
try:
    from playtroupe import playtest
except playtroupe.PlaytroupeError as error:
    print(error)
"""
    ran = on_windows(project, code)
    assert ran.returncode == 0 and "wsl --install" in ran.stdout, ran.stderr
