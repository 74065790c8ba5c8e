"""Playtestr's suite file, and the tags that its evidence score counts."""

import re
from collections.abc import Collection
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from playtroupe.model.formats.playtestr import PlaytestrAction
from playtroupe.model.schema import Table

_TAG_WORDS = {
    "help": r"help|instructions?|controls?|how to play",
    "inventory": r"inventory|items?|equipment|backpack|carrying",
    "resource": r"gold|coins?|credits?|energy|health|mana|fuel|score|supplies|wood|ore",
    "navigation": r"north|south|east|west|room|map|route|move|travel|door",
    "combat": r"attack|fight|enemy|damage|weapon|defend|battle",
    "puzzle": r"puzzle|code|solve|switch|lever|riddle|sequence",
    "timing": r"time|timer|seconds?|wait|charge|cooldown|too early|too late",
    "confirmation": r"confirm|are you sure|press enter|continue(?=\?)",
    "completion": r"(?:mission|quest|trial|campaign|game|training|tutorial)\s+complete|completed the|victory|you win"
    r"|you won|successfully escaped|ending unlocked",
    "failure": r"game over|you lose|failed|defeat|dead|failure",
    "error": r"error|invalid|unknown command|not allowed|cannot|can't",
    "secret": r"secret|hidden|bonus|easter egg|speedrun door",
    "locked": r"locked|requires?|need\s+\w+|unavailable",
    "recovery": r"back|return|resume|retry|restart|escape",
}
_TAGS = {tag: re.compile(rf"\b(?:{words})\b", re.IGNORECASE) for tag, words in _TAG_WORDS.items()}
_TAGS["text-entry"] = re.compile(r"^\s*(?:>|command:|type\s+\w|enter command)", re.IGNORECASE | re.MULTILINE)
_OPTION_LINE = re.compile(r"^\s*(?:\[[^\]\n]{1,20}\]|\([^)\n]{1,20}\)|[A-Za-z0-9?][).:-])", re.MULTILINE)
_COUNTER = re.compile(r"([A-Za-z]\w*)\s*[:=]\s*-?\d")


def tags_of(screen: str) -> set[str]:
    tags = {tag for tag, words in _TAGS.items() if words.search(screen)}
    return tags | ({"menu"} if len(_OPTION_LINE.findall(screen)) > 1 else set())


def counters_of(screen: str) -> set[str]:
    return {name.lower() for name in _COUNTER.findall(screen)}


class _Lenient(Table):
    model_config = ConfigDict(extra="ignore", alias_generator=to_camel)


class Expectations(_Lenient):
    mechanics: tuple[str, ...] = ()
    milestones: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    completion: bool = False
    hidden: bool = False

    def score(self, mechanics: Collection[str], milestones: Collection[str], tags: Collection[str]) -> float:
        """The mean of the parts that are listed."""
        lists = ((self.mechanics, mechanics), (self.milestones, milestones), (self.tags, tags))
        parts = [
            round(sum(name in found for name in wanted) / len(wanted), 3) for wanted, found in lists if wanted
        ]
        parts += [
            float(tag in tags)
            for wanted, tag in ((self.completion, "completion"), (self.hidden, "secret"))
            if wanted
        ]
        return round(sum(parts) / len(parts), 3) if parts else 0.0


class Scenario(_Lenient):
    id: Annotated[str, Field(min_length=1)]
    kind: Literal["discovery", "robustness", "lifecycle"]
    manifest: str
    seeds: Annotated[tuple[int, ...], Field(min_length=1)]
    episodes: Annotated[int, Field(gt=0)]
    max_actions_per_episode: Annotated[int, Field(gt=0)]
    expectations: Expectations | None = None
    minimum_evidence_score: Annotated[float, Field(ge=0, le=1)] | None = None
    expected_finding_kinds: tuple[str, ...] = ()
    actions: tuple[PlaytestrAction, ...] | None = None
    require_cleanup: bool = True

    @property
    def minimum(self) -> float:
        return (
            float(bool(self.expectations))
            if self.minimum_evidence_score is None
            else self.minimum_evidence_score
        )


class Suite(_Lenient):
    version: Literal[1]
    id: str
    scenarios: Annotated[tuple[Scenario, ...], Field(min_length=1)]

    @model_validator(mode="after")
    def _ids_differ(self) -> Self:
        ids = [scenario.id for scenario in self.scenarios]
        if repeated := [each for each in ids if ids.count(each) > 1]:
            raise ValueError(f"two scenarios have the id {repeated[0]!r}")
        return self
