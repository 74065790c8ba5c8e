"""Finds the C libraries that are built at install."""

import sys
from pathlib import Path


def built_beside(module_file: str, name: str) -> Path | None:
    """None where it could not be built: no compiler at install, or not 64-bit Linux with glibc."""
    built = sorted(Path(module_file).parent.glob(f"{name}*.so")) if sys.platform == "linux" else []
    return built[0].resolve() if built else None
