"""Clicks on what a scene shows, and drags one thing onto another."""

from playtroupe.model.actions import Click, Drag
from playtroupe.perception.lines import template_of
from playtroupe.search import tuning
from playtroupe.search.player import Proposal
from playtroupe.search.state.bot import BotState
from playtroupe.search.tactics.tactic import Tactic

_DRAWS = 16
Target = tuple[str, tuple[int, int]]


class Pointing(Tactic):
    name = "pointing"

    def __init__(self, bot: BotState) -> None:
        self._bot = bot
        self._families: tuple[str, ...] = ()

    def _worth(self, *families: str) -> float:
        """They go from the narrowest to the widest, which takes the most failures to give up."""
        habits = self._bot.world.habits
        rates = (
            (tuning.POINTING_THAT_WORKED * habits[f"worked {each}"] + doubt)
            / (habits[f"tried {each}"] + doubt)
            for each, doubt in zip(families, tuning.DOUBTS_OF_POINTING, strict=False)
        )
        return max(tuning.LEAST_SUCCESS, min(1, *rates))

    def _click(self, target: Target) -> tuple[float, Proposal, tuple[str, ...]]:
        name, (x, y) = target
        label = f"click on {template_of(name)}"
        return self._worth(label), Proposal(Click(x, y), f"clicks on “{name}”", label, self.name), (label,)

    def _drag(self, source: Target, target: Target) -> tuple[float, Proposal, tuple[str, ...]]:
        what, where = (template_of(name.partition(" #")[0]) for name, _ in (source, target))
        families = f"drag {what} to {where}", f"drag {what}", f"drag at {self._bot.here.site}"
        drag = Drag(*source[1], *target[1], hold_ms=tuning.DROP_MS)
        proposal = Proposal(drag, f"drags “{source[0]}” to “{target[0]}”", families[0], self.name)
        return tuning.AIMED_DRAG * self._worth(*families), proposal, families

    def propose(self) -> list[Proposal] | None:
        bot, seen = self._bot, self._bot.here.view.seen
        if not (seen.scene and seen.surface and seen.takes_clicks) or seen.scene.pointer_locked:
            return None
        pick, surface = bot.chance.choice, seen.surface
        things = [(each.name, each.at) for each in seen.scene.things if each.at]
        controls = [
            (each.name, each.box.centre) for each in seen.controls if each.box and min(each.box.centre) >= 0
        ]
        anywhere = (
            "an open place",
            (bot.chance.randrange(surface.cols), bot.chance.randrange(surface.rows * 2 // 3)),
        )
        candidates = [self._click(pick(things)) for _ in range(_DRAWS if things else 0)]
        for _ in range(_DRAWS if controls or things else 0):
            source, target = (
                pick(controls or things),
                pick(pick([things or [anywhere], things or controls, controls or things, [anywhere]])),
            )
            candidates += [self._drag(source, target)] * (source != target)
        weights = [weight**2 for weight, _, _ in candidates]
        if not candidates or bot.chance.random() > tuning.POINTING * max(weights) ** 0.5:
            return None
        _, proposal, self._families = bot.chance.choices(candidates, weights)[0]
        return [proposal]

    def learn(self, proposal: Proposal | None) -> None:
        """The picture changes whatever is done, so only the words and numbers say whether it was taken."""
        if proposal and proposal.family == self.name:
            for family in self._families:
                self._bot.record(family, self._bot.here.advanced)
