"""What every experiment does. To add one, subclass this and put it in the list in `schedule.py`."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from greenlet import getcurrent, greenlet

from playtroupe.model.actions import Action
from playtroupe.model.game import Setup
from playtroupe.model.symptoms import Kind
from playtroupe.oracles.plan.facts import own_step
from playtroupe.oracles.plan.scripts import inputs_for
from playtroupe.oracles.reading import Reading
from playtroupe.perception.choices import choices
from playtroupe.perception.view import View
from playtroupe.plan import Game, Step, Stuck
from playtroupe.search import features, tuning
from playtroupe.search.archive import Cell, Trace
from playtroupe.search.batches import Sighting
from playtroupe.search.bot import Bot
from playtroupe.search.player import Move

LONGEST_WAY = 150
_RICH = ((features.SCORE, features.MOST, features.COUNTER), (features.PROGRESS, features.VALUE))


class BotsGame(Game):
    """A plan's `game`, for a script in the bots' own process. The script is a greenlet, which pauses at each move."""

    def __init__(self, bot: Bot, reason: str) -> None:
        self._bot, self._reason, self._now = bot, reason, Reading(bot.step.action, bot.step.seen, None)
        super().__init__(own_step(None, self._now, {}), list(choices(self._now.view)), self._request)

    def _request(self, how: str, what: object) -> tuple[Step, list[str]]:
        self.play(inputs_for((how, what), self._now, self._now.view))
        return self.step, self.options

    def play(self, moves: Iterable[Action | Move]) -> None:
        """Like `act`, for what the bots choose. Each is played before the next is asked for."""
        for each in moves:
            getcurrent().parent.switch(each if isinstance(each, Move) else Move(each, self._reason))
            self._now = now = Reading(self._bot.step.action, self._bot.step.seen, self._now)
            self.step, self.options = own_step(self.step, now, {}), list(choices(now.view))


class Experiment:
    """It has an episode to itself."""

    kind: Kind
    reason: str
    steps: int
    """About how many it takes at most."""
    keeps_files = False
    completed = 0
    """How many have come to a result that no oracle counts."""

    def __init__(self, bot: Bot, usual_moves: Callable[[], Iterator[Move]]) -> None:
        self._bot, self._usual_moves = bot, usual_moves

    def follow(self, trace: Trace) -> None:
        """After every step that can teach something."""

    def start(self) -> Cell | None:
        """Where it sets out from. None while it cannot be done."""
        raise NotImplementedError

    def script(self, game: BotsGame, trace: Trace) -> None:
        raise NotImplementedError

    def moves(self, trace: Trace) -> Iterator[Move]:
        script = greenlet(lambda: self.script(BotsGame(self._bot, self.reason), trace))
        with suppress(Stuck):
            while move := script.switch():
                yield move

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

    def _offers(self, words: re.Pattern[str]) -> bool:
        return any(map(words.search, choices(self._view)))

    def _wander_until(self, done: Callable[[], object]) -> Iterator[Move]:
        for _ in range(tuning.PATIENCE):
            if done():
                return
            yield from self._usual_moves()
