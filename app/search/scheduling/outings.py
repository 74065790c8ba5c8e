"""How long a bot explores from where it stands: for as long as new things keep coming."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from playtroupe.evidence.checkpoints import Checkpoints
from playtroupe.search import tuning
from playtroupe.search.memory.archive import LONGEST_ROUTE, Cell, FrontierKind, Trace
from playtroupe.search.player import Proposal
from playtroupe.search.state.bot import BotState
from playtroupe.search.tactics.moves import Moves

_REFUSALS_TO_GIVE_UP = 200


class Start(NamedTuple):
    target: Cell | None
    trace: Trace
    replayed: int
    """The steps that it took to get here, less those that a snapshot spared."""
    episode: int


class Outings:
    def __init__(self, bot: BotState, moves: Moves, checkpoints: Checkpoints[object] | None) -> None:
        self._bot, self._moves, self._checkpoints = bot, moves, checkpoints

    def _allowance(self, start: Start) -> tuple[float, float, int]:
        """The steps that it has with nothing new, the worth of a discovery in steps, and the most steps."""
        bot, here, rewinds = self._bot, self._bot.here, bool(self._bot.warm_seeds)
        often = tuning.BRIEF_OUTING_CHANCE_WHEN_REWINDING if rewinds else tuning.BRIEF_OUTING_CHANCE
        # Maps and rooms take walking, whatever is to be done there. In a graphical game each return is a launch.
        walks = here.player or here.view.seen.surface or (here.room and not rewinds)
        brief = start.target and not walks and bot.chance.random() < often
        scale = tuning.BRIEF_OUTING if brief else 1
        for_the_way = start.replayed * (
            tuning.PATIENCE_PER_STEP_WHEN_BRIEF if brief else tuning.PATIENCE_PER_STEP
        )
        patience = min(tuning.MOST_PATIENCE, max(tuning.LEAST_PATIENCE * scale, for_the_way))
        if bot.code and bot.code.code.probes and not here.view.seen.surface:
            scale *= tuning.PATIENCE_WITH_CODE
            patience *= tuning.PATIENCE_WITH_CODE
        longest = tuning.LONGEST_EXPLORATION
        if here.view.seen.surface:
            longest = min(
                tuning.LONGEST_GRAPHICAL_EXPLORATION, tuning.FIRST_GRAPHICAL_EXPLORATION * start.episode
            )
        if rewinds and not walks:
            longest = bot.chance.choice(tuning.OUTINGS)
        return max(patience, bot.launch_steps), scale, max(longest, bot.launch_steps)

    def _has_become_cheap(self) -> bool:
        """A parser game has its first snapshots, and from now on short outings will do."""
        bot = self._bot
        settled = bot.warm_seeds and bot.world.habits["asked for the score"]
        return bool(self._checkpoints and bot.here.room and not settled and self._checkpoints.setups())

    def explore(self, start: Start, gained: Callable[[], float]) -> Iterator[Proposal]:
        bot, here, actions = self._bot, self._bot.here, start.trace.actions
        left, scale, longest = self._allowance(start)
        gain, refusals, gathered = gained(), 0, 0
        depth: object = ()
        bot.gathers = not (start.target and start.target.kind is FrontierKind.POSITION)
        end = len(actions) + (longest if bot.gathers else max(tuning.OUTING_FROM_A_SQUARE, bot.launch_steps))
        while (
            left > 0
            and len(actions) < end
            and refusals < _REFUSALS_TO_GIVE_UP
            and not self._has_become_cheap()
        ):
            refusals += 1
            # Coming back to a haul costs as much as gathering it did.
            if here.whereabouts.gathered > gathered and bot.gathers:
                gathered, left = here.whereabouts.gathered, max(left, tuning.STEPS_TO_GATHER_MORE)
                end = max(end, min(LONGEST_ROUTE, len(actions) + tuning.STEPS_TO_GATHER_MORE))
            # A large game always has something new to say, and a level that leads nowhere would hold the bot.
            if here.player and here.depth != depth:
                depth, end = here.depth, len(actions) + tuning.STEPS_PER_LEVEL
            for proposal in self._moves.next_moves():
                yield proposal
                left, refusals = left - 1, 0
            most = max(tuning.MOST_PATIENCE, bot.launch_steps)
            left = min(
                most,
                left + (gained() - gain) * tuning.STEPS_PER_GAIN * scale,
            )
            gain = gained()
            if bot.learning_paused:
                left = min(left, tuning.PATIENCE_WHEN_PAUSED)
            among_rooms = here.room and not here.is_asked
            if here.no_effect_streak > tuning.STUCK_STEPS * (
                tuning.STUCK_FACTOR_AMONG_ROOMS if among_rooms else 1
            ):
                self._moves.blame_last_effect()
                return
