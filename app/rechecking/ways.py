"""A replay's way through the game, and one walk along it that goes by labels where keys have moved."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from playtroupe.drivers.contract import FULL_PATIENCE, Driver
from playtroupe.evidence import labels
from playtroupe.evidence.checkpoints import Checkpoints
from playtroupe.evidence.code_index import CodeIndex, probes_hit
from playtroupe.evidence.marking import failing_step
from playtroupe.evidence.session import Inside, Session
from playtroupe.model.actions import Action, Use
from playtroupe.model.config import Config
from playtroupe.model.game import Setup
from playtroupe.model.observation import STALLED, Observation
from playtroupe.model.replay import Goal, Replay, Waymark
from playtroupe.model.symptoms import Symptom
from playtroupe.oracles.ruling import Answer, Ruling, not_checked
from playtroupe.oracles.softlock import MOST_PROBES

_MOST_OF_ITS_CODE = 2 / 3
_NO_RULING = not_checked("Its steps were not all played.")


class Leg(NamedTuple):
    action: Action
    step: int = 0
    """Its number in the replay, or 0 for one that was added."""
    saw: str = ""
    mark: Waymark = Waymark()
    changed: bool = False
    """Its action was put in the place of the recorded one, so no label is looked for."""


Way = tuple[Leg, ...]


def way_of(replay: Replay) -> Way:
    words = replay.landmarks or labels.landmarks(replay.actions, replay.screens)
    return tuple(
        Leg(
            action,
            step,
            "".join(words[step : step + 1]),
            replay.waymarks[step - 1] if replay.waymarks else Waymark(),
        )
        for step, action in enumerate(replay.actions[: failing_step(replay)], 1)
    )


class Stop(NamedTuple):
    """One leg, as it went."""

    leg: Leg
    before: Observation
    played: tuple[Action, ...]
    seen: Observation
    offered: bool
    """The screen offered what the leg once chose."""
    arrived: bool | None
    """None where nothing is known of what should follow."""
    by_code: bool
    symptom: Symptom | None
    ruling: Ruling

    @property
    def is_a_detour(self) -> bool:
        """The option that the leg once chose has gone."""
        return bool(self.leg.mark.chose) and not self.offered


@dataclass(slots=True)
class Walk:
    way: Way
    setup: Setup
    first: Observation
    stops: list[Stop] = field(default_factory=list)
    actions: tuple[Action, ...] = ()
    reproduced: bool = False
    other: Symptom | None = None
    """Another one that the last leg set off. A hang shows only a step later."""
    rulings: list[Ruling] = field(default_factory=list)
    """On the expected symptom: of the first screen, and of each input."""
    ruling: Ruling = _NO_RULING
    """Of the step that once failed, or of the inputs after it that once showed that the game did not answer."""

    @property
    def last(self) -> Observation:
        return self.stops[-1].seen if self.stops else self.first

    def actions_before(self, leg: int) -> tuple[Action, ...]:
        return tuple(action for stop in self.stops[:leg] for action in stop.played)


class Walker:
    def __init__(self, driver: Driver, config: Config, replay: Replay, index: CodeIndex) -> None:
        self._replay, self._index = replay, index
        self._same_build = replay.build == driver.build()
        inside = Inside.FAILURES if index.code.can_be_seen else Inside.NOTHING
        watching = replay.expects.experiment if replay.expects else frozenset()
        self._checkpoints = Checkpoints[bool](driver, config, inside, watching)
        self._launched: set[Setup] = set()
        self.probes_hit: set[int] = set()
        """In any walk."""

    def _arrival(self, leg: Leg, seen: Observation) -> tuple[bool | None, bool]:
        """Whether the leg led where it once did, and whether that is known from the code."""
        by_words = labels.is_recognised(leg.saw, labels.just_said(seen)) if leg.saw else None
        if not (wanted := self._index.known.intersection(leg.mark.ran)):
            return by_words, False
        ran = {self._index.names.get(where) for where in self._index.positions(probes_hit(seen))}
        share = len(wanted & ran) / len(wanted)
        return share == 1 or (share >= _MOST_OF_ITS_CODE and by_words is not False), True

    def _shows_it(self, session: Session, walk: Walk, at_end: bool) -> bool:
        expects = self._replay.expects
        self.probes_hit |= probes_hit(session.latest)
        walk.rulings.append(_NO_RULING)
        if isinstance(expects, Goal):
            walk.reproduced = (at_end or not expects.at_end) and session.meets(expects)
        elif expects:
            walk.rulings[-1] = session.rule_on(expects, self._same_build)
            walk.reproduced = bool(walk.rulings[-1].shows_again(expects))
        return walk.reproduced or session.latest.over

    def _after_the_way(self, session: Session) -> Iterator[Action]:
        yield from self._replay.actions[failing_step(self._replay) :]
        for _ in range(MOST_PROBES):
            if session.probe:
                yield session.probe

    def walk(self, way: Way, setup: Setup) -> Walk:
        session, resumed = self._checkpoints.start(setup, (), FULL_PATIENCE)
        with session:
            if not resumed and setup in self._launched:  # Starting is most of a short walk's time.
                self._checkpoints.keep(session, lambda: True)
            self._launched.add(setup)
            walk = Walk(way, setup, session.latest)
            ended = self._shows_it(session, walk, not way)
            for leg in way:
                if ended:
                    break
                before, began = session.latest, len(session.actions)
                picks = None if leg.changed else labels.picking(leg.action, leg.mark.chose, before)
                inputs = picks or (leg.action,)
                for count, action in enumerate(inputs, 1):
                    session.act(action)
                    if ended := self._shows_it(session, walk, leg is way[-1] and count == len(inputs)):
                        break
                arrived, by_code = self._arrival(leg, session.latest)
                if isinstance(leg.action, Use) and not (picks or leg.changed):
                    arrived = False  # Nothing was pressed.
                played = tuple(session.actions[began:])
                seen, symptom = session.latest, session.symptom
                walk.stops.append(
                    Stop(leg, before, played, seen, bool(picks), arrived, by_code, symptom, walk.rulings[-1])
                )
            last_leg = len(walk.rulings) - 1
            walk.other = session.symptom
            stalled = session.latest.activity in STALLED
            for action in () if ended else self._after_the_way(session):
                session.act(action)
                walk.other = walk.other or (session.symptom if stalled else None)
                if self._shows_it(session, walk, True):
                    break
            walk.actions = tuple(session.actions)
        if len(walk.stops) == len(way):
            walk.ruling = self._deciding(*walk.rulings[last_leg:])
        return walk

    def _deciding(self, of_last_leg: Ruling, *later: Ruling) -> Ruling:
        if shown := [each for each in (of_last_leg, *later) if each.answer is Answer.BROKEN]:
            return shown[0]
        if not later or failing_step(self._replay) == len(self._replay.actions):
            return of_last_leg
        return next((each for each in later if each.answer is Answer.HELD), later[-1])
