"""What every feedback does. To add one, subclass this and put it in the list in `novelty.py`."""

from typing import NamedTuple, Protocol

from playtroupe.search.memory.archive import Trace
from playtroupe.search.state.bot import BotState


class Step(NamedTuple):
    trace: Trace
    """The episode so far, which is the route to any frontier that the step opens."""
    new_state: bool
    can_go_on: bool
    """It had an effect, and the game waits for more: a later episode could set out from here."""


class Feedback(Protocol):
    name: str
    """Its discoveries are counted under this."""
    _bot: BotState

    def __init__(self, bot: BotState) -> None:
        self._bot = bot

    def register(self, step: Step) -> float:
        """Offers the archive any frontier that the step opens or improves. Returns what the step was worth."""

    def follow(self, learning: bool) -> None:
        """After every step, also on a route that is only being replayed."""
        return

    def finish(self) -> None:
        """The episode is over."""
        return
