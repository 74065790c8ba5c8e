"""Clicks on what a scene shows, and drags one thing onto another."""

import math

from playtroupe.model.actions import Click, Drag
from playtroupe.perception.lines import template_of
from playtroupe.search import tuning
from playtroupe.search.player import Move
from playtroupe.search.sources.source import Source
from playtroupe.search.steps.step import Step

Target = tuple[str, tuple[int, int]]


def _click(target: Target) -> Move:
    name, (x, y) = target
    return Move(Click(x, y), f"clicks on “{name}”", f"click on {template_of(name)}")


def _drag(source: Target, target: Target) -> Move:
    """A target needs a few frames to notice what is over it."""
    what, where = (template_of(name.partition(" #")[0]) for name, _ in (source, target))
    drag, reason = (
        Drag(*source[1], *target[1], hold_ms=tuning.HOLD_MS),
        f"drags “{source[0]}” to “{target[0]}”",
    )
    return Move(drag, reason, f"drag {what} to {where}", (f"drag {what}", f"drag to {where}"))


class Pointing(Source):
    name, prior = "pointing", tuning.FAVOUR**2

    def offer(self, step: Step) -> list[Move] | None:
        bot, seen, pick = self._bot, step.seen, self._bot.chance.choice
        if not (seen.scene and seen.surface and seen.takes_clicks) or seen.scene.pointer_locked:
            return None
        things = [(each.name, each.at) for each in seen.scene.things if each.at]
        controls = [
            (each.name, each.box.centre) for each in seen.controls if each.box and min(each.box.centre) >= 0
        ]
        spot = bot.chance.randrange(seen.surface.cols), bot.chance.randrange(seen.surface.rows * 2 // 3)
        anywhere, candidates = [("an open place", spot)], []
        for _ in range(2 * tuning.TOURNAMENT if things or controls else 0):
            if things:
                candidates.append((1.0, _click(pick(things))))
            source = pick(controls or things)
            target = pick(pick([things or anywhere, things or controls, controls or things, anywhere]))
            if source != target:
                drag = _drag(source, target)
                candidates.append((math.prod(bot.at_prompt.rate(part) for part in drag.parts) ** 0.25, drag))
        return bot.pick(candidates)
