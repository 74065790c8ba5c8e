"""Bots would take every core. Where a person is at the keyboard, they take what the TUI leaves."""

import os
import time
from contextlib import suppress
from pathlib import Path

_NICENESS = 10
_ATTEMPTS, _SECONDS_BETWEEN_ATTEMPTS = 12, 0.1


def step_aside(_seat: str) -> None:
    """In a worker whose driver is open. Its games keep their priority, so that none seems to hang."""
    os.nice(_NICENESS)
    # Linux may share time between sessions first, and a worker has its own. It takes ten such changes a second.
    for _ in range(_ATTEMPTS):
        with suppress(BlockingIOError):
            with suppress(FileNotFoundError, PermissionError):
                Path("/proc/self/autogroup").write_text(str(_NICENESS))
            return
        time.sleep(_SECONDS_BETWEEN_ATTEMPTS)
