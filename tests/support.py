"""Runs the real command in a project folder of the test's own."""

import io
import json
import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import chdir, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest
import tomlkit

from playtroupe.cli import run_command

GAMES = Path(__file__).parent / "games"
PLAYTROUPE = (sys.executable, "-m", "playtroupe")
_PACKAGES = {
    **dict.fromkeys(("monop", "backgammon", "wump", "gomoku"), "bsdgames"),
    **{"bwrap": "bubblewrap", "cc": "gcc", "node": "nodejs", "nethack": "nethack-console"},
}


def need(program, package=None):
    """The program's path. Without it the test is skipped, or fails under CI=true."""
    if found := shutil.which(program, path=f"{os.environ['PATH']}:/usr/games:/usr/local/games"):
        return found
    reason = f"{program} is missing: sudo apt install {package or _PACKAGES.get(program, program)}"
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


def eventually(condition, seconds=90):
    """Waits for a true value, and returns it."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return value


def processes_named(word):
    """The live processes with this word in their command line."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if any(word in part for part in process.cmdline()):
                found.append(process)
    return found


def about(processes, question):
    """One fact of each, such as "name". A process can end at any moment, and is then left out."""
    answers = []
    for process in processes:
        with suppress(psutil.Error):
            if process.is_running():
                answers.append(getattr(process, question)())
    return answers


def any_alive(processes):
    return any(status != psutil.STATUS_ZOMBIE for status in about(processes, "status"))


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)


class Project:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def add(self, source):
        """Copies in a file, or a fixture by its name in tests/games."""
        return Path(shutil.copy(GAMES / source, self.folder))

    def configure(self, **fields):
        return self.write("playtroupe.toml", tomlkit.dumps(fields))

    def start(self, *arguments, env=None, wrapper=(), **options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            [*wrapper, *PLAYTROUPE, *map(str, arguments)],
            env=os.environ | (env or {}),
            encoding="utf-8",
            **{"cwd": self.folder} | pipes | options,
        )

    def cli(self, *arguments, **options):
        """In this process, which saves its imports, unless it is given an environment, streams or a thread."""
        if options.keys() - {"cwd"} or threading.current_thread() is not threading.main_thread():
            return self.as_process(*arguments, **options)
        out, err = io.StringIO(), io.StringIO()
        with pytest.MonkeyPatch.context() as patch, chdir(options.get("cwd", self.folder)):
            patch.setattr(sys, "argv", ["playtroupe", *map(str, arguments)])
            patch.setattr(sys, "stdin", io.StringIO())
            with redirect_stdout(out), redirect_stderr(err):
                code = run_command()
        return Ran(code, out.getvalue(), err.getvalue())

    def as_process(self, *arguments, **options):
        with self.start(*arguments, **options) as process:
            try:
                out, err = process.communicate(timeout=220)
            finally:
                process.kill()
        return Ran(process.returncode, out, err)

    def run(self, *arguments, actions=30, seed=1, workers=1, **options):
        """A playtest that ends by its action cap, so that a loaded machine gets the same result."""
        bounds = ("--seconds", 150, "--actions", actions, "--seed", seed, "--workers", workers)
        return self.cli("run", "--json", *bounds, *arguments, **options)
