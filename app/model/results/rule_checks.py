"""What became of the designer's rules in play: those of the config, and the parts of the test plan."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass(slots=True)
class RuleChecks:
    """Each goes by the name of the rule, or of the plan's part."""

    applied: Counter[str] = field(default_factory=Counter)
    """The steps at which a rule was checked, a goal was met, or progress had a value. A script's runs."""
    broke: Counter[str] = field(default_factory=Counter)
    finished: Counter[str] = field(default_factory=Counter)
    """The runs of a script that came to its end."""
    best: dict[str, float] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    """Why a rule's values were missing at some step, or why a script stopped short."""
    ambiguous: dict[str, str] = field(default_factory=dict)
    """What a name in a rule could mean."""
    faults: dict[str, str] = field(default_factory=dict)
    """An error in the plan itself, with its line."""
    read: set[str] = field(default_factory=set)
    """The names in `STATE` that have had a value."""
    unread: dict[str, str] = field(default_factory=dict)
    """Why those that have lacked one did."""

    def add(self, other: "RuleChecks") -> "RuleChecks":
        for ours, theirs in zip(self._counters, other._counters, strict=True):
            if theirs:
                ours.update(theirs)
        for name, value in other.best.items():
            self.best[name] = max(value, self.best.get(name, value))
        self.skipped |= other.skipped
        self.ambiguous |= other.ambiguous
        self.faults |= other.faults
        self.read |= other.read
        self.unread |= other.unread
        return self

    @property
    def _counters(self) -> tuple[Counter[str], ...]:
        return self.applied, self.broke, self.finished


class RuleResult(NamedTuple):
    """One row of a report's plan."""

    kind: str
    """`rule`, `goal`, `progress`, `script` or, for a rule in the config, `invariant`."""
    name: str
    place: str = ""
    doc: str = ""
    proposed: bool = False
    """A model wrote it, and nobody has accepted it."""
    applied: int = 0
    held: int = 0
    """For a script, the runs that came to its end."""
    broke: int = 0
    best: float | None = None
    remark: str = ""
    """Its error, or why it was never checked."""
    faulty: bool = False
    """It has an error, or needs a value that could never be read."""
