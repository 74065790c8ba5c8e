"""Finds drivers: our own, and those that other packages register under `playtroupe.drivers`."""

from collections.abc import Iterator
from difflib import get_close_matches
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any, cast

from playtroupe.drivers.contract import DriverKind
from playtroupe.model.config import Config
from playtroupe.model.errors import InputError, LaunchError

ENTRY_POINTS = "playtroupe.drivers"
# Detection asks them in this order. Each is a package with a `kind` module.
_BUILT_IN = ("terminal", "bridge", "godot", "story", "web", "desktop")


def driver_names() -> list[str]:
    return list(dict.fromkeys((*_BUILT_IN, *sorted(entry_points(group=ENTRY_POINTS).names))))


def driver_kind(name: str) -> DriverKind:
    if name in _BUILT_IN:
        return cast(DriverKind, import_module(f"playtroupe.drivers.{name}.kind"))
    for entry in entry_points(group=ENTRY_POINTS, name=name):
        try:
            return cast(DriverKind, entry.load())
        except Exception as error:
            raise LaunchError(
                f"The driver {name!r} failed to load: {error!r}.", "Update or remove its package."
            ) from None
    nearest = get_close_matches(name, driver_names(), n=1)
    hint = (
        f"Did you mean {nearest[0]}?"
        if nearest
        else f"Use one of {', '.join(driver_names())}, or install its package."
    )
    raise InputError(f"There is no driver named {name!r}.", hint)


def _working_kinds() -> Iterator[tuple[str, DriverKind]]:
    for name in driver_names():
        try:
            yield name, driver_kind(name)
        except LaunchError:
            continue  # Someone else's broken package is no reason to refuse this game.


def detect(target: str) -> dict[str, Any] | None:
    """The config's fields for a folder, file or URL that has no config, if a driver knows it for a game."""
    for name, kind in _working_kinds():
        if (fields := kind.detect(target)) is not None:
            return {"driver": name} | fields
    return None


def with_defaults(config: Config) -> Config:
    defaults = driver_kind(config.driver).DEFAULTS
    return config.model_copy(
        update={name: defaults[name] for name in defaults.keys() - config.model_fields_set}
    )
