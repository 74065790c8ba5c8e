"""The library that makes copies of a running engine."""

import sys
from pathlib import Path


def library_path() -> Path | None:
    """None where it could not be built: no compiler at install, or not 64-bit Linux with glibc."""
    built = sorted(Path(__file__).parent.glob("libparking*.so")) if sys.platform == "linux" else []
    return built[0].resolve() if built else None
