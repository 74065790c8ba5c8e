"""The web driver, as the registry sees it."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from playtroupe.drivers.contract import Checkup, Driver
from playtroupe.drivers.web.unbuilt import build_command
from playtroupe.drivers.web.urls import is_url
from playtroupe.model.game import Game
from playtroupe.model.size import WINDOW_SIZE

DEFAULTS: dict[str, Any] = {"size": WINDOW_SIZE}


def detect(target: str) -> dict[str, Any] | None:
    page = target if target.lower().endswith((".html", ".htm")) else f"{target}/index.html"
    # A source folder may have its page elsewhere. The driver then says how to build it.
    is_source = any(
        map(os.path.isfile, (f"{target}/{each}/index.html" for each in ("src", "public", "dist")))
    )
    known = is_url(target) or os.path.isfile(page) or (is_source and build_command(Path(target)))  # noqa: PTH113
    return {"target": target} if known else None


def open(game: Game, should_stop: Callable[[], bool]) -> Driver:
    from playtroupe.drivers.web.driver import WebDriver

    return WebDriver(game, should_stop)


def checkup() -> Checkup:
    from playtroupe.drivers.web import checkup

    return checkup
