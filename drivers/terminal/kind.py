"""The terminal driver, as the registry sees it."""

from collections.abc import Callable
from typing import Any

from playtroupe.drivers.contract import Checkup, Driver
from playtroupe.model.game import Game

DEFAULTS: dict[str, Any] = {}


def detect(target: str) -> dict[str, Any] | None:
    """A program is only ever run when it is named as a command."""
    return None


def open(game: Game, should_stop: Callable[[], bool]) -> Driver:
    from playtroupe.drivers.terminal.driver import TerminalDriver

    return TerminalDriver(game, should_stop)


def checkup() -> Checkup:
    from playtroupe.drivers.terminal import checkup

    return checkup
