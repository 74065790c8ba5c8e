"""The two builds, and one run of one of them for a fixed processor time, through the command line alone."""

import compileall
import ctypes
import json
import os
import platform
import struct
import subprocess
import sys
import sysconfig
import time
from pathlib import Path
from typing import IO, Any, NamedTuple

from tests.bench.bugs import counting
from tests.bench.bugs.counting import Finding, Row
from tests.bench.bugs.games import HANG_SECONDS, Prepared, digest, unpack, whole_or_absent
from tests.bench.bugs.seeding import Edit

CHECKOUT = Path(__file__).parents[3]
# A run that mostly waits is stopped after this many times its budget on the wall clock.
WALL_CLOCK_FACTOR = 5
_SECONDS_TO_STOP = 60
_PERF_EVENT_OPEN = {"x86_64": 298, "aarch64": 241}


class Build(NamedTuple):
    name: str
    python: Path
    version: str
    """Changes whenever its code does."""


def _git(*arguments: str) -> str:
    return subprocess.check_output(["git", "-C", CHECKOUT, *arguments], text=True).strip()


def this_checkout() -> Build:
    # pip compiles all that it installs for the baseline. Runs of the checkout should not pay for that either.
    for folder in (CHECKOUT / "app", CHECKOUT / "drivers", sysconfig.get_path("purelib")):
        compileall.compile_dir(folder, quiet=2)
    names = _git("ls-files", "--cached", "--others", "--exclude-standard", "app", "drivers").splitlines()
    files = [(name, (CHECKOUT / name).read_bytes()) for name in sorted(names) if (CHECKOUT / name).is_file()]
    return Build("This checkout", Path(sys.executable), digest(files))


def installed(revision: str, games_folder: Path) -> Build:
    """That revision of this repository, in a virtual environment of its own."""
    commit = _git("rev-parse", f"{revision}^{{commit}}")
    folder = games_folder.resolve() / f"playtroupe-{commit[:12]}"
    if not folder.exists():
        with whole_or_absent(folder):
            (folder / "source").mkdir()
            unpack(CHECKOUT, commit, [], folder / "source")
            subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
            subprocess.run([folder / "venv/bin/pip", "install", "--quiet", folder / "source"], check=True)
    return Build(commit[:7], folder / "venv/bin/python", commit)


class TreeClock:
    """The processor time of a process and of all that it starts from now on, alive or not.

    It is the kernel's `task-clock` counter. Adding up /proc or rusage loses the processes that die with their sandbox.
    """

    def __init__(self, pid: int) -> None:
        software, size, task_clock = 1, 64, 1
        # Without the last two flags only root may count. This counter has the time in the kernel regardless.
        inherit, exclude_kernel, exclude_hypervisor = 1 << 1, 1 << 5, 1 << 6
        flags = inherit | exclude_kernel | exclude_hypervisor
        attributes = struct.pack("IIQ24xQ16x", software, size, task_clock, flags)
        any_core, no_group, close_on_exec = -1, -1, 8
        number = _PERF_EVENT_OPEN[platform.machine()]
        self._fd = ctypes.CDLL(None, use_errno=True).syscall(
            number, attributes, pid, any_core, no_group, close_on_exec
        )
        if self._fd < 0:
            cause = os.strerror(ctypes.get_errno())
            sys.exit(
                f"Processor time cannot be counted: {cause}. Try: sudo sysctl kernel.perf_event_paranoid=2"
            )

    def seconds(self) -> float:
        return int.from_bytes(os.read(self._fd, 8), sys.byteorder) / 1e9

    def close(self) -> None:
        os.close(self._fd)


def stop_at_budget(process: subprocess.Popen[bytes], cpu_seconds: float) -> float:
    """Waits until the process's tree has used that much, and has it end. Returns what it had used by then."""
    deadline = time.monotonic() + cpu_seconds * WALL_CLOCK_FACTOR
    clock = TreeClock(process.pid)
    while (used := clock.seconds()) < cpu_seconds and time.monotonic() < deadline and process.poll() is None:
        time.sleep(0.05)
    clock.close()
    process.terminate()
    try:
        process.wait(_SECONDS_TO_STOP)
    except subprocess.TimeoutExpired:
        process.kill()
    return used


class Run(NamedTuple):
    build: Build
    prepared: Prepared
    live: list[Edit]
    seed: int
    cpu_seconds: float

    @property
    def key(self) -> str:
        game = self.prepared.game.model_dump(
            exclude={"set_aside": True, "bugs": {"__all__": {"trigger", "seed"}}}
        )
        return digest(self.build.version, game, self.live, self.seed, self.cpu_seconds, HANG_SECONDS)

    def _start(self, project: Path, output: IO[bytes] | int, *arguments: object) -> subprocess.Popen[bytes]:
        # Each run has an empty cache, so that none gains from the one before.
        env = {**os.environ, "PLAYTROUPE_CACHE": str(project / "cache")}
        command = [str(self.build.python), "-m", "playtroupe", *map(str, arguments)]
        return subprocess.Popen(
            command, cwd=project, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.DEVNULL
        )

    def _result(self, project: Path) -> tuple[dict[str, Any], float]:
        path = project / "result.json"
        options = ("--json", "--workers", 1, "--seed", self.seed, "--seconds", 1_000_000)
        with path.open("wb") as output, self._start(project, output, "run", *options) as process:
            try:
                used = stop_at_budget(process, self.cpu_seconds)
            finally:
                process.terminate()
        try:
            return json.loads(path.read_bytes()), used
        except ValueError:
            return {"error": f"no result, and exit code {process.returncode}"}, used

    def play(self) -> Row:
        game, numbers = self.prepared.game, {edit.number for edit in self.live}

        def shown_by(finding: Finding) -> set[tuple[str, str]]:
            text = self.prepared.with_function_names(counting.text_of(finding))
            return counting.bugs_shown(game, numbers, finding, text)

        def verifies(finding: Finding) -> bool:
            """`playtroupe verify` would also play it on the real clock, which can take minutes."""
            replays = (self._start(project, subprocess.DEVNULL, "replay", finding["id"]) for _ in range(3))
            return all(each.wait() == 0 for each in replays)

        with self.prepared.project(self.live) as project:
            result, used = self._result(project)
            found = counting.proven_bugs(result.get("findings", []), shown_by, verifies)
        actions = result["stats"]["actions"] if "stats" in result else 0
        problem = str(result.get("error", ""))
        if not problem and used < self.cpu_seconds:
            problem = f"it ended after {used:.1f} s of processor time"
        sought = counting.sought(game, numbers)
        row = Row(
            self.key, self.build.name, game.name, self.seed, round(used, 2), actions, sought, found, problem
        )
        if not (coverage := result.get("coverage")):
            return row
        return row._replace(
            lines=(coverage["covered"] + coverage.get("only_by_cheating", 0)) / coverage["total"]
        )
