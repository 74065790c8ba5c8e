"""Novelty inside the game: code first run, a loop run more often, a comparison brought nearer, a variable's value."""

from playtroupe.model.code.signals import COUNT_BITS
from playtroupe.search import tuning
from playtroupe.search.feedback.feedback import Feedback, Step
from playtroupe.search.memory.archive import FrontierKind
from playtroupe.search.state.bot import BotState
from playtroupe.search.state.status_values import magnitude

_WORST_GAP = 80


class NewCode(Feedback):
    name = "code"

    def __init__(self, bot: BotState) -> None:
        self._bot = bot
        self._offered: set[int] = set()

    def finish(self) -> None:
        self._offered.clear()

    def register(self, step: Step) -> float:
        code, archive = self._bot.code, self._bot.world.archive
        if not code:
            return 0
        if step.trace.actions and not self._offered.issuperset(code.path.branches):
            for line in (line for line in code.path.branches if line not in self._offered):
                self._offered.add(line)
                archive.offer(FrontierKind.CODE, str(line), step.trace, back=1)
        if not code.new_hits:
            return 0
        lines = code.new_lines or [
            line for hit in code.new_hits for line in code.code.probes[hit >> COUNT_BITS]
        ]
        if lines and step.can_go_on:
            archive.offer(
                FrontierKind.EFFECT, f"{lines[0]} {code.new_hits[0]}", step.trace, bool(code.new_lines)
            )
        return tuning.NEW_CODE if code.new_lines else tuning.NEW_COUNT


class Nearness(Feedback):
    name = "comparisons"

    def register(self, step: Step) -> float:
        code, world, gain = self._bot.code, self._bot.world, 0.0
        for site, where, gap in code.signals.distances if code and step.can_go_on else ():
            assert code
            if (line := code.unreached.decided_at(where)) in code.unreached.behind:
                name = f"{line} {site} {'below' if gap < 0 else 'above'}"
                if world.archive.offer(FrontierKind.EFFECT, name, step.trace, max(0, _WORST_GAP - abs(gap))):
                    gain = tuning.NEARER
        return gain


class Variables(Feedback):
    name = "variables"

    def register(self, step: Step) -> float:
        code, world, gain = self._bot.code, self._bot.world, 0.0
        for name in code.moved[: tuning.VARIABLES_A_STEP] if code and step.can_go_on else ():
            assert code
            value = code.signals.variables[name]
            if isinstance(value, int | float) and not isinstance(value, bool):
                value = magnitude(int(value)) if abs(value) < 1e18 else "huge"
            cell = f"{name}={value}"
            # One that takes many values is a roll, a position or a message, and would flood the archive.
            if world.seen[cell] or world.seen[f"values {name}"] < tuning.VALUES_OF_A_VARIABLE:
                if not world.seen.add(cell) and world.seen.add(f"values {name}"):
                    gain = tuning.NEW_VALUE
                world.archive.offer(FrontierKind.VALUE, cell, step.trace)
        return gain
