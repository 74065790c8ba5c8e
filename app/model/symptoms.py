"""What an oracle raises, and how two sightings are told to be one bug."""

import hashlib
import re
from dataclasses import dataclass, replace
from enum import StrEnum

SUSPECTED = "suspected "
"""Starts the identity of what a replay can show again, but only a person can judge."""
FAILS_TO_START = "Fails to start: "


class Kind(StrEnum):
    CRASH = "crash"
    EXCEPTION = "exception"
    HANG = "hang"
    OUTPUT_FLOOD = "output-flood"
    RESOURCE_LIMIT = "resource-limit"
    STARTUP_FAILURE = "startup-failure"
    SOFTLOCK = "softlock"
    INVARIANT = "invariant"
    RULE = "rule"
    """Of a test plan. Its identity is the name of the rule, or of the script."""
    LEAKED_VALUE = "leaked-value"
    DEAD_CONTROL = "dead-control"
    LOGGED_ERROR = "logged-error"
    MISSING_ASSET = "missing-asset"
    BLANK_SCREEN = "blank-screen"
    BROKEN_LINK = "broken-link"
    DEAD_END = "dead-end"
    OUT_OF_WORLD = "out-of-world"
    SAVE_MISMATCH = "save-mismatch"
    STALE_AFTER_RESTART = "stale-after-restart"
    NEGATIVE_ACCEPTED = "negative-accepted"
    CONTRADICTION = "contradiction"
    UNWINNABLE = "unwinnable"
    LEAK = "leak"
    LAYOUT = "layout"
    REPORTED = "reported"
    """By a person, an agent or a persona. Its identity is the text on the screen that shows it."""


SUSPICIONS = (
    *(Kind.SAVE_MISMATCH, Kind.NEGATIVE_ACCEPTED, Kind.SOFTLOCK, Kind.UNWINNABLE, Kind.CONTRADICTION),
    *(Kind.STALE_AFTER_RESTART, Kind.LEAKED_VALUE, Kind.LEAK, Kind.LAYOUT),
)
"""The kinds that can be switched off, with those that harm a player most first."""
MOST_CALLERS = 2
_RAISED_BY_CODE = (Kind.CRASH, Kind.EXCEPTION, Kind.STARTUP_FAILURE, Kind.LOGGED_ERROR)


@dataclass(frozen=True, slots=True)
class Symptom:
    kind: Kind
    title: str
    identity: str
    """What went wrong, in words that outlast a rebuild of the game."""
    site: str = ""
    """Where in this build, if that is known."""
    trigger: str = ""
    """The shape of the input that set it off. It stands in for an unknown site."""
    trace: str = ""
    statement: str = ""
    """A hash of the source at the site, if that could be read. Unlike the site, it outlasts edits around it."""
    expected: str = ""
    observed: str = ""
    """With `expected`, what an experiment showed, in a few words each."""
    callers: tuple[str, ...] = ()
    """Hashes of the nearest calls that led to the site."""
    called_from: str = ""
    """One of those, if it sets this bug apart from a kept one that ends at the same site."""
    swallowed: bool = False
    """The game caught the error, so only instruments can see it."""

    @property
    def experiment(self) -> frozenset[Kind]:
        """The logic oracle that a replay needs to show it again, if any."""
        return frozenset(
            [self.kind] if self.kind is Kind.RULE or (self.expected and self.is_suspicion) else []
        )

    def _digest(self, place: str) -> str:
        if self.called_from:
            place += f" < {self.called_from}"
        # A rule's finding stays the same one when the rule is accepted.
        identity = self.rule_name or self.identity
        return hashlib.sha256(f"{self.kind}\0{identity}\0{place}".encode(errors="replace")).hexdigest()[:16]

    @property
    def rule_name(self) -> str:
        return self.identity.removeprefix(SUSPECTED) if self.kind is Kind.RULE else ""

    @property
    def signature(self) -> str:
        if not self.statement:
            return self.signature_by_site
        return self._digest(f"{self.file} {self.statement}")

    @property
    def signature_by_site(self) -> str:
        """What every signature was in version 0.1, which ignore rules may still name."""
        return self._digest(self.site or self.trigger)

    @property
    def file(self) -> str:
        return self.site.partition(" < ")[0].rpartition(":")[0]

    @property
    def missing_files(self) -> set[str]:
        """Of a missing asset. The site of several is `a.png and 2 more`, and their trace ends with them all."""
        if several := re.fullmatch(r"(.*) and (\d{1,9}) more", self.site):
            return {several[1], *self.trace.split("\n")[-int(several[2]) :]} - {""}
        return {self.site}

    @property
    def is_in_code(self) -> bool:
        """Its site is a line or an address, which an edit may move."""
        return bool(self.site) and self.kind in _RAISED_BY_CODE

    @property
    def is_suspicion(self) -> bool:
        return self.identity.startswith(SUSPECTED) and self.kind is not Kind.REPORTED

    @property
    def undoubted(self) -> "Symptom":
        return replace(self, identity=self.identity.removeprefix(SUSPECTED)) if self.is_suspicion else self

    def has_the_caller_of(self, other: "Symptom") -> bool:
        return not self.called_from or self.called_from in other.callers

    def same_failure(self, other: "Symptom") -> bool:
        """In one build of the game. Sites are compared when both have one."""
        if self.kind is Kind.RULE:
            return self.signature == other.signature
        if (self.kind, self.identity) != (other.kind, other.identity) or not self.has_the_caller_of(other):
            return False
        if not (self.site and other.site) or self.site == other.site:
            return True
        if self.kind is Kind.MISSING_ASSET:
            return not self.missing_files.isdisjoint(other.missing_files)
        # It may have been recorded at a logging helper's line, and be placed at the helper's caller now.
        frame = rf"(?<![\w/]){re.escape(self.site)}\b"
        return self.kind is Kind.LOGGED_ERROR and bool(re.search(frame, other.trace))
