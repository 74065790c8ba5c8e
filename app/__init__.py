"""Playtroupe: bots play your game and return bugs proven by replay."""

from importlib import import_module
from typing import TYPE_CHECKING

from playtroupe.model.version import __version__

__all__ = ["Finding", "PlaytroupeError", "Result", "Route", "__version__", "playtest"]

if TYPE_CHECKING:
    from playtroupe.api import playtest
    from playtroupe.model.errors import PlaytroupeError
    from playtroupe.model.findings import Finding, Result, Route
else:

    def __getattr__(name: str) -> object:
        """Loads on first use, which keeps `--help` quick and the helper processes small."""
        if name not in __all__:
            raise AttributeError(f"module 'playtroupe' has no attribute {name!r}")
        module = {"playtest": "api", "PlaytroupeError": "model.errors"}.get(name, "model.findings")
        return getattr(import_module(f"playtroupe.{module}"), name)
