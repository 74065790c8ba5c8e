"""Playtroupe: bots play your game and return bugs proven by replay."""

from importlib import import_module
from typing import TYPE_CHECKING

from playtroupe.model.platforms import refuse_native_windows
from playtroupe.model.version import __version__

__all__ = [
    "Check",
    "Estimate",
    "Finding",
    "PlaytroupeError",
    "Result",
    "Route",
    "Session",
    "Turn",
    "__version__",
    "check",
    "estimate",
    "play",
    "playtest",
    "simulate",
]
_HOMES = {
    "playtest": "api",
    "check": "api",
    "simulate": "api",
    "play": "api",
    "Session": "workflows.playing.session",
    "Turn": "workflows.playing.session",
    "Check": "model.results.checks",
    "estimate": "api",
    "Estimate": "model.results.money",
    "PlaytroupeError": "model.errors",
}

if TYPE_CHECKING:
    from playtroupe.api import check, estimate, play, playtest, simulate
    from playtroupe.model.errors import PlaytroupeError
    from playtroupe.model.results.checks import Check
    from playtroupe.model.results.findings import Finding, Result, Route
    from playtroupe.model.results.money import Estimate
    from playtroupe.workflows.playing.session import Session, Turn
else:

    def __getattr__(name: str) -> object:
        """Loads on first use, which keeps `--help` quick and the helper processes small."""
        if name not in __all__:
            raise AttributeError(f"module 'playtroupe' has no attribute {name!r}")
        if name != "PlaytroupeError":
            refuse_native_windows()
        module = _HOMES.get(name, "model.results.findings")
        return getattr(import_module(f"playtroupe.{module}"), name)
