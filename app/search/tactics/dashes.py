"""Plays an action or board game by rewinding: many short runs of held keys, then on from the best of them."""

import math
from collections.abc import Iterator

from playtroupe.model.actions import Action, Key, Wait
from playtroupe.perception.clutter import clutter
from playtroupe.search import tuning
from playtroupe.search.memory.archive import LONGEST_ROUTE, Cell, Trace
from playtroupe.search.player import Proposal
from playtroupe.search.state.bot import BotState

_USUAL_KEYS = ("Left", "Right", "Up", "Down", "Space", "Enter", *"wasdhjklizxcfunm123456789,.")
_STAGES_THAT_TRY_KEYS, _MOST_HINTED_KEYS = 3, 20


class Dashes:
    def __init__(self, bot: BotState, step_ms: int) -> None:
        self._bot, self._pause = bot, Wait(step_ms)
        self._stages: list[Cell] = []
        """Each is a few moves on from the one before. The dashes start from the last."""
        self._best: tuple[float, Cell] | None = None
        self._tries = self._deaths = self._setbacks = self._record = 0
        self._trials: list[Action] = []
        self._stages_tried = 0
        self._effects: set[object] = set()
        self._prose: set[str] = set()

    @property
    def fit(self) -> bool:
        here = self._bot.here
        return not (here.view.seen.reads_lines or here.room or here.view.menu or here.view.seen.controls)

    def start(self) -> Cell | None:
        """Where the next dash has to begin, once there has been one."""
        if self._stages and self._tries >= tuning.DASHES_A_STAGE * (1 + tuning.MORE_DASHES * self._setbacks):
            self._end_stage()
        return self._stages[-1] if self._stages else None

    def give_up(self) -> None:
        """The way to the last stage no longer leads there."""
        self._stages, self._best, self._tries, self._deaths = [], None, 0, 0

    def _end_stage(self) -> None:
        doomed = self._deaths >= tuning.DOOMED * self._tries
        if self._best and not doomed and self._best[1].length < LONGEST_ROUTE:
            self._stages.append(stage := self._best[1])
            if stage.rank > self._record * tuning.CLEAR_RECORD:
                self._record, self._setbacks = stage.rank, 0
        else:
            self._setbacks = min(self._setbacks + 1, tuning.MOST_SETBACKS)
            back = min(2**self._setbacks, self._bot.chance.randint(2, tuning.MOST_STAGES_BACK))
            del self._stages[-back:]
        self._best, self._tries, self._deaths = None, 0, 0

    def _is_playing(self) -> bool:
        """New words mean a pause, a question or the end."""
        here = self._bot.here
        speaks = any(line.template not in self._prose and not line.readings for line in here.view.prose)
        return self.fit and not (speaks or here.view.seen.over or here.scored < 0)

    def _try_a_key(self) -> Iterator[Proposal]:
        """A key steers if, from one snapshot, it leaves another picture than waiting and the other keys do."""
        here, action = self._bot.here, self._trials.pop()
        for each in (action, self._pause):
            yield Proposal(each, "tries whether a key steers")
        look = here.view.seen.look, here.view.seen.cursor
        if isinstance(action, Key) and look not in self._effects and self._is_playing():
            self._bot.world.words.add("steers", action.name)
        self._effects.add(look)

    def _offer(self, worth: float, trace: Trace) -> None:
        if (score := self._bot.here.score) and (not self._best or worth > self._best[0]):
            self._best = (
                worth,
                self._stages[-1]._replace(trace=trace, length=len(trace.actions), rank=score.value),
            )

    def propose(self, start: Cell, trace: Trace) -> Iterator[Proposal]:
        bot, here, chance = self._bot, self._bot.here, self._bot.chance
        self._stages = self._stages or [start]
        self._prose = {line.template for line in here.view.prose}
        steers = bot.world.words["steers"]
        if not self._tries and self._stages_tried < _STAGES_THAT_TRY_KEYS:
            hinted = [key for key in bot.world.vocabulary["keys"] if not bot.world.replies[f"quits {key}"]]
            names = dict.fromkeys((*steers, *_USUAL_KEYS, *hinted[:_MOST_HINTED_KEYS]))
            self._trials, self._effects = [*map(Key, reversed(names)), self._pause], set()
            self._stages_tried, self._tries = self._stages_tried + 1, 1
        if self._trials:
            yield from self._try_a_key()
            return
        # It counts as a death until it is through, since a game that ends does not come back here.
        self._tries, self._deaths = self._tries + 1, self._deaths + 1
        moves: list[Action] = [*map(Key, steers), *[self._pause] * (bot.realtime or not steers)]
        script: list[Action] = []
        length, before = chance.choice(tuning.DASHES), here.score.value if here.score else 0
        while len(script) < length:
            script += [chance.choice(moves)] * (chance.choice(tuning.HELD_STEPS) if bot.realtime else 1)
        for step, action in enumerate(script, 1):
            yield Proposal(action, "tries for a higher score")
            if any(line.ending == "death" for line in here.fresh) or here.scored < 0 or not self.fit:
                return
            if here.scored and here.score and here.score.value > before and step >= tuning.SHORTEST_STAGE:
                self._offer(
                    tuning.WORTH_OF_A_DOUBLING * math.log2(here.score.value - before)
                    - clutter(here.view.seen.styled),
                    trace,
                )
        if self._is_playing() or (self.fit and here.scored > 0):
            self._deaths -= 1
            # With nothing scored, any way that lives will do, and one that has scored early is better.
            gained = bool(here.score and here.score.value > before)
            self._offer(-1e9 * (2 - gained) + chance.random(), trace)
