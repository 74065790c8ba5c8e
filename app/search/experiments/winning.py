"""Takes one other choice on a way that has won, and sees whether the game can still be won."""

import json

from playtroupe.model.actions import action_from_data, action_to_data
from playtroupe.model.game import Setup
from playtroupe.model.symptoms import Kind
from playtroupe.oracles.logic.dead_ends import LONGEST_SEARCH, Outlook, WinSearch, dead_end, moves_in
from playtroupe.search.archive import Cell, Trace
from playtroupe.search.batches import Sighting
from playtroupe.search.experiments.experiment import BotsGame, Experiment
from playtroupe.search.suspicions import sighting_at

_WIN, _DEAD_END, _LONGEST_WIN = "win", "dead end", 60


class Winning(Experiment):
    kind, steps, reason = Kind.UNWINNABLE, LONGEST_SEARCH // 2, "tests whether it can still win"

    def follow(self, trace: Trace) -> None:
        if len(trace.actions) <= _LONGEST_WIN and any(
            line.ending == "victory" for line in self._bot.step.said
        ):
            self._bot.world.archive.offer(_WIN, "", trace, len(trace.actions))

    def start(self) -> Cell | None:
        win, counts = self._bot.world.archive.get(_WIN, ""), self._bot.world.counts
        if not win:
            return None
        # Late steps come first: the player has most to lose there.
        steps = [
            each for each in range(win.length) if not counts[f"no other choice {win.trace.states[each]}"]
        ]
        least = min(
            steps[::-1], key=lambda each: counts[f"other choices {win.trace.states[each]}"], default=None
        )
        return None if least is None else win._replace(length=least)

    def script(self, game: BotsGame, trace: Trace) -> None:
        world, state = self._bot.world, trace.states[-1]
        if not (win := world.archive.get(_WIN, "")):
            return
        winning, moves = win.route, moves_in(self._view)
        world.counts.add(f"other choices {state}")
        others = (each for each in moves if moves[each] != tuple(winning[len(trace.actions) :][:1]))
        if (
            label := next((each for each in others if not world.counts.add(f"chose {state} {each}")), None)
        ) is None:
            world.counts.add(f"no other choice {state}")
            return
        game.play(moves[label])
        said, length = self._bot.step.said, len(trace.actions)
        reply = next((line.template for line in said if not line.readings), "")
        if not reply or any(line.ending for line in said) or world.archive.get(_DEAD_END, reply):
            return
        search = WinSearch(winning, self._view, lambda: self._view.seen)
        game.play(search.actions())
        if search.outlook is not Outlook.UNKNOWN:
            self.completed += 1
        if search.outlook is Outlook.UNWINNABLE:
            notes = [label, [*map(action_to_data, winning)], len(search.states)]
            world.notes.put(f"{_DEAD_END} {reply}", json.dumps(notes))
            world.archive.offer(_DEAD_END, reply, trace, length)

    def sightings(self, setup: Setup) -> list[Sighting]:
        found, world = [], self._bot.world
        for cell in world.archive.of(_DEAD_END):
            label, winning, states = json.loads(world.notes[f"{_DEAD_END} {cell.name}"])
            symptom = dead_end(label, cell.name, [*map(action_from_data, winning)], states)
            found.append(sighting_at(cell, symptom, setup))
        return found
