"""What `playtroupe doctor` asks of the terminal driver."""

from pathlib import Path
from typing import Any

from playtroupe.drivers.contract import Diagnosis
from playtroupe.drivers.process import syscalls
from playtroupe.drivers.process.preload import library_path
from playtroupe.drivers.process.program import OUR_PYTHON
from playtroupe.drivers.sandbox.bubblewrap_support import NoSandbox, find_bubblewrap
from playtroupe.drivers.terminal.screens import emulator

_GAME = """\
turns = 0
while input("Say something: ") != "quit":
    turns += 1
    if turns == 2 and {broken}:
        raise ValueError("planted")
    print("You have spoken", turns, "times.")
"""


def _sandbox() -> Diagnosis:
    if isinstance(found := find_bubblewrap(), NoSandbox):
        return Diagnosis("sandbox", "limited", f"None, so games need --trust: {found.reason}", found.repair)
    return Diagnosis("sandbox", "ok", f"bubblewrap at {found.path}")


def _clock() -> Diagnosis:
    if not syscalls.can_be_watched():
        return Diagnosis(
            "clock control", "limited", "It needs Linux's /proc, so bugs may not replay", "Use Linux or WSL"
        )
    if not library_path():
        repair = "Install a C compiler, then install Playtroupe again"
        return Diagnosis(
            "clock control", "limited", "Its library was not built, so bugs may not replay", repair
        )
    return Diagnosis("clock control", "ok", "The library is built")


def diagnose() -> list[Diagnosis]:
    name, _ = emulator()
    slower = Diagnosis(
        "emulator", "limited", f"{name}, which is slower", "Install pyghostty, and unset PLAYTROUPE_EMULATOR"
    )
    return [_sandbox(), Diagnosis("emulator", "ok", name) if name == "ghostty" else slower, _clock()]


def write_game(folder: Path, broken: bool) -> dict[str, Any]:
    (folder / "game.py").write_text(_GAME.format(broken=broken))
    return {"command": [OUR_PYTHON, "-S", "game.py"]}
