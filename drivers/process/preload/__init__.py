"""The library that gives a game our seed and clock, and the driver's side of it."""

from pathlib import Path

from playtroupe.drivers.process.built import built_beside


def library_path() -> Path | None:
    return built_beside(__file__, "libplaytroupe")
