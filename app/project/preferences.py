"""What the TUI remembers for the user. It is only a convenience, so a damaged file is an empty one."""

import json
from contextlib import suppress
from pathlib import Path

import platformdirs

from playtroupe.store.artifacts import write_atomically


def _file() -> Path:
    return platformdirs.user_state_path("playtroupe") / "tui.json"


def _everything() -> dict[str, object]:
    with suppress(OSError, ValueError, RecursionError):
        if isinstance(data := json.loads(_file().read_bytes()), dict):
            return data
    return {}


def read(name: str) -> object:
    return _everything().get(name)


def write(name: str, value: object) -> None:
    with suppress(OSError):
        _file().parent.mkdir(parents=True, exist_ok=True)
        write_atomically(_file(), json.dumps(_everything() | {name: value}))
