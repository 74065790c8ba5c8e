"""The web driver, as the registry sees it."""

import os
from collections.abc import Callable
from typing import Any

from playtroupe.drivers.contract import Checkup, Driver
from playtroupe.drivers.web.urls import is_url
from playtroupe.model.game import Game
from playtroupe.model.size import WINDOW_SIZE

DEFAULTS: dict[str, Any] = {"size": WINDOW_SIZE}


def detect(target: str) -> dict[str, Any] | None:
    page = target if target.lower().endswith((".html", ".htm")) else f"{target}/index.html"
    return {"target": target} if is_url(target) or os.path.isfile(page) else None  # noqa: PTH113


def open(game: Game, should_stop: Callable[[], bool]) -> Driver:
    from playtroupe.drivers.web.driver import WebDriver

    return WebDriver(game, should_stop)


def checkup() -> Checkup:
    from playtroupe.drivers.web import checkup

    return checkup
