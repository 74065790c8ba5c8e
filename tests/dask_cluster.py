"""A real Dask scheduler and its workers, each a process of its own, on loopback."""

import json
import os
import subprocess
import sys
from contextlib import suppress

import psutil

from tests.support import eventually

_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class DaskCluster:
    def __init__(self, folder):
        self._folder, self._file = folder, folder / "scheduler.json"
        self.workers = {}
        self.scheduler = self._start("scheduler", "scheduler", "--port", 0)

    def _start(self, name, program, *arguments, env=None):
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", "--scheduler-file", self._file]
        with (self._folder / f"{name}.log").open("w") as log:
            return subprocess.Popen(
                [*map(str, (*command, *_LOOPBACK, *arguments))],
                env=os.environ | {"TMPDIR": str(self._folder)} | (env or {}),
                cwd=self._folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def _read_address(self):
        with suppress(OSError, ValueError):
            return json.loads(self._file.read_text())["address"]

    @property
    def address(self):
        return eventually(self._read_address)

    def add(self, name, threads=1, **env):
        self.workers[name] = self._start(
            name, "worker", "--name", name, "--nthreads", threads, "--no-nanny", env=env
        )

    def wait(self):
        for name in self.workers:
            log = self._folder / f"{name}.log"
            eventually(lambda log=log: "Registered to" in log.read_text())

    def started_by(self, name):
        return psutil.Process(self.workers[name].pid).children(recursive=True)

    def leftovers(self):
        """Playtroupe's temporary folders on the workers."""
        return list(self._folder.glob("playtroupe-*"))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in (*self.workers.values(), self.scheduler):
            process.kill()
            process.wait()
