"""Compiled games. `agent/` is a library that sets a breakpoint on each line, and watches comparisons."""

from pathlib import Path

from playtroupe.drivers.process.built import built_beside


def library_path() -> Path | None:
    return built_beside(__file__, "libsignals")
