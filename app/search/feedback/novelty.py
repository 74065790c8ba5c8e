"""Asks every feedback what is new about a step."""

from playtroupe.model.observation import Activity
from playtroupe.model.results.yields import Yields
from playtroupe.search.feedback.code import Nearness, NewCode, Variables
from playtroupe.search.feedback.feedback import Feedback, Step
from playtroupe.search.feedback.progress import Amounts, Counters, Equipment, Levels, Scores
from playtroupe.search.feedback.scenes import Positions, Scenes
from playtroupe.search.feedback.screens import Lines, Places, States
from playtroupe.search.memory.archive import Trace
from playtroupe.search.memory.tables import RecentSet
from playtroupe.search.state.bot import BotState

FEEDBACKS: list[type[Feedback]] = [
    Places,
    Lines,
    Equipment,
    Amounts,
    Counters,
    Levels,
    Scores,
    States,
    Scenes,
    Positions,
    NewCode,
    Nearness,
    Variables,
]


class Novelty:
    def __init__(self, bot: BotState) -> None:
        self._bot, self._states = bot, RecentSet()
        self._feedbacks = [make(bot) for make in FEEDBACKS]
        self._steps, self._discoveries = 0, [0] * len(self._feedbacks)

    def follow(self, learning: bool) -> None:
        for feedback in self._feedbacks:
            feedback.follow(learning)

    def finish(self) -> None:
        for feedback in self._feedbacks:
            feedback.finish()

    def is_new_state(self) -> bool:
        return self._states.add(self._bot.here.state)

    def register(self, trace: Trace, new_state: bool) -> float:
        """Returns the step's worth."""
        here, total = self._bot.here, 0.0
        step = Step(trace, new_state, not here.no_effect and here.view.seen.activity is Activity.READY)
        self._steps += 1
        for index, feedback in enumerate(self._feedbacks):
            if gain := feedback.register(step):
                total += gain
                self._discoveries[index] += 1
        return total

    def move_counts_to(self, yields: Yields) -> None:
        for feedback, discoveries in zip(self._feedbacks, self._discoveries, strict=True):
            yields.count(f"feedback: {feedback.name}", discoveries, self._steps)
        self._steps, self._discoveries = 0, [0] * len(self._feedbacks)
