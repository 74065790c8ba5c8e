"""Holds inputs for seconds on end: to reach a far wall, or to finish what takes time, such as digging or loading."""

from collections.abc import Iterator

from playtroupe.model.actions import Hold
from playtroupe.model.keys import ARROWS
from playtroupe.search import tuning
from playtroupe.search.bandit import draw
from playtroupe.search.bot import Bot
from playtroupe.search.player import Move
from playtroupe.search.sources.graphical.steering import inputs_of
from playtroupe.search.sources.source import Source
from playtroupe.search.steps.step import Step


class LongHolds(Source):
    """Where the scene cannot be read, there is no ground to learn, and no thing to go for."""

    name, prior = "long holds", tuning.FAVOUR**2

    def __init__(self, bot: Bot) -> None:
        super().__init__(bot)
        self._credit = 0.0
        """In steps. Each step earns one, so these take half of the game's time at most."""

    def learn(self, before: Step, move: Move | None, step: Step, gain: float) -> None:
        self._credit = min(tuning.LONGEST_OUTING, self._credit + 1)

    def offer(self, step: Step) -> Iterator[Move] | None:
        scene = step.seen.scene
        if not (scene and scene.is_opaque and self._bot.realtime) or self._credit <= 0:
            return None
        names = [name for name in scene.keys if name != "Escape"] or inputs_of(step.seen)
        return self._holds(names) if names else None

    def _choose(self, names: list[str]) -> str:
        bot = self._bot
        weights = [bot.at_prompt.rate(f"long {name}") ** 0.25 * (1 + (name in ARROWS)) for name in names]
        return names[draw(weights, bot.chance)]

    def _holds(self, names: list[str]) -> Iterator[Move]:
        bot, chance, held = self._bot, self._bot.chance, list[str]()
        buttons = len(bot.step.seen.controls)
        for _ in range(chance.randint(1, 2 * tuning.TRIES)):
            if len(held) > 1 and chance.random() < tuning.OFTEN:
                held.remove(chance.choice(held))
            else:
                held = list({self._choose(names): None for _ in range(chance.randint(1, 2))})
            steps = chance.randint(2, chance.choice(tuning.LONG_HOLDS))
            parts, cost = tuple(f"long {name}" for name in held), float(steps)
            self._credit -= 2 * steps
            yield Move(
                Hold(tuple(held), steps * tuning.HOLD_MS), "keeps it down for long", "", parts, cost=cost
            )
            if not bot.step.had_effect or len(bot.step.seen.controls) > buttons:
                return
