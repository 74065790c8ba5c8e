"""What a player or an oracle sees once the game has settled."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from playtroupe.model.size import STANDARD_SIZE, Size
from playtroupe.model.text import printed_text


class Activity(StrEnum):
    READY = "ready"
    EXITED = "exited"
    BUSY = "busy"
    BLOCKED = "blocked"
    SLEEPING = "sleeping"
    FLOODING = "flooding"
    OVER_LIMIT = "over-limit"


STALLED = frozenset({Activity.BUSY, Activity.BLOCKED, Activity.SLEEPING})


class Exit(NamedTuple):
    """One of the two is set."""

    code: int | None = None
    signal: str | None = None


class Fault(NamedTuple):
    """A fatal signal as seen from inside the process, whether or not the game caught it."""

    signal: str
    fatal: bool
    sent: bool
    frames: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Observation:
    text: str
    """The rows from the top, right-trimmed and joined by newlines."""
    styled: str = ""
    """The same rows with SGR sequences, and no other control characters."""
    size: Size = STANDARD_SIZE
    cursor: tuple[int, int] = (0, 0)
    cursor_visible: bool = True
    printed: str = ""
    """What came out since the last action, with escape codes and what scrolled away. Long output keeps its end."""
    reads_lines: bool = False
    """The game gets input only when Enter is pressed."""
    full_screen: bool = False
    """The game draws in place, and does not just print line after line."""
    takes_clicks: bool = False
    timer_ms: int | None = None
    """When the game will next act by itself, if that is known."""
    activity: Activity = Activity.READY
    input_unread: bool = False
    exit: Exit | None = None
    fault: Fault | None = None
    limit: str | None = None
    """The limit that it went over: `memory` or `processes`."""
    seconds: float = 0.0
    """The real time that the step took."""

    @property
    def output(self) -> str:
        """`printed` as plain text. Most steps never need it."""
        return printed_text(self.printed)

    @property
    def over(self) -> bool:
        """Nothing more can be played."""
        if self.activity is Activity.READY:
            return False
        return self.activity not in STALLED or self.input_unread
