"""The first process of every container, which starts the game for each episode."""

import sys
from pathlib import Path


def init_path() -> Path | None:
    """None where it could not be built: no compiler at install, or not 64-bit Linux."""
    built = sorted(Path(__file__).parent.glob("init*.so")) if sys.platform == "linux" else []
    return built[0].resolve() if built else None
