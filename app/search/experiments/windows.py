"""Experiments on a graphical game: going round one loop many times, and looking at a screen at other sizes."""

from playtroupe.model.actions import Resize, Use, Wait
from playtroupe.model.observation import Observation
from playtroupe.model.symptoms import Kind
from playtroupe.oracles.logic.growth import RETURNS, WEIGHING, has_grown
from playtroupe.oracles.logic.layouts import COMMON_SIZES
from playtroupe.perception.language import GOING_BACK
from playtroupe.search import tuning
from playtroupe.search.experiments.experiment import Experiment, Script
from playtroupe.search.memory.archive import Cell, FrontierKind, Trace
from playtroupe.search.player import Proposal
from playtroupe.search.state.bot import BotState

_LONGEST_LOOP = 4


def _next_view(bot: BotState, kind: Kind) -> Cell | None:
    """The most visited of those that have been tried least."""
    world = bot.world
    views = (
        cell for cell in world.archive.of(FrontierKind.VIEW) if cell.length <= tuning.WAY_TO_AN_EXPERIMENT
    )
    return min(
        views,
        key=lambda cell: (world.tries[f"{kind} {cell.name}"], -world.seen[f"view {cell.name}"]),
        default=None,
    )


class Looping(Experiment):
    kind, steps = Kind.LEAK, 40

    def start(self) -> Cell | None:
        self._view = _next_view(self._bot, self.kind)
        return self._view

    def script(self, trace: Trace) -> Script:
        here, chance, loop = self._bot.here, self._bot.chance, list[Use | Wait]()
        self._bot.world.tries.add(f"{self.kind} {self._view and self._view.name}")
        text = here.view.seen.text
        while len(loop) < _LONGEST_LOOP and not (loop and here.view.seen.text == text):
            buttons = [each.name for each in here.view.seen.controls if each.box]
            weights = [self._bot.taste(each) + 9 * bool(loop and GOING_BACK.search(each)) for each in buttons]
            loop.append(Use(chance.choices(buttons, weights)[0]) if buttons else Wait(500))
            yield Proposal(loop[-1], "looks for a loop")
        first: Observation | None = None
        for round_ in range(RETURNS + 3):
            if here.view.seen.text == text and not round_ % (RETURNS // 2 + 1):
                yield Proposal(WEIGHING, "waits, to see how much memory is held")
                if first and not has_grown(first, here.view.seen):
                    return
                first = here.view.seen
            if here.view.seen.text == text:
                yield from (Proposal(each, "goes round a loop, to see what grows") for each in loop)


class Resizing(Experiment):
    kind, steps = Kind.LAYOUT, 8

    def start(self) -> Cell | None:
        self._view = view = _next_view(self._bot, self.kind)
        return view if view and not self._bot.world.tries[f"{self.kind} {view.name}"] else None

    def script(self, trace: Trace) -> Script:
        self._bot.world.tries.add(f"{self.kind} {self._view and self._view.name}")
        for size in COMMON_SIZES if self._bot.here.whereabouts.scene.resizes else ():
            yield Proposal(Resize(size), "looks at this screen at a common size")
