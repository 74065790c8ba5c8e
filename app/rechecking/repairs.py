"""Small changes to a way that may bring it back on course: an input added, replaced or left out."""

import random
import re
from collections.abc import Iterator

from playtroupe.model.actions import ENTER, Action, Key, Text
from playtroupe.model.observation import Observation
from playtroupe.perception.choices import choices
from playtroupe.perception.view import View
from playtroupe.rechecking.ways import Leg, Stop, Walk, Walker, Way
from playtroupe.search.sources.substitution import substitutes

_LINES = tuple(map(Text, ("", "y", "n", "1", "Ada", "yes")))
_KEYS = (ENTER, *map(Key, ("Space", "y", "n", "1", "Escape", "Down", "Up")))
_LOOKS = ("look", "status", "inventory", "score")
_LONGEST_ROUND = 3
_MOST_OFFERED, _MOST_COMPARED, _LEGS_BACK, _MOST_VERBS = 12, 16, 3, 40


def _offered(seen: Observation) -> list[tuple[Action, ...]]:
    view = View(seen)
    answers = [(Text(answer),) for answer in view.question.answers] if seen.reads_lines else []
    return [*choices(View(seen)).values(), *answers][:_MOST_OFFERED]


def _additions(seen: Observation) -> list[Way]:
    usual = _LINES if seen.reads_lines else _KEYS if seen.takes_keys or not seen.controls else ()
    inputs = dict.fromkeys((*((each,) for each in usual[:2]), *_offered(seen), *((each,) for each in usual)))
    return [] if seen.over else [tuple(Leg(action, changed=True) for action in each) for each in inputs]


def _compared(stop: Stop) -> list[tuple[Action]]:
    """What the game compared the input with, such as a command's new name."""
    comparisons = stop.seen.signals.comparisons if stop.seen.signals else ()
    chance = random.Random(0)
    found = (
        each for comparison in comparisons for each in substitutes(stop.played[-1], comparison, chance, ())
    )
    return [(action,) for action in dict.fromkeys(found)][:_MOST_COMPARED]


def added_at(walk: Walk, index: int) -> Iterator[Way]:
    seen = walk.stops[index - 1].seen if index else walk.first
    return ((*walk.way[:index], *added, *walk.way[index:]) for added in _additions(seen))


def _answered(walk: Walk, index: int) -> Iterator[Way]:
    """The leg now meets a question, and leads where it once did only after the answer."""
    way, leg = walk.way, walk.way[index]
    asking = leg._replace(saw="", mark=leg.mark._replace(ran=()))
    for *moves, last in _additions(walk.stops[index].seen):
        answer = last._replace(saw=leg.saw, mark=leg.mark._replace(chose=""))
        yield (*way[:index], asking, *moves, answer, *way[index + 1 :])


def replaced_at(walk: Walk, index: int) -> Iterator[Way]:
    way, stop = walk.way, walk.stops[index]
    for *moves, last in dict.fromkeys((*_offered(stop.before), *_compared(stop))):
        if (*moves, last) != stop.played:
            legs = (
                *(Leg(move, changed=True) for move in moves),
                stop.leg._replace(action=last, changed=True),
            )
            yield (*way[:index], *legs, *way[index + 1 :])


def with_other_verbs(walker: Walker, walk: Walk, index: int) -> Iterator[Way]:
    """A command's new name is most likely among the words of the game's help."""
    way = walk.way
    if index >= len(way) or not isinstance(typed := way[index].action, Text) or " " not in typed.text:
        return
    asked = walker.walk((*way[:index], Leg(Text("help"), changed=True)), walk.setup)
    words = re.findall(r"[a-z]{2,}", asked.stops[-1].seen.said.lower()) if asked.stops else []
    for verb in list(dict.fromkeys(words))[:_MOST_VERBS]:
        action = Text(f"{verb} {typed.text.partition(' ')[2]}")
        yield (*way[:index], way[index]._replace(action=action, changed=True), *way[index + 1 :])


def repairs(walk: Walk, lost_at: int) -> Iterator[Way]:
    """The fault may lie in any leg since the last that is known to have arrived. The likeliest come first."""
    lost_at = min(lost_at, len(walk.stops) - 1)
    arrived = max((index for index in range(lost_at) if walk.stops[index].arrived), default=-1)
    doubtful = range(lost_at, max(arrived, lost_at - _LEGS_BACK), -1)
    for index in doubtful:
        if index < len(walk.way) - 1:
            yield (*walk.way[:index], *walk.way[index + 1 :])
        if not walk.stops[index].offered:
            yield from added_at(walk, index)
        yield from _answered(walk, index)
        yield from replaced_at(walk, index)
    if arrived >= 0:  # Its own words may have come before a new question.
        yield from _answered(walk, arrived)


def with_a_look(walk: Walk) -> Iterator[Way]:
    """The way and one more input, which may show what its last step no longer does."""
    if walk.stops and not (seen := walk.stops[-1].seen).over:
        looks = [(Leg(Text(word), changed=True),) for word in _LOOKS] if seen.reads_lines else []
        yield from ((*walk.way, *more) for more in (*_additions(seen), *looks))


def repetitions(way: Way, steps: int) -> Iterator[Way]:
    """A game that now starts with more of something, or counts further, fails only after more of the same."""
    for length in range(1, min(len(way), _LONGEST_ROUND) + 1):
        yield way + way[-length:] * (steps // length)
    ends_of_runs = [index for index in range(1, len(way) - 1) if way[index - 1].action == way[index].action]
    for index in [each for each in ends_of_runs if each + 1 not in ends_of_runs][-_LEGS_BACK:]:
        for more in (1, 2, 3, 5, 10):
            yield (*way[: index + 1], *[way[index]._replace(step=0)] * more, *way[index + 1 :])
