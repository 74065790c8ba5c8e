"""Experiments on a graphical game: going round one loop many times, and looking at a screen at other sizes."""

from playtroupe.model.actions import Resize, Use, Wait
from playtroupe.model.observation import Observation
from playtroupe.model.symptoms import Kind
from playtroupe.oracles.logic.growth import RETURNS, WEIGHING, has_grown
from playtroupe.oracles.logic.layouts import COMMON_SIZES
from playtroupe.perception.language import GOING_BACK
from playtroupe.search import tuning
from playtroupe.search.archive import Cell, Trace
from playtroupe.search.atlas import VIEW
from playtroupe.search.experiments.experiment import LONGEST_WAY, BotsGame, Experiment

_LONGEST_LOOP = 4


class _OnEachView(Experiment):
    _tried, _is_measured = "", False

    def follow(self, trace: Trace) -> None:
        """Where the scene cannot be read, a driver may measure neither layout nor memory."""
        seen = self._bot.step.seen
        self._is_measured |= bool(seen.counts or (seen.scene and not (seen.scene.is_opaque or seen.over)))

    def start(self) -> Cell | None:
        """The most visited of those that have been tried least."""
        if not self._is_measured:
            return None
        counts, views = self._bot.world.counts, self._bot.world.archive.of(VIEW)
        near = (cell for cell in views if cell.length <= LONGEST_WAY)
        view = min(
            near,
            key=lambda cell: (counts[f"{self.kind} {cell.name}"], -counts[f"views {cell.name}"]),
            default=None,
        )
        self._tried = f"{self.kind} {view.name}" if view else ""
        return view


class Looping(_OnEachView):
    kind, steps, reason = Kind.LEAK, 40, "goes round a loop, to see what grows"

    def script(self, game: BotsGame, trace: Trace) -> None:
        bot, loop, text = self._bot, list[Use | Wait](), game.screen
        bot.world.counts.add(self._tried)
        while len(loop) < _LONGEST_LOOP and not (loop and game.screen == text):
            buttons = [each.name for each in self._view.seen.controls if each.box]
            weights = [
                tuning.FAVOUR**2 if loop and GOING_BACK.search(each) else bot.taste(each) for each in buttons
            ]
            loop.append(Use(bot.chance.choices(buttons, weights)[0]) if buttons else Wait(500))
            game.play(loop[-1:])
        first: Observation | None = None
        for round_ in range(RETURNS + 3):
            if game.screen == text and not round_ % (RETURNS // 2 + 1):
                game.play([WEIGHING])
                if first and not has_grown(first, self._view.seen):
                    return
                first = self._view.seen
            if game.screen == text:
                game.play(loop)


class Resizing(_OnEachView):
    kind, steps, reason = Kind.LAYOUT, 8, "looks at this screen at a common size"

    def start(self) -> Cell | None:
        view = super().start()
        return None if self._bot.world.counts[self._tried] else view

    def script(self, game: BotsGame, trace: Trace) -> None:
        self._bot.world.counts.add(self._tried)
        if self._bot.step.where.scene.resizes:
            game.play(map(Resize, COMMON_SIZES))
