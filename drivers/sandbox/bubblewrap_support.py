"""Finds out what bubblewrap can do on this machine."""

import os
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from typing import NamedTuple

ISOLATION = (
    *("--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"),
    # For root too: without a user namespace, each exec would turn address randomisation back on.
    *("--unshare-user-try", "--die-with-parent", "--cap-drop", "ALL"),
)
# The game's keyboard signals also reach bubblewrap, which is started deaf to them. This undoes that inside.
RESTORE_SIGNALS = ("/usr/bin/env", "--default-signal=INT,QUIT,TSTP")


class Bubblewrap(NamedTuple):
    path: str
    overlays: bool
    restores_signals: bool


class NoSandbox(NamedTuple):
    reason: str
    repair: str


def _failure(*command: str) -> str | None:
    try:
        trial = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=20, check=False
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return (trial.stderr.decode(errors="replace").strip() or "it failed") if trial.returncode else None


@cache
def _probe(path: str) -> Bubblewrap | NoSandbox:
    plain = (path, *ISOLATION, "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc")
    if failure := _failure(*plain, "/usr/bin/env", "true"):
        return NoSandbox(
            f"bubblewrap does not work here ({failure[:200]})",
            "Allow user namespaces: on Ubuntu, sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0",
        )
    with tempfile.TemporaryDirectory(prefix="playtroupe-") as folder:
        overlays = not _failure(
            *plain, "--overlay-src", folder, "--tmp-overlay", folder, "/usr/bin/env", "true"
        )
    return Bubblewrap(path, overlays, restores_signals=not _failure(*RESTORE_SIGNALS, "true"))


def can_overlay(bubblewrap: Bubblewrap, folder: str) -> bool:
    """Not every folder can: one with mounts below it, or on some file systems."""
    command = (
        bubblewrap.path,
        *ISOLATION,
        "--ro-bind",
        "/",
        "/",
        "--overlay-src",
        folder,
        "--tmp-overlay",
        folder,
    )
    return bubblewrap.overlays and not _failure(*command, "/usr/bin/env", "true")


def find_bubblewrap() -> Bubblewrap | NoSandbox:
    """`PLAYTROUPE_BWRAP` names the program in place of the one on PATH."""
    if sys.platform != "linux":
        return NoSandbox("the sandbox needs Linux", "Run Playtroupe on Linux")
    name = os.environ.get("PLAYTROUPE_BWRAP") or "bwrap"
    if path := shutil.which(name):
        return _probe(path)
    return NoSandbox(f"bubblewrap ({name}) is not installed", "Install it: sudo apt install bubblewrap")
