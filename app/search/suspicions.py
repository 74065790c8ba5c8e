"""What only many episodes together can suggest: a control that never works, and a place with no way on."""

import re
from collections.abc import Iterator
from dataclasses import replace

from playtroupe.model.game import Setup
from playtroupe.model.symptoms import Symptom
from playtroupe.oracles import suspicions
from playtroupe.perception.lines import template_of
from playtroupe.search import tuning
from playtroupe.search.archive import Cell, Trace
from playtroupe.search.atlas import SITE
from playtroupe.search.batches import Sighting
from playtroupe.search.bot import TRIES_OF_A_DEAD_CONTROL
from playtroupe.search.player import Move
from playtroupe.search.steps.step import Step
from playtroupe.search.world import World

_SITUATIONS_OF_A_DEAD_CONTROL = 3
_LARGEST_TRAP, _ACTIONS_IN_EACH_PLACE_OF_A_TRAP = 8, 60
_MAY_DO_NOTHING = re.compile(
    r"redraw|refresh|wait|rest|stay|pass|skip|back|cancel|nothing|pause|sound|mute|music|save|look|menu",
    re.IGNORECASE,
)
_PLAIN_LABEL = re.compile(r"[A-Za-z]{3,}(?: [A-Za-z]+){0,3}")
_LEAVES = re.compile(r"\W*(?:leave|exit|(?:go )?back|return|cancel|close|done)\b", re.IGNORECASE)
_IDLE_CONTROL, _GOAL, _OPEN = "idle control", "goal", "open"


def sighting_at(cell: Cell, symptom: Symptom, setup: Setup) -> Sighting:
    return Sighting(symptom, replace(cell.replay(setup), expects=symptom), "")


def _did_nothing(before: Step, step: Step) -> bool:
    has_changed = any(not name.startswith("@") for name in step.changed)  # Memory changes with any input.
    if has_changed or step.seen.state != before.seen.state or step.seen.over:
        return False
    if not step.view.transcript:
        return not step.had_effect
    # The same menu, printed again with nothing added.
    shown = {line.text for line in before.view.prose}
    return step.site == before.site and all(line.text in shown for line in step.said)


class Suspicions:
    def __init__(self, world: World) -> None:
        self._world = world

    def learn(self, before: Step, move: Move | None, step: Step, trace: Trace, past_goal: bool) -> None:
        world = self._world
        here = before.location if step.seen.over else step.location
        if past_goal:
            world.lists.add(f"leads {here}", _GOAL)
            world.notes.put("a goal was seen", "yes")
        elif step.player or any(line.ending for line in step.said):
            world.lists.add(f"leads {here}", _OPEN)
        if before.where.scene.is_opaque:
            return  # What was pressed may be only a heading.
        if move and _LEAVES.match(move.control):
            stays = step.location == before.location and not step.seen.over
            world.counts.add(f"{'stayed in' if stays else 'left'} {before.location}")
            world.notes.put(f"way out of {before.location}", move.control)
        if not (move and move.control) or world.counts[f"worked {(label := template_of(move.control))}"]:
            return
        if step.view.transcript and before.options and not before.view.options:
            return  # The menu was not printed last time, so there is nothing to compare with.
        if _did_nothing(before, step):
            world.counts.add(f"idle {label}")
            world.lists.add(f"idle in {label}", f"{step.state} {step.history.heard.bit_count()}")
            world.archive.offer(_IDLE_CONTROL, label, trace, len(trace.actions))
        else:
            world.counts.add(f"worked {label}")

    def _closure(self, start: str, visits: int = _ACTIONS_IN_EACH_PLACE_OF_A_TRAP) -> list[str] | None:
        """The places that can be reached from one, if they are few, well explored, and hold no ending."""
        world, places = self._world, [start]
        for place in places:
            is_explored = world.counts[f"visits {place}"] >= visits
            if place in (_GOAL, _OPEN) or len(places) > _LARGEST_TRAP or not is_explored:
                return None
            places += [other for other in world.lists[f"leads {place}"] if other not in places]
        return places

    def _is_dead(self, label: str) -> bool:
        world = self._world
        if (
            not _PLAIN_LABEL.fullmatch(label)
            or _MAY_DO_NOTHING.search(label)
            or world.counts[f"worked {label}"]
        ):
            return False
        is_tried = world.counts[f"idle {label}"] >= TRIES_OF_A_DEAD_CONTROL
        return is_tried and len(world.lists[f"idle in {label}"]) >= _SITUATIONS_OF_A_DEAD_CONTROL

    def _closed_menus(self, setup: Setup) -> Iterator[Sighting]:
        world = self._world
        for cell in world.archive.of(SITE):
            tries = world.counts[f"stayed in {cell.name}"]
            if tries < TRIES_OF_A_DEAD_CONTROL or world.counts[f"left {cell.name}"] or not cell.length:
                continue
            places, line = self._closure(cell.name, tuning.TRIES), world.notes[f"first line {cell.name}"]
            # It has to have been entered from somewhere that it does not lead back to.
            outside = (each for each in world.archive.of(SITE) if each.length < cell.length)
            if places and line and all(each.name not in places for each in outside):
                symptom = suspicions.closed_menu(line, world.notes[f"way out of {cell.name}"], tries)
                yield sighting_at(cell, symptom, setup)

    def sightings(self, setup: Setup) -> list[Sighting]:
        world, found, trapped = self._world, list(self._closed_menus(setup)), set[str]()
        for cell in world.archive.of(_IDLE_CONTROL):
            if self._is_dead(cell.name):
                symptom = suspicions.dead_control(
                    cell.name, str(cell.route[-1]), world.counts[f"idle {cell.name}"]
                )
                found.append(sighting_at(cell, symptom, setup))
        cells = world.archive.of(SITE) if world.notes["a goal was seen"] else ()
        for cell in sorted(cells, key=lambda cell: cell.length):
            places, line = self._closure(cell.name), world.notes[f"first line {cell.name}"]
            if cell.length and places and line and trapped.isdisjoint(places):
                trapped.update(places)
                actions = sum(world.counts[f"visits {place}"] for place in places)
                found.append(sighting_at(cell, suspicions.trap(line, len(places), actions), setup))
        return found
