"""The desktop driver, as the registry sees it."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from playtroupe.drivers.contract import Checkup, Driver
from playtroupe.model.config import Timeouts
from playtroupe.model.game import Game
from playtroupe.model.size import WINDOW_SIZE

DEFAULTS: dict[str, Any] = {
    "size": WINDOW_SIZE,
    "vary_size": False,
    "pace": "realtime",
    "timeouts": Timeouts(startup=30),
}


def detect(target: str) -> dict[str, Any] | None:
    """A LÖVE game. Any other is only ever run when it is named as a command."""
    path = Path(target)
    is_love = os.path.isfile(path if path.suffix == ".love" else path / "main.lua")  # noqa: PTH113
    return {"command": ["love", target]} if is_love else None


def open(game: Game, should_stop: Callable[[], bool]) -> Driver:
    from playtroupe.drivers.desktop.driver import DesktopDriver

    return DesktopDriver(game, should_stop)


def checkup() -> Checkup:
    from playtroupe.drivers.desktop import checkup

    return checkup
