"""Says whether a walk really took the recorded way, and looks for the way again where it did not."""

import heapq
import itertools
import re
import time
from collections.abc import Iterator
from typing import NamedTuple

from playtroupe.evidence import labels
from playtroupe.evidence.code_index import probes_hit
from playtroupe.evidence.marking import nonsense_for
from playtroupe.model.actions import Key, Text, Use
from playtroupe.model.game import Setup
from playtroupe.model.observation import Observation
from playtroupe.model.replay import Origin, Replay
from playtroupe.perception.choices import label_of
from playtroupe.perception.language import DEATH, FAREWELL, QUITTING, VICTORY
from playtroupe.perception.lines import template_of
from playtroupe.perception.view import View
from playtroupe.rechecking import repairs
from playtroupe.rechecking.old_failure import OldFailure
from playtroupe.rechecking.ways import Leg, Stop, Walk, Walker, Way

_MOST_WALKS, _MOST_SECONDS = 250, 40
_MOST_ADDED_IN_A_ROW = 3


class Followed(NamedTuple):
    walk: Walk
    lost_at: int | None
    """The leg at which it left the way. None if it took all of it."""

    @property
    def progress(self) -> tuple[int, int]:
        """How many recorded steps are behind it, and how many legs are known to have arrived."""
        way = self.walk.way[: self.lost_at]
        if self.lost_at is None:
            return 10**9, 0
        arrived = [index for index, stop in enumerate(self.walk.stops[: self.lost_at]) if stop.arrived]
        return max((leg.step for leg in way[: max(arrived, default=-1) + 1]), default=0), len(arrived)


def _reply(stop: Stop) -> tuple[str, frozenset[int]]:
    said, action = labels.just_said(stop.seen), stop.played[-1]
    for word in action.text.split()[:1] if isinstance(action, Text) else ():
        said = re.sub(rf"(?i)\b{re.escape(word)}\b", "", said)
    return " ".join(said.split()), probes_hit(stop.seen)


def says_it_is_over(seen: Observation) -> bool:
    said = f"{labels.just_said(seen)}\n{seen.output}"
    return any(words.search(said) for words in (DEATH, VICTORY, FAREWELL))


def is_an_ending(stop: Stop) -> bool:
    wanted = f"{stop.leg.mark.chose} {getattr(stop.played[-1], 'text', '')}".strip()
    picked = label_of(stop.played[-1], View(stop.before))
    asked_to = (
        QUITTING.search(f"{wanted} {picked}")
        or wanted.lower() == "q"
        or stop.played[-1] in (Key("q"), Key("Q"))
    )
    return bool(asked_to or says_it_is_over(stop.seen))


class Follower:
    def __init__(self, walker: Walker, replay: Replay, failure: OldFailure | None) -> None:
        self._walker, self._replay, self._failure = walker, replay, failure
        self._origin = replay.origin or Origin()
        self._understood: dict[Way, bool] = {}
        self._arrived_once: set[Way] = set()

    def _was_understood(self, walk: Walk, index: int) -> bool:
        """A command that has lost its meaning gets the answer that nonsense gets."""
        stop = walk.stops[index]
        action = stop.played[-1]
        if isinstance(action, Use):
            return stop.offered or stop.leg.changed
        comparisons = stop.seen.signals.comparisons if stop.seen.signals else ()
        typed = (action.text if isinstance(action, Text) else str(action)).lower().split()[:1]
        if stop.offered or any(str(value).lower() in typed for each in comparisons for value in each.theirs):
            return True
        if isinstance(action, Key):
            return stop.seen.look != stop.before.look or stop.seen.over
        if not (nonsense := nonsense_for(action)):
            return not stop.leg.mark.chose
        way = (*walk.way[:index], Leg(nonsense, changed=True))
        if (key := (*way, stop.leg)) not in self._understood:
            other = self._walker.walk(way, walk.setup).stops[index:]
            self._understood[key] = not other or _reply(other[0]) != _reply(stop)
        return self._understood[key]

    def _took_the_last_leg(self, walk: Walk) -> bool:
        stop, failure = walk.stops[-1], self._failure
        if failure is None:
            return False  # A route's last leg has to show its goal.
        if walk.other and not walk.other.is_suspicion:
            return False
        if failure.ran(probes_hit(stop.seen)) and (stop.offered or not stop.leg.changed or stop.arrived):
            return True
        if stop.leg.changed and not (stop.by_code and stop.arrived):
            return False
        if failure.spans and not failure.function_ran(stop.seen) and failure.position is None:
            return False
        if stop.seen.exit and not (failure.sees_errors and failure.spans) and not is_an_ending(stop):
            return False
        asked = labels.is_recognised(self._origin.asked, labels.question(stop.before))
        if not (asked or stop.offered or failure.function_ran(stop.seen)):
            return False
        return self._origin.any_input or self._was_understood(walk, len(walk.stops) - 1)

    def _excuse_luck(self, walk: Walk) -> None:
        """A leg that arrives with some seed is still right, unless the whole way holds for one seed only."""
        if self._replay.other_seeds and not self._replay.other_seeds.reproduced:
            return
        for index, stop in enumerate(walk.stops):
            if stop.arrived:
                self._arrived_once.add(walk.way[: index + 1])
            elif stop.arrived is False and walk.way[: index + 1] in self._arrived_once:
                walk.stops[index] = stop._replace(arrived=None)

    def judged(self, walk: Walk) -> Followed:
        """Words that are not found are forgiven if the input was understood, and a later leg arrives."""
        if walk.reproduced:
            return Followed(walk, None)
        self._excuse_luck(walk)
        doubts: list[int] = []
        for index, stop in enumerate(walk.stops[: len(walk.way) - 1]):
            if stop.arrived is False and stop.by_code:
                return Followed(walk, index)
            if stop.arrived or stop.offered:
                if (lost := self._first_not_understood(walk, doubts)) is not None:
                    return Followed(walk, lost)
                doubts.clear()
            if stop.arrived is False:
                doubts.append(index)
        if len(walk.stops) < len(walk.way):
            return Followed(walk, doubts[0] if doubts else max(0, len(walk.stops) - 1))
        if not walk.way:
            return Followed(walk, 0 if walk.first.over else None)
        last = walk.stops[-1]
        vouched = last.offered or (self._failure and self._failure.function_ran(last.seen))
        if doubts and (not vouched or self._first_not_understood(walk, doubts) is not None):
            return Followed(walk, doubts[0])
        begins_alike = labels.is_recognised("".join(self._replay.landmarks[:1]), walk.first.text)
        if not (begins_alike or vouched or any(stop.arrived for stop in walk.stops[:-1])):
            return Followed(walk, 0)
        return Followed(walk, None if self._took_the_last_leg(walk) else len(walk.way) - 1)

    def _first_not_understood(self, walk: Walk, legs: list[int]) -> int | None:
        """A leg that was changed has to arrive, or any input would do."""
        return next((i for i in legs if walk.way[i].changed or not self._was_understood(walk, i)), None)

    def follow(self, way: Way, setup: Setup) -> Followed:
        return self.judged(self._walker.walk(way, setup))

    def repaired(self, lost: Followed) -> Iterator[Followed]:
        """Walks along changed ways, going on from whichever has come furthest."""
        deadline, order, tried = time.monotonic() + _MOST_SECONDS, itertools.count(), {lost.walk.way}
        met = {_place(stop.seen) for stop in lost.walk.stops[: lost.lost_at]} | {_place(lost.walk.first)}
        waiting: list[tuple[tuple[int, int], int, int, Iterator[Way], Followed]] = []

        def put(followed: Followed, added: int, ways: Iterator[Way]) -> None:
            steps, arrivals = followed.progress
            heapq.heappush(waiting, ((-steps, -arrivals), added, next(order), ways, followed))

        assert lost.lost_at is not None
        put(lost, 0, repairs.repairs(lost.walk, lost.lost_at))
        while waiting and len(tried) < _MOST_WALKS and time.monotonic() < deadline:
            _, added, _, ways, parent = waiting[0]
            if (way := next(ways, None)) is None:
                heapq.heappop(waiting)
                continue
            if way in tried:
                continue
            tried.add(way)
            yield (followed := self.follow(way, lost.walk.setup))
            if followed.lost_at is None:
                continue
            if followed.progress > parent.progress:
                put(followed, 0, repairs.repairs(followed.walk, followed.lost_at))
            elif followed.progress == parent.progress and added + 1 < _MOST_ADDED_IN_A_ROW:
                # An added input that brought up a new screen may be the first of several.
                for index, stop in enumerate(followed.walk.stops[: followed.lost_at + 1]):
                    if not stop.leg.step and not stop.seen.over and (place := _place(stop.seen)) not in met:
                        met.add(place)
                        put(followed, added + 1, repairs.added_at(followed.walk, index + 1))


def _place(seen: Observation) -> str:
    return template_of(labels.just_said(seen).strip().rpartition("\n")[2] if seen.reads_lines else seen.text)
