"""Drivers launch one kind of game each. `contract` says what they all do."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # The keeper forks for every launch, so it must stay small.
    from playtroupe.drivers.contract import Driver
    from playtroupe.model.game import Game


def open_driver(game: "Game", should_stop: Callable[[], bool] = lambda: False) -> "Driver":
    """`should_stop` is asked during long steps, which then raise `Interrupted`."""
    from playtroupe.drivers.registry import driver_kind

    if game.overreach and not game.trusted:
        from playtroupe.model.errors import TrustRequired

        raise TrustRequired(
            f"This replay asks {game.overreach}, which no config in {game.project} does.",
            "To play it as your own config says, pass --game with that config. Or, if you trust it, pass --trust.",
        )
    return driver_kind(game.config.driver).open(game, should_stop)
