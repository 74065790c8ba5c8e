"""The bridge driver, as the registry sees it."""

from collections.abc import Callable
from typing import Any

from playtroupe.drivers.contract import Checkup, Driver
from playtroupe.model.game import Game

DEFAULTS: dict[str, Any] = {"vary_size": False, "pace": "turns"}


def detect(target: str) -> dict[str, Any] | None:
    """Nothing tells a program that speaks the protocol from one that does not."""
    return None


def open(game: Game, should_stop: Callable[[], bool]) -> Driver:
    from playtroupe.drivers.bridge.driver import BridgeDriver

    return BridgeDriver(game, should_stop)


def checkup() -> Checkup:
    from playtroupe.drivers.bridge import checkup

    return checkup
