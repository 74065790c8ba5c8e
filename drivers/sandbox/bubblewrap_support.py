"""Finds out what bubblewrap can do on this machine."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

ISOLATION = (
    *("--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"),
    # For root too: without a user namespace, each exec would turn address randomisation back on.
    *("--unshare-user-try", "--die-with-parent", "--cap-drop", "ALL"),
)
# The game's keyboard signals also reach bubblewrap, which is started deaf to them. This undoes that inside.
RESTORE_SIGNALS = ("/usr/bin/env", "--default-signal=INT,QUIT,TSTP")
_SWITCHES = (
    ("kernel.apparmor_restrict_unprivileged_userns", "1", "0", "AppArmor"),
    ("kernel.unprivileged_userns_clone", "0", "1", "The kernel"),
    ("user.max_user_namespaces", "0", "10000", "The kernel"),
)


class Bubblewrap(NamedTuple):
    path: str
    overlays: bool
    restores_signals: bool
    sizes: bool = True
    """It can limit a folder in memory, which 0.6.1 cannot."""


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


def _setting(root: Path, name: str) -> str:
    with suppress(OSError):
        return (root / "proc/sys" / name.replace(".", "/")).read_text().strip()
    return ""


def repair_for(failure: str, root: Path = Path("/")) -> str:
    if "Unknown option" in failure:
        return "Install bubblewrap 0.6.1 or later"
    if any((root / mark).exists() for mark in (".dockerenv", "run/.containerenv")):
        return (
            "This is a container, which must allow namespaces inside it. Start it with --security-opt "
            "seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined"
        )
    for name, forbids, allows, by in _SWITCHES:
        if _setting(root, name) == forbids:
            return f"{by} forbids user namespaces. Allow them: sudo sysctl {name}={allows}"
    return "Check that this user may make user namespaces: unshare --user --net true"


@cache
def _probe(path: str) -> Bubblewrap | NoSandbox:
    plain: tuple[str, ...] = (path, *ISOLATION, "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc")
    plain += ("--hostname", "playtroupe", "--as-pid-1", "--remount-ro", "/")
    if failure := _failure(*plain, "/usr/bin/env", "true"):
        return NoSandbox(f"bubblewrap does not work here ({failure[:200]})", repair_for(failure))
    with tempfile.TemporaryDirectory(prefix="playtroupe-") as folder:
        overlays = not _failure(
            *plain, "--overlay-src", folder, "--tmp-overlay", folder, "/usr/bin/env", "true"
        )
        sizes = not _failure(*plain, "--size", "4096", "--tmpfs", folder, "/usr/bin/env", "true")
    return Bubblewrap(path, overlays, not _failure(*RESTORE_SIGNALS, "true"), sizes)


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
