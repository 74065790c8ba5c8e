"""The Godot driver, as the registry sees it."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from playtroupe.drivers.contract import Checkup, Driver
from playtroupe.drivers.godot.settings import PROJECT_FILE
from playtroupe.model.config import Timeouts
from playtroupe.model.game import Game
from playtroupe.model.size import WINDOW_SIZE

DEFAULTS: dict[str, Any] = {
    "size": WINDOW_SIZE,
    "vary_size": False,
    "pace": "realtime",
    # Headless, a game may draw much that we cannot see.
    "require_output": False,
    "timeouts": Timeouts(startup=60),
    "options": {"render": False},
}


def detect(target: str) -> dict[str, Any] | None:
    path = Path(target)
    folder = path.parent if path.name == PROJECT_FILE else path
    return {"target": str(folder)} if os.path.isfile(folder / PROJECT_FILE) else None  # noqa: PTH113


def open(game: Game, should_stop: Callable[[], bool]) -> Driver:
    from playtroupe.drivers.godot.driver import GodotDriver

    return GodotDriver(game, should_stop)


def checkup() -> Checkup:
    from playtroupe.drivers.godot import checkup

    return checkup
