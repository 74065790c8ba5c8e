"""The library that makes copies of a running engine."""

from pathlib import Path

from playtroupe.drivers.process.built import built_beside


def library_path() -> Path | None:
    return built_beside(__file__, "libparking")
