"""Compiled games. `agent/` is a library that sets a breakpoint on each line, and watches comparisons."""

import sys
from pathlib import Path


def library_path() -> Path | None:
    """None where it could not be built: no compiler at install, or not 64-bit Linux with glibc."""
    built = sorted(Path(__file__).parent.glob("libsignals*.so")) if sys.platform == "linux" else []
    return built[0].resolve() if built else None
