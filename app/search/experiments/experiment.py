"""What every experiment does. To add one, subclass this and put it in the list in `schedule.py`."""

import re
from collections.abc import Callable, Iterator

from playtroupe.model.actions import Action, Key, Text
from playtroupe.model.game import Setup
from playtroupe.model.symptoms import Kind
from playtroupe.perception.choices import choices
from playtroupe.perception.view import View
from playtroupe.search import features, tuning
from playtroupe.search.archive import Cell, Trace
from playtroupe.search.batches import Sighting
from playtroupe.search.bot import Bot
from playtroupe.search.player import Move

Script = Iterator[Move]
LONGEST_WAY = 150
_RICH = ((features.SCORE, features.MOST, features.COUNTER), (features.PROGRESS, features.VALUE))


class Experiment:
    """It has an episode to itself."""

    kind: Kind
    steps: int
    """About how many it takes at most."""
    keeps_files = False
    completed = 0
    """How many have come to a result that no oracle counts."""

    def __init__(self, bot: Bot, usual_moves: Callable[[], Script]) -> None:
        self._bot, self._usual_moves = bot, usual_moves

    def follow(self, trace: Trace) -> None:
        """After every step that can teach something."""

    def start(self) -> Cell | None:
        """Where it sets out from. None while it cannot be done."""
        raise NotImplementedError

    def script(self, trace: Trace) -> Script:
        raise NotImplementedError

    def sightings(self, setup: Setup) -> list[Sighting]:
        """What it has concluded by itself, once play is over."""
        return []

    @property
    def _view(self) -> View:
        return self._bot.step.view

    @property
    def _is_at_a_new_site(self) -> bool:
        return not self._bot.world.counts[f"visits {self._bot.step.location}"]

    def _somewhere_rich(self) -> Cell | None:
        """Where a number is at its highest, if there is such a place."""
        archive, chance = self._bot.world.archive, self._bot.chance
        for kinds in _RICH:
            usable = [each for kind in kinds for each in archive.of(kind) if 0 < each.length <= LONGEST_WAY]
            if usable:
                return chance.choices(usable, [1 / (tuning.PATIENCE + each.length) for each in usable])[0]
        return next((each for each in archive.of(features.PROGRESS) if each.length <= LONGEST_WAY), None)

    def _offered(self, words: re.Pattern[str]) -> tuple[Action, ...]:
        return next((inputs for label, inputs in choices(self._view).items() if words.search(label)), ())

    def _wander_until(self, done: Callable[[], object]) -> Script:
        for _ in range(tuning.PATIENCE):
            if done():
                return
            yield from self._usual_moves()

    def _yes(self) -> Action:
        return Text("y") if self._view.seen.reads_lines else Key("y")
