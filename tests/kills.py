"""Kills a run at a random moment, and says what is wrong afterwards."""

import os
import re
import signal
import sqlite3
import time
from contextlib import closing, suppress

import psutil

from playtroupe.store.store import Store
from tests.support import any_alive, eventually

_OURS = re.compile(
    r"store\.sqlite(-wal|-shm|-journal)?|\.gitignore|reserve|operations\.log|(findings|routes)(/\w{8}\.json)?"
)


def _using(folder):
    """Every process of a run has this TMPDIR, or in the sandbox was started by one that has."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("TMPDIR") == str(folder):
                found += [process, *process.children(recursive=True)]
    return found


def kill_a_run(project, scratch, seed, wait):
    """`wait` gets the process, and returns when it is to die with what it has read. Returns the findings announced."""
    arguments = ("run", "demo:dungeon", "--seconds", 300, "--workers", 1 + seed % 2, "--seed", seed)
    with project.start(*arguments, env={"TMPDIR": str(scratch)}) as process:
        said = wait(process)
        family = _using(scratch)
        os.kill(process.pid, signal.SIGKILL)
        said += process.stderr.read()
    eventually(lambda: not _using(scratch) and not any_alive(family))
    assert list(scratch.iterdir()) == []
    announced = re.findall(r"^Found (\S+): (.*)$", said, re.MULTILINE)
    if announced or Store.exists(project.folder):
        with (
            closing(Store(project.folder)) as store,
            closing(sqlite3.connect(store.folder / "store.sqlite")) as raw,
        ):
            assert raw.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            stored = {(each.symptom.kind, each.symptom.title) for each in store.findings()}
        assert set(announced) <= stored
    data = project.folder / ".playtroupe"
    assert [
        path
        for path in project.folder.rglob("*")
        if path != data and not _OURS.fullmatch(os.path.relpath(path, data))
    ] == []
    return announced


def after(seconds):
    return lambda _: time.sleep(seconds) or ""


def on_the_first_finding(process):
    while not (line := process.stderr.readline()).startswith("Found"):
        assert line
    return line
