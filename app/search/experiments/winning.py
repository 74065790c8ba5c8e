"""Takes one other choice on a way that has won, and sees whether the game can still be won."""

import json

from playtroupe.model.actions import action_from_data, action_to_data
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.oracles.logic.dead_ends import LONGEST_SEARCH, Outlook, WinSearch, dead_end, moves_in
from playtroupe.search.experiments.experiment import Experiment, Script
from playtroupe.search.memory.archive import Cell, FrontierKind, Trace
from playtroupe.search.memory.world import World
from playtroupe.search.player import Proposal

_LONGEST_WIN = 60


def dead_ends(world: World) -> list[tuple[Symptom, Cell]]:
    found = []
    for cell in (cell for cell in world.archive.of(FrontierKind.DEAD_END) if not cell.trace.stale):
        label, winning, states = json.loads(world.replies[f"dead end {cell.name}"])
        found.append((dead_end(label, cell.name, [*map(action_from_data, winning)], states), cell))
    return found


class Winning(Experiment):
    kind, steps = Kind.UNWINNABLE, LONGEST_SEARCH // 2

    def follow(self, trace: Trace) -> None:
        if len(trace.actions) <= _LONGEST_WIN and any(
            line.ending == "victory" for line in self._bot.here.fresh
        ):
            self._bot.world.archive.offer(FrontierKind.WIN, "", trace)

    def start(self) -> Cell | None:
        win, tries = self._bot.world.archive.get(FrontierKind.WIN, ""), self._bot.world.tries
        if not win or win.trace.stale:
            return None
        # Late steps come first: the player has most to lose there.
        steps = [each for each in range(win.length) if not tries[f"no other choice {win.trace.marks[each]}"]]
        least = min(
            steps[::-1], key=lambda each: tries[f"other choices {win.trace.marks[each]}"], default=None
        )
        return None if least is None else win._replace(length=least)

    def script(self, trace: Trace) -> Script:
        here, world, mark = self._bot.here, self._bot.world, trace.marks[-1]
        if not (win := world.archive.get(FrontierKind.WIN, "")):
            return
        winning, moves = win.trace.actions[: win.length], moves_in(here.view)
        world.tries.add(f"other choices {mark}")
        usual = tuple(winning[len(trace.actions) :][:1])
        label = next(
            (each for each in moves if moves[each] != usual and not world.tries.add(f"chose {mark} {each}")),
            None,
        )
        if label is None:
            world.tries.add(f"no other choice {mark}")
            return
        yield from (Proposal(each, f"tries “{label}” on a way that wins") for each in moves[label])
        reply, way = here.reply, Trace(trace.seed, list(trace.actions), list(trace.marks))
        if (
            not reply
            or any(line.ending for line in here.fresh)
            or world.archive.get(FrontierKind.DEAD_END, reply.template)
        ):
            return
        search = WinSearch(winning, here.view, lambda: here.view.seen)
        yield from (Proposal(each, "looks for a win") for each in search.actions())
        self._bot.tested[self.kind] += search.outlook is not Outlook.UNKNOWN
        if search.outlook is Outlook.UNWINNABLE:
            notes = [label, [*map(action_to_data, winning)], len(search.states)]
            world.replies.put(f"dead end {reply.template}", json.dumps(notes))
            world.archive.offer(FrontierKind.DEAD_END, reply.template, way)
