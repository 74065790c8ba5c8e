"""What is new about a step, and which frontiers it opens or improves."""

import math

from playtroupe.search.archive import Sort, Trace
from playtroupe.search.choosing import Mind
from playtroupe.search.tables import RecentSet

_NEW_LINE, _NEW_PLACE, _NEW_PEAK, _NEW_DEPTH, _NEW_STATE, _BETTER_EQUIPPED = 1.0, 1.0, 0.5, 8.0, 0.02, 0.1
_MOST_LINES_AT_ONCE = 3
_PEAK_STEPS_PER_DOUBLING = 5


def _magnitude(value: int) -> int:
    """Exact for small values, and coarser as they grow, so that no counter is new for ever."""
    return value if value < 10 else int(math.log2(value / 10) * _PEAK_STEPS_PER_DOUBLING) + 10


class Novelty:
    def __init__(self, mind: Mind) -> None:
        self._mind = mind
        self._states = RecentSet()

    def is_new_state(self) -> bool:
        return self._states.add(self._mind.here.state)

    def register(self, trace: Trace, new_state: bool) -> float:
        """Returns the step's worth."""
        here, world = self._mind.here, self._mind.world
        seen, archive = world.seen, world.archive
        gain = _NEW_PLACE * (not seen.add(here.place))
        if here.dull:
            return gain
        new_lines = [line for line in here.fresh if not seen.add(line.template)]
        if here.room and here.room == here.room_before:
            # A stock reply with another noun in it is nothing new.
            new_lines = [line for line in new_lines[:1] if not seen.add(f"reply {here.masked(line)}")]
        gain += _NEW_LINE * min(len(new_lines), _MOST_LINES_AT_ONCE)
        if here.view.seen.over:
            return gain
        if here.fresh:
            rarest = min(here.fresh, key=lambda line: seen[line.template])
            if new_lines or archive.get(Sort.LINE, rarest.template):
                archive.offer(Sort.LINE, rarest.template, trace, here.level if here.room else 0)
        archive.offer(Sort.PLACE, here.place, trace)
        gain += _BETTER_EQUIPPED * archive.offer(Sort.EQUIPPED, here.place, trace, here.level)
        for name in here.changed_counters:
            if seen.add(f"counter {name}") >= 2:
                rank = _magnitude(here.counters[name])
                gain += _NEW_PEAK * archive.offer(Sort.PEAK, name, trace, rank)
                if here.view.transcript or here.view.menu:
                    archive.offer(Sort.PEAK, f"{name} {here.place}", trace, rank)
        for name, value in here.depth if here.depth_changed else ():
            gain += _NEW_DEPTH * (not seen.add(f"depth {name} {_magnitude(value)}"))
            archive.offer(
                Sort.DEPTH, f"{name} {_magnitude(value)} {trace.seed % 8}", trace, _magnitude(value)
            )
        if not here.room and (new_state or archive.get(Sort.STATE, str(here.state))):
            archive.offer(Sort.STATE, str(here.state), trace, sum(value for _, value in here.depth))
        return gain + _NEW_STATE * new_state
