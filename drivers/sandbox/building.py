"""`cargo run` and `go run` compile before they start a game. That is done once, and not for each episode."""

import fcntl
import filecmp
import hashlib
import os
import signal
import subprocess
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from playtroupe.drivers.process.copies import remove
from playtroupe.drivers.process.runtimes import is_private, tool_caches
from playtroupe.drivers.sandbox.isolation import Isolation
from playtroupe.model.errors import Interrupted, LaunchError
from playtroupe.model.files import cache_folder
from playtroupe.model.game import Game
from playtroupe.model.text import last_lines

# The tool calls this in place of the game, so it is the tool that reads its own arguments.
_RUNNER = """#!/bin/sh
cp "$1" "${0%/*}/game" || exit
shift
for word; do printf '%s\\0' "$word"; done >"${0%/*}/arguments"
"""
_ROOT_FILES = {"cargo": ("Cargo.toml",), "go": ("go.mod", "go.work")}
_FETCHING = {"cargo": "cargo build", "go": "go build ./..."}

Isolate = Callable[[Game, list[str], Path], Isolation]


def needs_building(command: list[str]) -> bool:
    return Path(command[0]).name in _ROOT_FILES and command[1:2] == ["run"]


def _tool_call(command: list[str], folder: Path) -> tuple[list[str], dict[str, str]]:
    runner, cache = str(folder / "runner"), tool_caches(command)[0]
    if Path(command[0]).name == "go":
        env = {"GOCACHE": str(folder / "objects"), "GOMODCACHE": str(cache), "GOPROXY": "off"}
        return [*command[:2], "-exec", f"'{runner}'", *command[2:]], env
    env = {
        "CARGO_TARGET_DIR": str(folder / "objects"),
        "CARGO_HOME": str(cache.parent),
        "CARGO_NET_OFFLINE": "true",
    }
    return [*command[:2], "--config", f"target.'cfg(all())'.runner=['{runner}']", *command[2:]], env


def _seeing_its_workspace(game: Game, tool: str) -> Game:
    above = [each for each in game.folder.parents if not is_private(each)]
    roots = [str(each) for each in above if any((each / name).is_file() for name in _ROOT_FILES[tool])]
    return replace(game, config=game.config.model_copy(update={"show": (*game.config.show, *roots)}))


def _finish(process: subprocess.Popen[bytes], should_stop: Callable[[], bool]) -> int:
    while (status := process.poll()) is None:
        if should_stop():
            os.killpg(process.pid, signal.SIGKILL)
            raise Interrupted
        time.sleep(0.02)
    return status


def built(
    game: Game, command: list[str], env: dict[str, str], isolate: Isolate, should_stop: Callable[[], bool]
) -> list[str]:
    """Builds in the sandbox, into our cache. Returns the command that starts what was built."""
    tool = Path(command[0]).name
    folder = (
        cache_folder() / "builds" / hashlib.sha256(os.fsencode(f"{game.folder} {command}")).hexdigest()[:16]
    )
    (work := folder / "work").mkdir(parents=True, exist_ok=True, mode=0o700)
    call, more = _tool_call(command, work)
    with (folder / "log").open("a+b") as log:
        fcntl.flock(log, fcntl.LOCK_EX)  # Each worker comes here.
        log.truncate(0)
        # The last build may have left links, which lead out of the sandbox from here.
        for name in ("runner", "game", "arguments"):
            remove(work / name)
        (work / "runner").write_text(_RUNNER)
        (work / "runner").chmod(0o700)
        staged = isolate(_seeing_its_workspace(game, tool), call, work).prepare([], env | more, None)
        with subprocess.Popen(
            staged.argv,
            cwd=staged.cwd,
            env=staged.env,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        ) as process:
            failed = _finish(process, should_stop)
        made = [work / "game", work / "arguments"]
        if failed or any(each.is_symlink() or not each.is_file() for each in made):
            log.seek(0)
            raise LaunchError(
                f"{game.name} could not be built:\n{last_lines(log.read().decode(errors='replace'), 15)}",
                f"Run `{_FETCHING[tool]}` yourself first. The sandbox has no network to fetch packages from.",
            )
        (program := folder / "bin" / "game").parent.mkdir(exist_ok=True)
        if not (program.is_file() and filecmp.cmp(made[0], program, shallow=False)):
            made[0].replace(program)
        return [str(program), *os.fsdecode(made[1].read_bytes()).split("\0")[:-1]]
