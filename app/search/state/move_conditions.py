"""Which moves have been made in which circumstances.

Most bugs need one move and one or two conditions: a counter at a limit, a thing in hand, a step left out.
Each condition is a bit, and each move remembers the bits that it has been made with and without.
"""

from playtroupe.search.state.situation import Situation
from playtroupe.search.state.status_values import magnitude

_MOST_BITS = 4096
_STEPS_TO_START_OVER = 6000
_MOST_OFFERED = 16
_ALL = -1


class _Site:
    __slots__ = ("covered", "leads", "made_with", "never_without", "offered")

    def __init__(self) -> None:
        self.made_with: dict[str, int] = {}
        self.never_without: dict[str, int] = {}
        self.leads: dict[str, _Site] = {}
        self.offered: set[str] = set()
        self.covered = _ALL
        """The conditions under which every offered move has been made."""


class MoveConditions:
    """Each worker keeps its own, and starts over now and then to meet the conditions in other pairs."""

    def __init__(self) -> None:
        self._bits: dict[str, int] = {}
        self._sites: dict[str, _Site] = {}
        self._steps = 0
        self.begin()

    def begin(self) -> None:
        if self._steps > _STEPS_TO_START_OVER or len(self._bits) > _MOST_BITS:
            self._sites, self._bits, self._steps = {}, {}, 0
        self._values: dict[str, int] = {}
        self._status = self._events = self._lasting = self._now = self._before = 0
        self._achieved: tuple[int, int] = (0, 0)

    def _bit(self, condition: str) -> int:
        if not (bit := self._bits.get(condition)):
            bit = self._bits[condition] = 1 << len(self._bits) % _MOST_BITS
        return bit

    def follow(self, here: Situation) -> None:
        for name in here.status.moved:
            bit = self._bit(f"{name}={magnitude(here.status.values[name])}")
            self._status = self._status & ~self._values.get(name, 0) | bit
            self._values[name] = bit
        if not here.room:
            for template in here.news:
                self._events |= self._bit(template)
        elif self._achieved != (achieved := (len(here.facts), len(here.held))):
            self._achieved, self._events = achieved, 0
            for name in (*here.facts, *here.held):
                self._events |= self._bit(name)
        self._before, self._lasting = self._now, self._status | self._events
        self._now = self._lasting if here.room else self._lasting | self._bit(f"after {here.latest}")

    def learn(self, here: Situation, label: str, is_offered: bool) -> None:
        self._steps += 1
        site = self._sites.get(here.site_before) or self._sites.setdefault(here.site_before, _Site())
        site.made_with[label] = site.made_with.get(label, 0) | self._before
        site.never_without[label] = site.never_without.get(label, _ALL) & self._before
        if here.site != here.site_before and not here.view.seen.over and not here.no_effect:
            site.leads[label] = self._sites.get(here.site) or self._sites.setdefault(here.site, _Site())
        if is_offered and len(site.offered) < _MOST_OFFERED and not here.view.seen.over:
            site.offered.add(label)
            site.covered = _ALL
            for name in site.offered:
                site.covered &= site.made_with[name]

    def promise(self, site_name: str, label: str) -> int:
        """2 for a move not yet made in these circumstances, 1 for a move that leads to one, else 0."""
        if not (site := self._sites.get(site_name)) or (made_with := site.made_with.get(label)) is None:
            return 2
        if self._now & ~made_with or site.never_without[label] & ~self._now:
            return 2
        beyond = site.leads.get(label)
        return int(bool(beyond and self._lasting & ~beyond.covered))
