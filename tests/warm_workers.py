"""Starts workers from a process that has done its imports, which are most of a small job's time.

They are still processes of their own. Tests that start the command as a process get them the usual way.
"""

import multiprocessing
import os
import socket
import subprocess
import tempfile
from importlib import import_module

from playtroupe.model.secrets import without_secrets

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        __name__,
        "playtroupe.workers.worker",
        "playtroupe.drivers.terminal.driver",
        "playtroupe.drivers.terminal.screens.ghostty",
        "playtroupe.drivers.web.driver",
        "playtroupe.drivers.godot.driver",
    ]
)


def _serve(module, link, environment):
    os.setsid()
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None
    import_module(module).serve(link)


class _AsPopen:
    def __init__(self, process):
        self._process, self.kill = process, process.kill

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self._process.exitcode is None:
            raise subprocess.TimeoutExpired("worker", timeout)
        return self._process.exitcode


def start_helper(module):
    ours, theirs = socket.socketpair()
    with theirs:
        process = _CONTEXT.Process(
            target=_serve, args=(module, theirs, without_secrets(os.environ)), daemon=True
        )
        process.start()
    return _AsPopen(process), ours
