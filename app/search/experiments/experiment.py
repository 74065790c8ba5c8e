"""What every experiment does. To add one, subclass this and put it in the list in `schedule.py`."""

import re
from collections.abc import Callable, Iterator
from typing import Protocol

from playtroupe.model.actions import Action, Key, Text
from playtroupe.model.symptoms import Kind
from playtroupe.perception.choices import choices
from playtroupe.search import tuning
from playtroupe.search.memory.archive import Cell, FrontierKind, Trace
from playtroupe.search.player import Proposal
from playtroupe.search.state.bot import BotState

Script = Iterator[Proposal]
_RICH = (FrontierKind.EQUIPPED, FrontierKind.PEAK, FrontierKind.AMOUNT, FrontierKind.VALUE)


class Experiment(Protocol):
    """It has an episode to itself."""

    kind: Kind
    steps: int
    """About how many it takes at most."""
    keeps_files: bool = False
    _bot: BotState
    _usual_moves: Callable[[], Script]

    def __init__(self, bot: BotState, usual_moves: Callable[[], Script]) -> None:
        self._bot, self._usual_moves = bot, usual_moves

    def follow(self, trace: Trace) -> None:
        """After every step that can teach something."""
        return

    def start(self) -> Cell | None:
        """Where it sets out from. None while it cannot be done."""

    def script(self, trace: Trace) -> Script: ...

    def _somewhere_rich(self) -> Cell | None:
        archive, chance = self._bot.world.archive, self._bot.chance
        cells = (
            archive.pick(kind, chance, lambda cell: tuning.WAY_TO_A_SQUARE.at(cell.length)) for kind in _RICH
        )
        usable = [
            each
            for each in cells
            if each and not each.trace.stale and each.length <= tuning.WAY_TO_AN_EXPERIMENT
        ]
        return chance.choice(usable) if usable else None

    def _offered(self, words: re.Pattern[str]) -> tuple[Action, ...]:
        offered = choices(self._bot.here.view).items()
        return next((inputs for label, inputs in offered if words.search(label)), ())

    def _wander_until(self, done: Callable[[], object]) -> Script:
        for _ in range(tuning.STEPS_TO_FIND_A_CHOICE):
            if done():
                return
            yield from self._usual_moves()

    def _yes(self) -> Action:
        return Text("y") if self._bot.here.view.seen.reads_lines else Key("y")
