"""Sessions to go on from without playing their actions again. Nothing is verified from one."""

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from playtroupe.drivers.contract import Driver, Patience, Rewinds, Snapshot
from playtroupe.evidence.session import Inside, Session
from playtroupe.model.actions import Action
from playtroupe.model.config import Launch
from playtroupe.model.game import Setup

T = TypeVar("T")
_REFUSALS_TO_GIVE_UP = 40


class _Checkpoint(NamedTuple, Generic[T]):
    snapshot: Snapshot
    session: Session
    notes: T


class Checkpoints(Generic[T]):
    """Each holds its user's own notes of the way there. With a driver that cannot rewind, there never are any."""

    def __init__(self, driver: Driver, launch: Launch, inside: Inside = Inside.NOTHING) -> None:
        self._driver, self._launch, self._inside = driver, launch, inside
        self._rewinds = driver if isinstance(driver, Rewinds) else None
        self._kept: dict[Setup, list[_Checkpoint[T]]] = {}
        self._refusals = 0
        self._work = False

    def _on_the_way(self, setup: Setup, actions: Sequence[Action]) -> list[_Checkpoint[T]]:
        """The furthest first."""
        if kept := [each for each in self._kept.pop(setup, ()) if each.snapshot.alive]:
            self._kept[setup] = kept
        way, length = list(actions), len(actions)
        return [
            each
            for each in kept
            if (count := len(each.session.actions)) <= length
            and each.session.actions[-1:] == way[max(0, count - 1) : count]
            and each.session.actions == way[:count]
        ]

    def setups(self) -> list[Setup]:
        """Those that have any."""
        return [setup for setup, kept in self._kept.items() if any(each.snapshot.alive for each in kept)]

    def start(self, setup: Setup, actions: Sequence[Action], patience: Patience) -> tuple[Session, T | None]:
        """A session that has played as many of the actions as a checkpoint has, with that one's notes."""
        for each in self._on_the_way(setup, actions):
            if self._rewinds and (episode := self._rewinds.resume(each.snapshot, patience)):
                return each.session.moved_to(episode), each.notes
        self._kept = {each: self._kept[each] for each in self.setups()}
        return Session(self._driver, self._launch, setup, patience, self._inside, self._is_worth_trying), None

    @property
    def _is_worth_trying(self) -> bool:
        return self._rewinds is not None and (self._work or self._refusals < _REFUSALS_TO_GIVE_UP)

    def keep(self, session: Session, notes: Callable[[], T]) -> bool:
        if (
            not (self._rewinds and self._is_worth_trying)
            or session.probe
            or session.symptom
            or session.latest.over
        ):
            return False
        if (snapshot := self._rewinds.snapshot(session.episode)) is None:
            self._refusals += 1
            return False
        self._work, kept = True, self._kept.setdefault(session.setup, [])
        kept.append(_Checkpoint(snapshot, session.moved_to(session.episode), notes()))
        kept.sort(key=lambda each: -len(each.session.actions))
        return True
