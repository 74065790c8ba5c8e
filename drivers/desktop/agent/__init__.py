"""The library that is loaded into a game in a window: the clock library, with an agent for SDL."""

from pathlib import Path

from playtroupe.drivers.process.built import built_beside


def library_path() -> Path | None:
    return built_beside(__file__, "libplaytroupe")
