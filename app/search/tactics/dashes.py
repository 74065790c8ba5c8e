"""Short runs of held keys from a kept score, for games whose picture is the play."""

from collections.abc import Iterator

from playtroupe.model.actions import Action, Key, Wait
from playtroupe.search import tuning
from playtroupe.search.memory.archive import Cell
from playtroupe.search.player import Proposal
from playtroupe.search.state.bot import BotState

_USUAL_KEYS = ("Left", "Right", "Up", "Down", "Space", "Enter", *"wasdhjklizxcfunm", *"123456789", ",", ".")
_PLACES_TO_TRY_KEYS = 4


class Dashes:
    """A key steers if, from one snapshot, it leaves another picture than waiting does, and brings up no words."""

    def __init__(self, bot: BotState, step_ms: int) -> None:
        self._bot, self._pause = bot, Wait(step_ms)
        self._trials: list[Action] = []
        self._tried_from: list[str] = []
        self._prose: set[str] = set()
        self._effects: set[object] = set()
        self.testing_from: Cell | None = None
        """The next episodes have to start here."""

    @property
    def _keys(self) -> list[str]:
        return self._bot.world.words["steers"]

    @property
    def fit(self) -> bool:
        here = self._bot.here
        return not (here.view.seen.reads_lines or here.room or here.view.menu or here.view.seen.controls)

    def _try_a_key(self) -> Iterator[Proposal]:
        here, action = self._bot.here, self._trials.pop()
        self.testing_from = self.testing_from if self._trials else None
        yield Proposal(action, "tries whether a key steers")
        yield Proposal(self._pause, "tries whether a key steers")
        look = here.view.seen.look, here.view.seen.cursor
        # Of two keys that do the same, one is enough.
        if isinstance(action, Key) and look not in self._effects and self._is_playing():
            self._bot.world.words.add("steers", action.name)
        self._effects.add(look)

    def _is_playing(self) -> bool:
        here = self._bot.here
        speaks = any(line.template not in self._prose and not line.readings for line in here.view.prose)
        return self.fit and not speaks

    def propose(self, cell: Cell) -> Iterator[Proposal]:
        bot, chance = self._bot, self._bot.chance
        self._prose = {line.template for line in bot.here.view.prose}
        untried = len(self._tried_from) < _PLACES_TO_TRY_KEYS and cell.name not in self._tried_from
        if untried and not self._trials:
            hinted = [key for key in bot.world.vocabulary["keys"] if not bot.world.replies[f"quits {key}"]]
            names = dict.fromkeys((*self._keys, *_USUAL_KEYS, *hinted[:20]))
            self._trials = [*map(Key, reversed(names)), self._pause]
            self.testing_from, self._effects = cell, set()
            self._tried_from.append(cell.name)
        if self._trials:
            yield from self._try_a_key()
            return
        moves: list[Action] = [*map(Key, self._keys), *[self._pause] * bot.realtime]
        left = chance.choice(tuning.DASHES)
        while moves and left > 0 and not any(line.ending for line in bot.here.fresh):
            action = chance.choice(moves)
            for _ in range(count := chance.choice(tuning.HELD_STEPS)):
                yield Proposal(action, "tries for a higher score")
                if bot.here.no_effect and not bot.realtime:
                    break
            left -= count
