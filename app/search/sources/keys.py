"""Keys that the screen does not offer, text typed key by key, and the inputs that the config names."""

import string
from collections.abc import Iterable, Iterator

from playtroupe.model.actions import Action, Key, Text
from playtroupe.model.keys import MODIFIERS
from playtroupe.search import tuning
from playtroupe.search.bot import Bot, plain
from playtroupe.search.player import Move
from playtroupe.search.sources.source import Source
from playtroupe.search.steps.step import Step
from playtroupe.search.words import common
from playtroupe.search.world import KEYS


class Keys(Source):
    name, prior = "keys", tuning.FAVOUR

    def offer(self, step: Step) -> list[Move] | None:
        bot, chance = self._bot, self._bot.chance
        if step.wants_line or not step.seen.takes_keys:
            return None
        named = step.where.scene.keys or bot.world.lists[KEYS] or common.LIKELY_KEYS
        # Graphical games use few keys, and each try costs twenty times what it does in a terminal.
        others = common.LIKELY_KEYS if step.seen.surface else common.OTHER_KEYS
        names = [chance.choice(keys) for keys in (common.LIKELY_KEYS, named, common.USUAL_KEYS, others)]
        priors = (tuning.FAVOUR, tuning.FAVOUR, 1.0, 1.0)
        moves = [plain(Key(name), "tries a key") for name in names]
        return bot.pick(
            [pair for pair in zip(priors, moves, strict=True) if pair[1].label[1:] not in MODIFIERS]
        )


class KeyRuns(Source):
    """Several keys that belong together: a count and a key, one key many times, or text that the screen shows."""

    name, suits_bursts = "runs of keys", False

    def learn(self, before: Step, move: Move | None, step: Step, gain: float) -> None:
        key = step.action.name if isinstance(step.action, Key) else ""
        if len(key) == 1 and key.isalnum() and step.had_effect and not (step.player or step.seen.surface):
            is_echoed = step.seen.text.count(key) == before.seen.text.count(key) + 1
            self._bot.world.counts.add(f"keys shown at {before.prompt}", 1 if is_echoed else -1)

    def offer(self, step: Step) -> Iterable[Move] | None:
        bot, chance = self._bot, self._bot.chance
        if step.wants_line or step.seen.surface or not step.seen.takes_keys:
            return None
        runs = ["a count"] if step.player and chance.random() < tuning.MINOR else []
        if not step.view.transcript and bot.world.counts[f"keys shown at {step.prompt}"] > 0:
            runs += ["one key many times", "shown text"]
        if not runs:
            return None
        run = bot.at_prompt.choose(dict.fromkeys(runs, 1.0), chance)
        if run == "a count":
            names = (
                chance.choice("23456789"),
                chance.choice(chance.choice((string.ascii_letters, "hjklHJKL"))),
            )
            return [Move(Key(name), "gives a key a count", "", (run,)) for name in names]
        if run == "shown text":
            return self._copy()
        text = chance.choice("a1") * chance.choice(tuning.REPEATS)
        return [Move(Text(text, enter=False), f"types {run}", "", (run,), cost=1 + len(text) * tuning.SELDOM)]

    def _copy(self) -> Iterator[Move]:
        bot = self._bot
        for _ in range(tuning.REPEATS[-1]):
            yield Move(Key("Backspace"), "clears what it has typed", "", ("shown text",))
            if not bot.step.had_effect:
                break
        if lines := bot.step.view.prose:
            text = Text(bot.chance.choice(lines).prose, enter=False)
            yield Move(text, "types shown text", "", ("shown text",), cost=tuning.FAVOUR)


class Configured(Source):
    name, prior = "configured", 2.0

    def __init__(self, bot: Bot, inputs: tuple[Action, ...]) -> None:
        super().__init__(bot)
        self._candidates = [(1.0, plain(action, "tries an input from the config")) for action in inputs]

    def offer(self, step: Step) -> list[Move] | None:
        untried = [each for each in self._candidates if not self._bot.at_prompt.has_tried(each[1].label)]
        return self._bot.pick(untried or self._candidates)
