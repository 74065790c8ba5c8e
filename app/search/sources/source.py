"""What every source of moves does. To add one, subclass this and put it in the list in `mixer.py`."""

from collections.abc import Iterable

from playtroupe.search.bot import Bot
from playtroupe.search.player import Move
from playtroupe.search.steps.step import Step


class Source:
    name = ""
    """Its record is kept under this, and roles favour it by this."""
    prior = 1.0
    """Its weight against the others, before anything is known."""
    suits_bursts = True
    """It offers a list, and does not need to see what each move does."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot

    def offer(self, step: Step) -> Iterable[Move] | None:
        """One move, or several that belong together. A generator finds each one's result in the bot's `step`."""
        return None

    def owes(self, step: Step) -> list[Move] | None:
        """What it has yet to try here, and wants made before any source is drawn."""
        return None

    def learn(self, before: Step, move: Move | None, step: Step, gain: float) -> None:
        """After every step that can teach something, whichever source it came from."""
