"""Sessions to go on from without playing their actions again. Nothing is verified from one."""

from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Generic, NamedTuple, TypeVar, cast

from playtroupe.drivers.contract import Driver, Hurries, Patience, Rewinds, Snapshot
from playtroupe.evidence.session import Inside, Session
from playtroupe.model.actions import Action
from playtroupe.model.config import Launch
from playtroupe.model.game import Setup
from playtroupe.model.size import Size
from playtroupe.model.symptoms import Kind

T = TypeVar("T")
_REFUSALS_TO_GIVE_UP, _MISSES_TO_GIVE_UP, _MOST_WAYS, _MOST_MARKS, _LOOK_BACK = 40, 3, 400, 600, 100


class _Checkpoint(NamedTuple, Generic[T]):
    snapshot: Snapshot
    session: Session
    notes: T


@dataclass
class _Way:
    """In place of a snapshot: what an episode that `Hurries` plays to get there."""

    way: object
    alive: bool = True


class _Mark(NamedTuple, Generic[T]):
    """A session with no snapshot. A burst takes the game there, and the oracles then go on as they stood."""

    session: Session
    notes: T


def _name_of(setup: Setup, actions: Sequence[Action], length: int) -> object:
    return setup.seed, length, *actions[max(0, length - 3) : length]


class Checkpoints(Generic[T]):
    """Each holds its user's own notes of the way there. There are any only with a driver that rewinds or hurries."""

    def __init__(
        self,
        driver: Driver,
        launch: Launch,
        inside: Inside = Inside.NOTHING,
        watching: frozenset[Kind] = frozenset(),
        pictures: bool = True,
        usual_size: Size | None = None,
        rehearses: bool = False,
    ) -> None:
        """With a `usual_size`, the test plan is not shown play that begins at another. The rest is for `Session`."""
        self._session = partial(
            Session, driver, launch, inside=inside, draws=False, pictures=pictures, rehearses=rehearses
        )
        self._watching, self._usual_size = watching, usual_size
        self._for_the_plan = cache(
            lambda inside: Checkpoints[T](driver, launch, inside, frozenset({Kind.RULE}), rehearses=rehearses)
        )
        self._rewinds = driver if isinstance(driver, Rewinds) else None
        self._kept: dict[Setup, list[_Checkpoint[T]]] = {}
        self._refusals = 0
        self._work = False
        self._ways: deque[_Way] = deque()
        self._hurried = Counter[bool]()
        self._marks: OrderedDict[object, _Mark[T]] = OrderedDict()
        self.burst_steps = 0
        """How many actions the latest `start` played."""
        self.hurried_steps = 0
        """How many more the driver played for it in one go."""

    def _open(self, setup: Setup, patience: Patience, rewindable: bool = False) -> Session:
        watching = self._watching if self._usual_size in (None, setup.size) else self._watching - {Kind.RULE}
        return self._session(setup, patience, rewindable=rewindable, watching=watching)

    def for_the_plan(self, inside: Inside) -> "Checkpoints[T]":
        """Others, whose sessions have shown every step to the test plan."""
        return self._for_the_plan(inside)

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
        """Those that have snapshots, to which a return costs next to nothing."""
        return [
            setup
            for setup, kept in self._kept.items()
            if any(each.snapshot.alive and not isinstance(each.snapshot, _Way) for each in reversed(kept))
        ]

    def _alive(self) -> list[Setup]:
        return [setup for setup, kept in self._kept.items() if any(each.snapshot.alive for each in kept)]

    def _hurry(self, session: Session, to: _Checkpoint[T], way: _Way) -> Session | None:
        try:
            way.alive = not session.latest.over and cast(Hurries, session.episode).hurry(way.way)
        except BaseException:
            session.close()
            raise
        self._hurried[way.alive] += 1
        if way.alive:
            self.hurried_steps = len(to.session.actions) - len(session.actions)
            return to.session.moved_to(session.episode)
        session.close()
        return None

    def start(
        self,
        setup: Setup,
        actions: Sequence[Action],
        patience: Patience,
        suits: Callable[[T], bool] = lambda _: True,
    ) -> tuple[Session, T | None]:
        """A session that has played as many of the actions as a checkpoint has, with that one's notes.

        A snapshot is only used if `suits` accepts its notes.
        """
        session, notes = self._start(setup, actions, patience, suits)
        lengths = range(len(actions), max(len(session.actions), len(actions) - _LOOK_BACK), -1)
        marks = (self._mark_at(setup, actions, length) for length in lengths if self._marks)
        self.burst_steps, mark = 0, next(filter(None, marks), None)
        if not mark or not self._hurrying_works:
            return session, notes
        try:
            if notes is None and (first := self._mark_at(setup, (), 0)):
                self.keep(session, lambda: first.notes)
            arrived = self._burst_to(mark.session, session)
        except BaseException:
            session.close()
            raise
        self._hurried[arrived] += 1
        if arrived:
            return mark.session.moved_to(session.episode), mark.notes
        del self._marks[_name_of(setup, actions, len(mark.session.actions))]
        session.close()
        return self._start(setup, actions, patience, suits)

    def _mark_at(self, setup: Setup, actions: Sequence[Action], length: int) -> _Mark[T] | None:
        mark = self._marks.get(name := _name_of(setup, actions, length))
        if not mark or mark.session.setup != setup or mark.session.actions != list(actions[:length]):
            return None
        self._marks.move_to_end(name)
        return mark

    def _burst_to(self, goal: Session, session: Session) -> bool:
        *between, last = goal.actions[len(session.actions) :]
        for action in between:
            if session.latest.over:
                return False
            self.burst_steps += 1
            session.glance(action)
        if session.latest.over:
            return False
        self.burst_steps += 1
        seen = session.act(last)
        return (seen.look, seen.cursor, seen.activity) == (
            goal.latest.look,
            goal.latest.cursor,
            goal.latest.activity,
        )

    def mark(self, session: Session, notes: T) -> None:
        """Far cheaper than a snapshot, and needs none."""
        if hasattr(session.episode, "hurry"):
            self._keep(session, lambda: notes, self._way_to)
        elif session.can_burst and not (session.probe or session.symptom or session.latest.over):
            self._marks[_name_of(session.setup, session.actions, len(session.actions))] = _Mark(
                session.moved_to(session.episode), notes
            )
            if len(self._marks) > _MOST_MARKS:
                self._marks.popitem(last=False)

    def _start(
        self, setup: Setup, actions: Sequence[Action], patience: Patience, suits: Callable[[T], bool]
    ) -> tuple[Session, T | None]:
        usable = [each for each in self._on_the_way(setup, actions) if suits(each.notes)]
        snapshots = [each for each in usable if not isinstance(each.snapshot, _Way)]
        self.hurried_steps, (session, notes) = 0, self._resume(setup, snapshots, patience)
        if usable and isinstance(way := usable[0].snapshot, _Way) and self._hurrying_works:
            if hurried := self._hurry(session, usable[0], way):
                return hurried, usable[0].notes
            return self._resume(setup, snapshots, patience)
        return session, notes

    def _resume(
        self, setup: Setup, snapshots: list[_Checkpoint[T]], patience: Patience
    ) -> tuple[Session, T | None]:
        for each in snapshots:
            if self._rewinds and (episode := self._rewinds.resume(each.snapshot, patience)):
                return each.session.moved_to(episode), each.notes
        self._kept = {each: self._kept[each] for each in self._alive()}
        return self._open(setup, patience, rewindable=self._is_worth_trying), None

    @property
    def _is_worth_trying(self) -> bool:
        return self._rewinds is not None and (self._work or self._refusals < _REFUSALS_TO_GIVE_UP)

    @property
    def _hurrying_works(self) -> bool:
        """Each miss costs a launch."""
        return self._hurried[False] < _MISSES_TO_GIVE_UP + self._hurried[True] / 2

    def _snapshot(self, session: Session) -> Snapshot | None:
        if self._rewinds and self._is_worth_trying:
            if snapshot := self._rewinds.snapshot(session.episode):
                self._work = True
                return snapshot
            self._refusals += 1
        return self._way_to(session)

    def _way_to(self, session: Session) -> Snapshot | None:
        episode, is_worth_it = session.episode, session.actions and not session.setup.keeps_files
        if not (is_worth_it and self._hurrying_works and hasattr(episode, "hurry")):
            return None
        self._ways.append(_Way(cast(Hurries, episode).way_here()))
        if len(self._ways) > _MOST_WAYS:
            self._ways.popleft().alive = False
        return self._ways[-1]

    def keep(self, session: Session, notes: Callable[[], T]) -> bool:
        return self._keep(session, notes, self._snapshot)

    def _keep(
        self, session: Session, notes: Callable[[], T], take: Callable[[Session], Snapshot | None]
    ) -> bool:
        if session.probe or session.symptom or session.latest.over or not (snapshot := take(session)):
            return False
        kept = self._kept.setdefault(session.setup, [])
        kept.append(_Checkpoint(snapshot, session.moved_to(session.episode), notes()))
        kept.sort(key=lambda each: (-len(each.session.actions), isinstance(each.snapshot, _Way)))
        return True
