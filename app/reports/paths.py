"""Paths as reports give them."""

import os
from pathlib import Path


def from_here(path: Path | None) -> str | None:
    """It opens from the current folder."""
    if path is None:
        return None
    return os.path.relpath(path) if path.resolve().is_relative_to(Path.cwd()) else str(path.resolve())
