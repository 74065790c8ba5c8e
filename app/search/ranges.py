"""What the game's numbers have done throughout play, and the few rules that are worth proposing from that."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from keyword import iskeyword

from playtroupe.model.expressions import Value
from playtroupe.model.results.findings import ProposedRule
from playtroupe.perception.language import MONEY, SUPPLIES

_MOST_NAMES, _MOST_RULES, _LEAST_CHANGES = 500, 5, 5
_SPENT = re.compile(r"\b(?:hp|health|mana|mp|energy|stamina|fuel|lives|shields?|oxygen|oil|water)\b")
_CEILINGS = ("max_{}", "{}_max", "max{}", "{}max")


@dataclass(slots=True)
class _Range:
    least: float
    most: float
    last: float
    falls: int = 0
    rises: int = 0
    ceiling: str = ""
    broke_its_ceiling: bool = False
    met_its_ceiling: bool = False


@lru_cache(maxsize=4096)
def _ceilings(name: str) -> tuple[str, ...]:
    owner, dot, own = name.rpartition(".")
    return tuple(owner + dot + form.format(own) for form in _CEILINGS)


def _is_a_resource(name: str) -> bool:
    words = name.rpartition(".")[2].replace("_", " ")
    return any(each.search(words) for each in (MONEY, SUPPLIES, _SPENT))


class Ranges:
    def __init__(self) -> None:
        self._ranges: dict[str, _Range] = {}

    def note(self, names: Iterable[str], values: Mapping[str, Value], is_first: bool) -> None:
        """`names` are those that may have changed. Between episodes, nothing falls or rises."""
        for name in names:
            if isinstance(value := values[name], bool | str):
                continue
            if not (known := self._ranges.get(name)):
                if len(self._ranges) >= _MOST_NAMES:
                    continue
                known = self._ranges[name] = _Range(value, value, value)
            known.falls += not is_first and value < known.last
            known.rises += not is_first and value > known.last
            known.least, known.most, known.last = min(known.least, value), max(known.most, value), value
            for ceiling in _ceilings(name):
                if not isinstance(most := values.get(ceiling, ""), str):
                    known.ceiling = ceiling
                    known.broke_its_ceiling |= value > most
                    known.met_its_ceiling |= value == most

    def add(self, other: "Ranges") -> None:
        for name, theirs in other._ranges.items():
            ours = self._ranges.setdefault(name, _Range(theirs.least, theirs.most, theirs.last))
            ours.least, ours.most = min(ours.least, theirs.least), max(ours.most, theirs.most)
            ours.falls, ours.rises = ours.falls + theirs.falls, ours.rises + theirs.rises
            ours.ceiling = ours.ceiling or theirs.ceiling
            ours.broke_its_ceiling |= theirs.broke_its_ceiling
            ours.met_its_ceiling |= theirs.met_its_ceiling

    def _candidates(self) -> Iterator[tuple[str, ProposedRule]]:
        for name, each in sorted(self._ranges.items(), key=lambda pair: (pair[0].count("."), pair[0])):
            if not all(
                part.isidentifier() and part[0] != "_" and not iskeyword(part) for part in name.split(".")
            ):
                continue
            own, span = name.rpartition(".")[2], f"between {each.least:g} and {each.most:g}"
            if each.met_its_ceiling and not each.broke_its_ceiling and each.rises >= _LEAST_CHANGES:
                evidence = f"It rose {each.rises:,} times, {span}, and met that limit."
                yield f"{own} <=", ProposedRule(f"{name} <= {each.ceiling}", evidence)
            if each.least >= 0 and each.falls >= _LEAST_CHANGES and _is_a_resource(name):
                yield (
                    f"{own} >=",
                    ProposedRule(f"{name} >= 0", f"It fell {each.falls:,} times, and stayed {span}."),
                )

    def rules(self, known: Iterable[str]) -> tuple[ProposedRule, ...]:
        """One for a number that is both on the screen and in a variable, and none that is `known`."""
        have, rules = {"".join(each.lower().split()) for each in known}, dict[str, ProposedRule]()
        for subject, rule in self._candidates():
            rules.setdefault(subject, rule)
        return tuple(rule for rule in rules.values() if "".join(rule.check.split()) not in have)[:_MOST_RULES]
