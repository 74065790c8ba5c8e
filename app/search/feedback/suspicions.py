"""What only many episodes together can suggest: a control that never works, and a place with no way on."""

import re
from dataclasses import replace

from playtroupe.model.game import Setup
from playtroupe.model.replay import Replay
from playtroupe.model.symptoms import Symptom
from playtroupe.oracles import suspicions
from playtroupe.perception.lines import template_of
from playtroupe.search.batches import Sighting
from playtroupe.search.memory.archive import Cell, FrontierKind, Trace
from playtroupe.search.player import Proposal
from playtroupe.search.state.bot import TRIES_OF_A_DEAD_CONTROL, BotState

_SITUATIONS_OF_A_DEAD_CONTROL = 3
_LARGEST_TRAP, _ACTIONS_IN_EACH_PLACE_OF_A_TRAP = 8, 60
_MAY_DO_NOTHING = re.compile(
    r"redraw|refresh|wait|rest|stay|pass|skip|back|cancel|nothing|pause|sound|mute|music|save|look|menu",
    re.IGNORECASE,
)
_PLAIN_LABEL = re.compile(r"[A-Za-z]{3,}(?: [A-Za-z]+){0,3}")
_GOAL, _OPEN = "goal", "open"


class Suspicions:
    def __init__(self, bot: BotState) -> None:
        self._bot = bot

    def learn(self, proposal: Proposal | None, trace: Trace, past_goal: bool) -> None:
        here, world = self._bot.here, self._bot.world
        if here.place != here.place_before and here.place_before:
            world.words.add(f"leads {here.place_before}", here.place)
        if past_goal:
            world.words.add(f"leads {here.place}", _GOAL)
            world.habits.add("goals seen")
        elif here.player or any(line.ending for line in here.fresh):
            world.words.add(f"leads {here.place}", _OPEN)
        elif here.fresh and not world.replies[f"first line {here.place}"]:
            world.replies.put(f"first line {here.place}", here.fresh[0].template)
        if (
            not (proposal and proposal.control)
            or world.habits[f"worked control {(label := template_of(proposal.control))}"]
        ):
            return
        idle = self._had_no_effect()
        self._bot.record(f"control {label}", not idle)
        if idle:
            world.words.add(f"idle in {label}", f"{here.state} {here.level}")
            world.archive.offer(FrontierKind.IDLE_CONTROL, label, trace)

    def _had_no_effect(self) -> bool:
        here, code = self._bot.here, self._bot.code
        if (code and code.moved) or here.view.seen.state != here.before.seen.state:
            return False
        if not here.view.transcript:
            return here.no_effect
        # The same menu, printed again with nothing added.
        shown = {line.text for line in here.before.prose}
        same = here.place == here.place_before and not here.view.seen.over
        return same and all(line.text in shown for line in here.fresh)

    def _closure(self, start: str) -> list[str] | None:
        """The places that can be reached from one, if they are few, well explored, and hold no ending."""
        world, places = self._bot.world, [start]
        for place in places:
            if (
                place in (_GOAL, _OPEN)
                or len(places) > _LARGEST_TRAP
                or world.seen[place] < _ACTIONS_IN_EACH_PLACE_OF_A_TRAP
            ):
                return None
            places += [other for other in world.words[f"leads {place}"] if other not in places]
        return places

    def sightings(self, setup: Setup) -> list[Sighting]:
        world = self._bot.world

        def sighting(symptom: Symptom, cell: Cell) -> Sighting:
            actions = tuple(cell.trace.actions[: cell.length])
            return Sighting(symptom, Replay(replace(setup, seed=cell.trace.seed), actions, symptom), "")

        found = []
        trapped: set[str] = set()
        for cell in sorted(world.archive.all(), key=lambda cell: cell.length):
            if (
                cell.kind is FrontierKind.IDLE_CONTROL
                and _PLAIN_LABEL.fullmatch(cell.name)
                and not _MAY_DO_NOTHING.search(cell.name)
            ):
                tries, situations = (
                    world.habits[f"tried control {cell.name}"],
                    len(world.words[f"idle in {cell.name}"]),
                )
                worked = world.habits[f"worked control {cell.name}"]
                if (
                    not worked
                    and tries >= TRIES_OF_A_DEAD_CONTROL
                    and situations >= _SITUATIONS_OF_A_DEAD_CONTROL
                ):
                    action = str(cell.trace.actions[cell.length - 1])
                    found.append(sighting(suspicions.dead_control(cell.name, action, tries), cell))
            elif cell.kind is FrontierKind.PLACE and cell.length and world.habits["goals seen"]:
                places, line = self._closure(cell.name), world.replies[f"first line {cell.name}"]
                if places and line and trapped.isdisjoint(places):
                    trapped.update(places)
                    found.append(
                        sighting(suspicions.trap(line, len(places), sum(world.seen[p] for p in places)), cell)
                    )
        return found
