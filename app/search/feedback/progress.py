"""Novelty in what the player has and has reached: equipment, amounts, counters and levels."""

import math
from itertools import islice

from playtroupe.search import tuning
from playtroupe.search.feedback.feedback import Feedback, Step
from playtroupe.search.memory.archive import FrontierKind
from playtroupe.search.state.bot import BotState
from playtroupe.search.state.situation import ASKING_FOR_THE_SCORE
from playtroupe.search.state.status_values import magnitude

_MOST_PEAKS_AT_A_SITE, _AMOUNTS_OF_A_RESOURCE = 12, 4
# The same level is another level under another seed, so a few ways to each are kept.
_SEEDS_PER_LEVEL = 8
_BEST = FrontierKind.BEST


class Equipment(Feedback):
    name = "equipment"

    def register(self, step: Step) -> float:
        here, archive = self._bot.here, self._bot.world.archive
        if not step.can_go_on:
            return 0
        where, rank = here.place, here.level
        if not (here.room or here.player):
            lateness = min(tuning.MOST_RANKS_FOR_LATENESS, len(step.trace.actions) // tuning.STEPS_PER_RANK)
            where, rank = here.site, max(0, here.level + here.status.wealth - lateness)
        return tuning.BETTER_EQUIPPED if archive.offer(FrontierKind.EQUIPPED, where, step.trace, rank) else 0


class Amounts(Feedback):
    name = "amounts"

    def __init__(self, bot: BotState) -> None:
        self._bot, self._steps = bot, 0
        self._since: dict[str, tuple[str, int]] = {}
        """What holds now, by its subject, and the step from which it has."""

    def follow(self, learning: bool) -> None:
        """Counts the play spent after each line and at each amount. Where it is least, a visit is worth most."""
        here = self._bot.here
        self._steps += learning
        if here.room:
            return
        for line in here.fresh:
            if line.template not in self._since:
                self._since[line.template] = (line.template, self._steps)
        for name in here.status.moved:
            self._count(name)
            self._since[name] = (f"{name}={magnitude(here.status.values[name])}", self._steps)

    def _count(self, subject: str) -> None:
        condition, since = self._since.get(subject, ("", self._steps))
        if since < self._steps:
            self._bot.world.seen.add(f"under {condition}", self._steps - since)

    def finish(self) -> None:
        for subject in self._since:
            self._count(subject)
        self._since.clear()

    def register(self, step: Step) -> float:
        here, world, gain = self._bot.here, self._bot.world, 0.0
        if here.room or not step.can_go_on:
            return 0
        status, archive = here.status, world.archive
        for name in status.moved:
            rank = magnitude(status.values[name])
            if not world.seen.add(amount := f"{name}={rank}") and world.seen.add(f"amounts {name}"):
                gain = max(gain, tuning.NEW_AMOUNT)
            # What has only ever had one value is a price or a rule.
            if world.seen[f"amounts {name}"] > 1:
                archive.offer(FrontierKind.AMOUNT, amount, step.trace)
                if archive.offer(FrontierKind.PEAK, name, step.trace, rank):
                    gain = max(gain, tuning.NEW_PEAK)
        if here.site != here.site_before:
            # Gold counts for most at the prompt that asks a price.
            for name, value in islice(status.values.items(), _MOST_PEAKS_AT_A_SITE):
                if value and world.seen[f"amounts {name}"] > _AMOUNTS_OF_A_RESOURCE:
                    archive.offer(FrontierKind.PEAK, f"{name} at {here.site}", step.trace, magnitude(value))
        return gain * tuning.AMOUNTS_ON_A_MAP if here.player else gain


class Counters(Feedback):
    """Those that the game tells in passing, and that no status line keeps."""

    name = "counters"

    def register(self, step: Step) -> float:
        here, world, gain = self._bot.here, self._bot.world, 0.0
        for name in here.changed_counters if step.can_go_on else ():
            if (here.room or name not in here.status.values) and world.seen.add(f"counter {name}") >= 2:
                rank = magnitude(here.counters[name])
                gain += tuning.NEW_PEAK * world.archive.offer(
                    FrontierKind.PEAK, f"told {name}", step.trace, rank
                )
        return gain


class Levels(Feedback):
    name = "levels"

    def register(self, step: Step) -> float:
        here, world, gain = self._bot.here, self._bot.world, 0.0
        for name, value in here.depth if here.depth_changed and step.can_go_on else ():
            level = f"{name} {magnitude(value)}"
            if not world.seen.add(f"depth {level}"):
                gain += tuning.NEW_LEVEL
            variant = step.trace.seed % _SEEDS_PER_LEVEL
            world.archive.offer(FrontierKind.DEPTH, f"{level} {variant}", step.trace, magnitude(value))
        return gain


class Scores(Feedback):
    name = "score"

    def register(self, step: Step) -> float:
        here, world = self._bot.here, self._bot.world
        asked = here.typed == ASKING_FOR_THE_SCORE
        if not (score := here.score) or not (step.can_go_on or asked):
            return 0
        if (
            here.scored > 0
            and score.words
            and score.value > max((c.rank for c in world.archive.of(_BEST)), default=0)
        ):
            for cell in list(world.archive.of(_BEST)):
                world.archive.drop(cell)
            world.archive.offer(_BEST, score.words, step.trace, score.value)
        dead = any(line.ending == "death" for line in here.fresh)
        if here.room or dead or (here.scored <= 0 and world.archive.of(FrontierKind.SCORE)):
            return 0  # Among rooms, the expedition keeps its own.
        tier = str(int(tuning.TIERS_PER_DOUBLING * math.log2(1 + max(0, score.value))))
        is_new = not world.archive.get(FrontierKind.SCORE, tier)
        world.archive.offer(FrontierKind.SCORE, tier, step.trace)
        return tuning.NEW_SCORE * (is_new and here.scored > 0)
