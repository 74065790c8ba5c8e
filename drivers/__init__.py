"""Drivers launch one kind of game each. `contract` says what they all do."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # The keeper forks for every launch, so it must stay small.
    from playtroupe.drivers.contract import Driver
    from playtroupe.model.game import Game


def open_driver(game: "Game", should_stop: Callable[[], bool] = lambda: False) -> "Driver":
    """`should_stop` is asked during long steps, which then raise `Interrupted`."""
    from playtroupe.drivers.registry import driver_kind

    return driver_kind(game.config.driver).open(game, should_stop)
