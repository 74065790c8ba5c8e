"""The library that is loaded into a game in a window: the clock library, with an agent for SDL."""

import sys
from pathlib import Path


def library_path() -> Path | None:
    """None where it could not be built: no compiler at install, or not 64-bit Linux with glibc."""
    built = sorted(Path(__file__).parent.glob("libplaytroupe*.so")) if sys.platform == "linux" else []
    return built[0].resolve() if built else None
