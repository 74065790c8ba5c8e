"""The shortest known way to each line of the game's code, whichever player came upon it."""

from typing import NamedTuple

from playtroupe.evidence.session import Session
from playtroupe.model.code.signals import COUNT_BITS
from playtroupe.model.code.source import Code
from playtroupe.model.replay import Replay


class Way(NamedTuple):
    replay: Replay
    lengths: dict[int, int]
    """By position: how many of its actions it takes to get there."""


class Reach:
    def __init__(self, code: Code) -> None:
        self._probes = code.probes
        self._shortest: dict[int, int] = {}
        self._session: Session | None = None
        self._met: set[int] = set()
        self._lengths: dict[int, int] = {}
        self._ways: list[Way] = []
        self._cheated: set[int] = set()

    def note(self, session: Session) -> None:
        if session is not self._session:
            self._put_aside()
            self._session, self._met = session, set()
        signals, length = session.latest.signals, len(session.actions)
        if not signals or self._met.issuperset(signals.hits):
            return
        for hit in set(signals.hits) - self._met:
            self._met.add(hit)
            for where in self._probes[hit >> COUNT_BITS]:
                if session.has_cheated:
                    self._cheated.add(where)
                elif length < self._shortest.get(where, length + 1):
                    self._shortest[where] = self._lengths[where] = length

    def _put_aside(self) -> None:
        if self._session and self._lengths:
            actions = tuple(self._session.actions[: max(self._lengths.values())])
            self._ways.append(Way(Replay(self._session.setup, actions), self._lengths))
            self._lengths = {}

    def take(self) -> list[Way]:
        """Those that are new or shorter since the last call."""
        self._put_aside()
        ways, self._ways = self._ways, []
        return ways

    def take_cheated(self) -> set[int]:
        lines, self._cheated = self._cheated - self._shortest.keys(), set()
        return lines
