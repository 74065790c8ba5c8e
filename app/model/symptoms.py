"""What an oracle raises, and how two sightings are told to be one bug."""

import hashlib
from dataclasses import dataclass
from enum import StrEnum

SUSPECTED = "suspected "
"""Starts the identity of what a replay can show again, but only a person can judge."""


class Kind(StrEnum):
    CRASH = "crash"
    EXCEPTION = "exception"
    HANG = "hang"
    OUTPUT_FLOOD = "output-flood"
    RESOURCE_LIMIT = "resource-limit"
    STARTUP_FAILURE = "startup-failure"
    SOFTLOCK = "softlock"
    INVARIANT = "invariant"
    LEAKED_VALUE = "leaked-value"
    DEAD_CONTROL = "dead-control"
    LOGGED_ERROR = "logged-error"
    MISSING_ASSET = "missing-asset"
    BLANK_SCREEN = "blank-screen"
    OUT_OF_WORLD = "out-of-world"
    REPORTED = "reported"
    """By a person. Its identity is the text on the screen that shows it."""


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

    @property
    def signature(self) -> str:
        parts = (self.kind, self.identity, self.site or self.trigger)
        return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:16]

    @property
    def is_suspicion(self) -> bool:
        return self.identity.startswith(SUSPECTED)

    def same_failure(self, other: "Symptom", *, same_build: bool = True) -> bool:
        """Sites are compared when both have one and the game has not changed in between."""
        if (self.kind, self.identity) != (other.kind, other.identity):
            return False
        return not (same_build and self.site and other.site) or self.site == other.site
