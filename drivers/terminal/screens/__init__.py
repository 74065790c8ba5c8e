"""Terminal emulators behind one small interface."""

import os
from collections.abc import Callable
from typing import Protocol

from playtroupe.model.errors import LaunchError
from playtroupe.model.size import Size


class Screen(Protocol):
    def feed(self, output: bytes) -> bytes:
        """Draws the game's output, and returns the replies to any queries in it."""

    def resize(self, size: Size) -> None: ...

    def text(self) -> str:
        """The rows, right-trimmed, without the blank ones at the bottom."""

    def styled(self) -> str: ...

    def cursor(self) -> tuple[int, int]: ...

    def mode(self, number: int) -> bool:
        """Whether a DEC private mode is set."""

    def alternate(self) -> bool: ...


def emulator(name: str | None = None) -> tuple[str, Callable[[Size], Screen]]:
    """Ghostty where it is installed, else pyte. `PLAYTROUPE_EMULATOR` picks one."""
    name = name or os.environ.get("PLAYTROUPE_EMULATOR") or None
    if name not in (None, "ghostty", "pyte"):
        raise LaunchError(f"PLAYTROUPE_EMULATOR is {name!r}.", "Set it to ghostty or pyte, or unset it.")
    if name != "pyte":
        try:
            from playtroupe.drivers.terminal.screens.ghostty import GhosttyScreen

            return "ghostty", GhosttyScreen
        except (ImportError, OSError) as error:
            if name:
                raise LaunchError(
                    f"Ghostty cannot be loaded: {error}", "Unset PLAYTROUPE_EMULATOR."
                ) from error
    from playtroupe.drivers.terminal.screens.pyte_screen import PyteScreen

    return "pyte", PyteScreen
