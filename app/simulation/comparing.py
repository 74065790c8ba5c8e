"""What differs between two builds that have played the same seeds."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from playtroupe.model.results.balance import CRASHED, CUT_SHORT, ENDING, Change
from playtroupe.simulation.estimates import Pairs, difference
from playtroupe.simulation.records import FINISHED, Played
from playtroupe.simulation.tally import EVERYONE, THE_CUT, GroupKey, Tally, values_of

_ENDINGS_COMPARED = 6


class Comparison:
    def __init__(self, now: Tally, groupings: Iterable[str]) -> None:
        self._now, self._old = now, Tally(groupings)
        self._pairs = defaultdict[tuple[GroupKey, str], Pairs](Pairs)

    def add(self, old: Played, now: Played) -> None:
        """After `now` has been added to its own tally."""
        self._old.add(old)
        if old.state != now.state or now.state == CRASHED:
            return
        shared = {*self._old.keys_of(old)} & {*self._now.keys_of(now)} if now.state == FINISHED else {THE_CUT}
        before, after = values_of(old), values_of(now)
        for key in shared:
            for name in self._now.groups[key].numbers.keys() & self._old.groups[key].numbers.keys():
                first, second = before.get(name, ""), after.get(name, "")
                if not (isinstance(first, str) or isinstance(second, str)):
                    self._pairs[key, name].add(first, second)

    @property
    def plays_of_the_old(self) -> int:
        return self._old.groups[EVERYONE].states[FINISHED] + self._old.groups[EVERYONE].states[CUT_SHORT]

    def _figures(self, by: str, planned: Collection[str]) -> Iterator[tuple[GroupKey, str]]:
        def shown(key: GroupKey) -> list[str]:
            return list(dict.fromkeys((*self._now.shown(key, planned), *self._old.shown(key, planned))))

        names = shown(EVERYONE)
        for key in dict.fromkeys((EVERYONE, *self._now.keys_by(by))):
            yield from ((key, name) for name in names)
        for tally in (self._now, self._old):
            sums = tally.groups[EVERYONE]
            yield from ((EVERYONE, state) for state in (CRASHED, CUT_SHORT) if sums.states[state])
            endings = sums.texts[ENDING].most_common(_ENDINGS_COMPARED) if ENDING in sums.texts else ()
            yield from ((EVERYONE, f"{ENDING} = {text}") for text, _ in endings)
        if not self._now.groups[EVERYONE].states[FINISHED]:
            yield from ((THE_CUT, name) for name in shown(THE_CUT))

    def changes(self, by: str, planned: Collection[str]) -> list[Change]:
        compared = []
        for key, name in dict.fromkeys(self._figures(by, planned)):
            before, after = self._old.groups[key].mean(name), self._now.groups[key].mean(name)
            if before and after and min(before.count, after.count) > 1:
                gap = difference(before, after, self._pairs.get((key, name), Pairs()))
                compared.append((key[1], name, before, after, gap))
        return [
            Change(
                group=group,
                name=name,
                before=before.figure(),
                after=after.figure(),
                difference=gap.figure(),
                moved=gap.is_more_than_noise(len(compared)),
            )
            for group, name, before, after, gap in compared
        ]
