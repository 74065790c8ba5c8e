"""What keeps a game from being tested."""

from typing import NamedTuple


class Obstacle(NamedTuple):
    cause: str
    """A clause that follows "Could not test:"."""
    next_step: str
    screen: str = ""
    origin: str = ""
    """A blocked site whose script the game needs. The user may allow it."""

    @staticmethod
    def of_a_window() -> "Obstacle":
        return Obstacle(
            "the game opens a window of its own, and takes no input from the terminal",
            'Set driver = "desktop" in the config. `playtroupe doctor` says what that needs, such as the xvfb package.',
        )
