"""What a step gives: features, each of which has a count and a best route. Every kind of novelty is one of these."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from playtroupe.model.actions import Use
from playtroupe.perception.language import QUITTING
from playtroupe.perception.lines import template_of
from playtroupe.search import tuning
from playtroupe.search.archive import Trace
from playtroupe.search.code_view import CodeView
from playtroupe.search.steps.step import Step
from playtroupe.search.steps.values import magnitude
from playtroupe.search.steps.whereabouts import square_name
from playtroupe.search.world import World

CODE, BRANCH, NEAR, LINE, PLACE, PROGRESS = "code", "branch", "near", "line", "place", "progress"
COUNTER, VALUE, MOST, SCORE, SQUARE, SCREEN = "counter", "value", "most", "score", "square", "screen"
BUTTON = "button"
OF_THE_PLAN = RULE, HIGHEST, CELL, SCRIPTED = "rule", "highest", "cell", "scripted"
KINDS = (
    *(CODE, BRANCH, NEAR, LINE, PLACE, PROGRESS, COUNTER, VALUE, MOST, SCORE, SQUARE, SCREEN, BUTTON),
    *OF_THE_PLAN,
)
_WIDEST_GAP, _VALUES_A_STEP = 80, 8


class Feature(NamedTuple):
    kind: str
    name: str
    worth: float
    rank: int | None = None
    """If it has one, it is only worth anything when it is higher than ever."""


def _in_the_code(step: Step, code: CodeView) -> Iterator[Feature]:
    if step.new_probes:
        yield Feature(CODE, str(step.new_probes[-1]), tuning.MAJOR)
    elif step.path.newest is not None and code.code.counts_every_step:
        yield Feature(CODE, str(step.path.newest), tuning.USUAL)
    if step.new_counts and code.code.counts_every_step:
        yield Feature(VALUE, f"count {step.new_counts[0]}", tuning.MINOR)
    for site, where, gap in step.signals.distances:
        if (line := code.unreached.decided_at(where)) in code.unreached.behind:
            yield Feature(NEAR, f"{line} {site} {gap < 0}", tuning.MINOR, max(0, _WIDEST_GAP - abs(gap)))


def _of_values(step: Step, world: World) -> Iterator[Feature]:
    for name, value in step.counted.items():
        yield Feature(COUNTER, f"{name}={magnitude(value)}", tuning.MINOR)
        yield Feature(MOST, name, tuning.SLIGHT, value)
    for name, held in islice(step.changed.items(), 2 if step.signals.memory else _VALUES_A_STEP):
        key = f"{name}={held if isinstance(held, str) or name[0] == '@' else magnitude(held)}"
        if (
            world.seen[f"{VALUE} {key}"]
            or world.counts.add(f"values of {name}") < tuning.VALUES_OF_A_VARIABLE
        ):
            yield Feature(VALUE, key, tuning.MINOR)
    if step.score and step.scored > 0:
        yield Feature(SCORE, str(magnitude(step.score.value)), tuning.MINOR, step.score.value)


def _of_the_place(step: Step, before: Step, length: int) -> Iterator[Feature]:
    if step.place != before.place:
        yield Feature(
            PLACE, step.place, tuning.USUAL if step.site != before.site and not step.told else tuning.MINOR
        )
        yield Feature(
            PROGRESS,
            step.place,
            tuning.SLIGHT,
            step.history.heard.bit_count() - length // tuning.STEPS_PER_RANK,
        )
    where = step.where
    if step.player:
        yield Feature(SQUARE, square_name("", step.player), tuning.SLIGHT)
    elif where.square and not where.died_at:
        yield Feature(SQUARE, square_name(where.scene.name, where.square), tuning.MINOR)
        if where.gathered > before.where.gathered:
            yield Feature(MOST, f"gathered in {where.scene.name}", tuning.MAJOR, where.gathered)
    elif not step.view.transcript or step.board != before.board:
        yield Feature(SCREEN, str(step.state), tuning.SLIGHT)
    for name in where.scene.entered:
        yield Feature(PLACE, f"scene {name}", tuning.MAJOR)


def was_pressed(button: str, world: World) -> bool:
    return bool(world.counts[f"pressed {button}"])


def _of_buttons(step: Step, before: Step, world: World) -> Iterator[Feature]:
    """One that has come up and has never been pressed is worth coming back for."""
    if isinstance(step.action, Use):
        world.counts.add(f"pressed {template_of(step.action.control)}")
    old = set(before.seen.controls)
    for control in step.seen.controls:
        if control.box and not (control in old or control.is_setting):
            name = template_of(control.name)
            if not (was_pressed(name, world) or QUITTING.search(name)):
                yield Feature(BUTTON, name, tuning.SLIGHT)


def features_of(step: Step, before: Step, length: int, world: World, code: CodeView | None) -> list[Feature]:
    """`length` is that of the route to the step."""
    features = [Feature(LINE, template, tuning.USUAL) for template in step.told]
    if code:
        features += _in_the_code(step, code)
    if step.seen.surface:
        features += _of_buttons(step, before, world)
    if step.had_effect:
        features += _of_values(step, world)
        features += _of_the_place(step, before, length)
    return features


class Worth(NamedTuple):
    gain: float
    """Of what is new."""
    rarity: float
    """Of the rarest feature, whether it is new or not."""
    opened: bool
    """The step is now the end of a route in the archive."""


def register(features: list[Feature], trace: Trace, world: World, can_go_on: bool) -> Worth:
    """Counts the features, and offers the archive the route to each."""
    gain, rarity, opened = 0.0, 0.0, False
    seen, archive, length = world.seen, world.archive, len(trace.actions)
    handicap = 1 if trace.has_tinkered else 0
    for kind, name, worth, rank in features:
        count = seen.add(f"{kind} {name}")
        if rank is None:
            rarity = max(rarity, worth / (1 + count) ** 0.5)
            if not count:
                gain += worth
        elif can_go_on and (known := archive.get(kind, name)) and rank - handicap > known.rank:
            gain, rarity = gain + worth, max(rarity, worth)
        if can_go_on and archive.offer(kind, name, trace, length, (rank or 0) - handicap):
            opened = True
    # A page of help is one discovery, however many lines it has.
    return Worth(min(gain, 2 * tuning.MAJOR), rarity, opened)
