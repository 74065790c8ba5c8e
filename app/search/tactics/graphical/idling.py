"""Waits ever longer, up to hours of the game's time, for as long as its numbers rise by themselves."""

from collections.abc import Iterator

from playtroupe.model.actions import LONGEST_WAIT_MS, Wait
from playtroupe.perception.view import View
from playtroupe.search import tuning
from playtroupe.search.player import Proposal
from playtroupe.search.state.bot import BotState
from playtroupe.search.tactics.tactic import Tactic


def _offered(view: View) -> int:
    return sum(bool(control.box) for control in view.seen.controls)


class Idling(Tactic):
    name = "idling"

    def __init__(self, bot: BotState) -> None:
        self._bot = bot
        self._ticks = float(tuning.FIRST_TICKS)
        """How many of the game's timers and frames the waits may still run. Real time would not replay."""
        self._period = 1

    def follow(self) -> None:
        self._ticks = min(tuning.MOST_TICKS, self._ticks + tuning.TICKS_A_STEP)
        period = self._bot.here.view.seen.timer_ms or 1
        self._period = max(period, int(self._period * tuning.FADING_OF_A_PERIOD))

    def propose(self) -> Iterator[Proposal] | None:
        bot, seen = self._bot, self._bot.here.view.seen
        if not seen.scene or seen.scene.player or seen.timer_ms is None or not bot.virtual_clock:
            return None
        chance = tuning.IDLING * max(tuning.LEAST_SUCCESS, bot.success(f"idling {bot.here.site}", hope=1))
        return self._wait() if bot.chance.random() < chance else None

    def _wait(self) -> Iterator[Proposal]:
        bot, here, ms, site = self._bot, self._bot.here, tuning.FIRST_WAIT_MS, self._bot.here.site
        for turn in range(bot.chance.choice(tuning.WAITS)):
            if (ticks := ms / self._period) > self._ticks:
                return
            self._ticks -= ticks
            if turn:
                yield Proposal(Wait(ms), "waits while the numbers rise")
            else:
                # It ends on a tick, so that the time to the next one is the timer's whole period.
                to_a_tick = min(here.view.seen.timer_ms or 0, ms)
                yield Proposal(Wait(ms + to_a_tick), "waits to see what rises")
            was, now = (
                [int(n) for line in view.lines for n in line.numbers] for view in (here.before, here.view)
            )
            rose = any(after > before for before, after in zip(was, now, strict=False)) or len(now) > len(was)
            opened = _offered(here.view) > _offered(here.before)
            if not turn:
                bot.record(f"idling {site}", rose or opened)
            if opened or not rose:
                return
            ms = min(LONGEST_WAIT_MS, ms * tuning.LONGER_WAIT)
