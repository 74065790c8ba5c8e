"""Adds plays up, by group."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from playtroupe.model.expressions import Value
from playtroupe.model.results.balance import (
    CRASHED,
    CUT_SHORT,
    DIED,
    ENDING,
    EVERY_PLAY,
    WON,
    Figure,
    Group,
)
from playtroupe.perception.language import MEASURES_PROGRESS
from playtroupe.simulation.estimates import Mean
from playtroupe.simulation.records import FINISHED, Played
from playtroupe.simulation.watching import is_vital

OTHER, UNKNOWN = "(other)", "(none)"
MOST_GROUPS = 24
_MOST_NAMES, _MOST_TEXTS, _TEXTS_SHOWN, _COUNTERS_SHOWN = 400, 200, 8, 8
GroupKey = tuple[str, str]
"""What the plays are grouped by, and the group's name."""
EVERYONE, THE_CUT = ("", EVERY_PLAY), ("", CUT_SHORT)


def count_within(counter: Counter[str], name: str, most: int = _MOST_TEXTS) -> None:
    counter[name if name in counter or len(counter) < most else OTHER] += 1


def _may_fall(name: str) -> bool:
    return not (MEASURES_PROGRESS.fullmatch(name) or name == "score")


def values_of(played: Played) -> dict[str, Value]:
    return {**played.counters, **played.values}


class Sums:
    def __init__(self) -> None:
        self.states = Counter[str]()
        self.numbers: dict[str, Mean] = {}
        self.texts: dict[str, Counter[str]] = {}
        self.outdated = Counter[str]()

    def add(self, played: Played, counts_its_values: bool) -> None:
        self.states[played.state] += 1
        if not counts_its_values:
            return
        self.outdated.update(name for name in played.outdated if name in self.numbers and _may_fall(name))
        for name, value in values_of(played).items():
            is_new = name not in self.numbers and name not in self.texts
            if is_new and len(self.numbers) + len(self.texts) >= _MOST_NAMES:
                continue
            if isinstance(value, str):
                count_within(self.texts.setdefault(name, Counter()), value)
            else:
                self.numbers.setdefault(name, Mean()).add(value)

    def mean(self, name: str) -> Mean | None:
        """`class = mage` is the share of the plays with that text. `crashed` and `cut short` are shares of all."""
        if name in self.numbers:
            return self.numbers[name]
        if name in (CRASHED, CUT_SHORT) and self.states:
            return Mean.of_share(self.states[name], self.states.total())
        name, _, text = name.partition(" = ")
        texts = self.texts.get(name)
        return Mean.of_share(texts[text], texts.total()) if texts and text else None


class Tally:
    def __init__(self, groupings: Iterable[str]) -> None:
        self._groupings = tuple(groupings)
        self.groups = defaultdict[GroupKey, Sums](Sums)
        self.unclear_endings = 0
        """The plays that ended with words which say neither that they were won, nor that they were lost."""
        self.names: dict[str, None] = {}
        """Those of `Played.values`, in their order."""
        self._group_names = defaultdict[str, set[str]](set)

    @property
    def plays(self) -> int:
        return self.groups[EVERYONE].states.total()

    def keys_of(self, played: Played) -> Iterator[GroupKey]:
        yield EVERYONE
        for by in self._groupings:
            name, known = played.groups.get(by, UNKNOWN), self._group_names[by]
            if len(known) < MOST_GROUPS:
                known.add(name)
            yield by, name if name in known else OTHER

    def add(self, played: Played) -> None:
        for key in self.keys_of(played):
            self.groups[key].add(played, played.state == FINISHED)
        if played.state == CUT_SHORT:
            self.groups[THE_CUT].add(played, counts_its_values=True)
        if played.state == FINISHED:
            self.unclear_endings += not (played.values.get(WON) or played.values.get(DIED))
        if len(self.names) < _MOST_NAMES:
            self.names |= dict.fromkeys(played.values)

    def keys_by(self, by: str) -> list[GroupKey]:
        def order(key: GroupKey) -> tuple[bool, float, str]:
            is_number = key[1].lstrip("-").replace(".", "", 1).isdecimal()
            return key[1] in (OTHER, UNKNOWN), float(key[1]) if is_number else 0, key[1]

        return sorted((key for key in self.groups if key[0] == by), key=order) if by else [EVERYONE]

    def is_unknown(self, outcome: str) -> bool:
        """0% would be a wrong figure where the game words that outcome in a way that we do not know."""
        mean = self.groups[EVERYONE].numbers.get(outcome)
        return bool(self.unclear_endings and not (mean and mean.mean))

    def shown(self, key: GroupKey, planned: Iterable[str]) -> list[str]:
        """The names of the figures that are worth a row. `planned` are those that the plan gives."""
        sums, planned = self.groups[key], set(planned)
        names: list[str] = []
        for name in self.names:
            if name in sums.texts and name != ENDING:
                names += (f"{name} = {text}" for text, _ in sums.texts[name].most_common(_TEXTS_SHOWN))
            if name in (WON, DIED) and name not in planned and self.is_unknown(name):
                continue
            if name in sums.numbers:
                names.append(name)
        # What was mostly last shown long before the end says little of the end, unless it tells how far play got.
        most = max((each.count for each in sums.numbers.values()), default=0)
        counters = [
            name
            for name, each in sums.numbers.items()
            if name not in self.names and 2 * (each.count - sums.outdated[name]) >= most
        ]
        counters.sort(
            key=lambda name: (not is_vital(name), not sums.numbers[name].squares, -sums.numbers[name].count)
        )
        return names + counters[:_COUNTERS_SHOWN]

    def figures(self, key: GroupKey, names: Iterable[str]) -> dict[str, Figure]:
        return {name: mean.figure() for name in names if (mean := self.groups[key].mean(name))}

    def group(self, key: GroupKey, names: Iterable[str]) -> Group:
        states = self.groups[key].states
        return Group(
            name=key[1],
            plays=states[FINISHED],
            cut_short=states[CUT_SHORT],
            crashed=states[CRASHED],
            values=self.figures(key, names),
        )
