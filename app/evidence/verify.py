"""The quorum of fresh replays, and the check that our own instruments are not to blame."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from playtroupe.drivers.contract import FULL_PATIENCE, Patience
from playtroupe.evidence.replaying import Outcome, Replayer, Trial
from playtroupe.evidence.screens import recorded
from playtroupe.model.config import Launch
from playtroupe.model.game import Clock, Pace
from playtroupe.model.replay import Rate, Replay
from playtroupe.model.results.findings import Needs, Status
from playtroupe.model.symptoms import Kind, Symptom

QUORUM = 3
_SECONDS_TO_SEE_A_KNOWN_HANG = 2.0
_LONGEST_PACED_REPLAY = 100
_FAILURES_FOR_A_RATE, _SEEDS_FOR_A_RATE, _SECONDS_FOR_A_RATE = 5, 30, 4

# Plays several trials, side by side if it can.
ManyReplayer = Callable[[Sequence[Trial]], list[Outcome]]


class Verdict(NamedTuple):
    reproduced: int
    attempts: int
    replay: Replay
    """With its screens, once it has reproduced."""
    outcome: Outcome

    @property
    def status(self) -> Status:
        if self.reproduced == self.attempts:
            return Status.VERIFIED
        return Status.FLAKY if self.reproduced else Status.UNCONFIRMED


def verify(
    replay: Replay, launch: Launch, replay_all: ManyReplayer, patience: Patience = FULL_PATIENCE
) -> Verdict:
    plain = Trial(replay, patience, frames=True)
    outcomes = replay_all([replace(plain, screenshot=True, pictured_steps=2), *[plain] * (QUORUM - 1)])
    good = [outcome for outcome in outcomes if outcome.reproduced]
    if good:
        replay = recorded(replay, good, launch.volatile)
        if isinstance(replay.expects, Symptom):
            replay = replace(replay, expects=good[0].symptom)
    return Verdict(len(good), QUORUM, replay, (good or outcomes)[0])


class Control(NamedTuple):
    needs: Needs
    our_fault: bool = False
    """The game showed the same screens on the real clock, and did not fail."""


def _fails_alike(expected: Symptom, outcome: Outcome) -> bool:
    """Without our library a crash has no site and may end in another signal, and a sleep may be a pause."""
    seen = outcome.symptom
    alike = seen is not None and seen.kind is expected.kind and seen.kind in (Kind.CRASH, Kind.HANG)
    return outcome.reproduced or alike


def _patience_for(expected: object) -> Patience:
    return (
        Patience(_SECONDS_TO_SEE_A_KNOWN_HANG) if getattr(expected, "kind", None) is Kind.HANG else Patience()
    )


def rate_with_other_seeds(replay: Replay, replayer: Replayer) -> Rate:
    """How much of a failure is luck. One that shows with each of the first few seeds is taken to need none."""
    deadline, rate = time.monotonic() + _SECONDS_FOR_A_RATE, Rate(0, 0)
    while rate.reproduced < _FAILURES_FOR_A_RATE and rate.attempts < _SEEDS_FOR_A_RATE:
        setup = replace(replay.setup, seed=replay.setup.seed + rate.attempts + 1)
        outcome = replayer(Trial(replace(replay, setup=setup), _patience_for(replay.expects)))
        rate = Rate(rate.reproduced + outcome.reproduced, rate.attempts + 1)
        if rate.attempts >= QUORUM and time.monotonic() > deadline:
            break
    return rate


def fails_while_time_runs(replay: Replay, replayer: Replayer) -> bool:
    """One launch that clears our clock of blame."""
    if replay.setup.clock is not Clock.VIRTUAL or not isinstance(replay.expects, Symptom):
        return True
    moved = replace(replay, setup=replace(replay.setup, clock=Clock.SEEDED), build="unknown")
    return _fails_alike(replay.expects, replayer(Trial(moved, _patience_for(replay.expects))))


def try_without_instruments(replay: Replay, replay_all: ManyReplayer) -> Control:
    expected = replay.expects
    if replay.setup.clock is Clock.REAL or not isinstance(expected, Symptom):
        return Control(Needs.NOTHING)
    patience, rate = _patience_for(expected), replay.other_seeds

    def on(clock: Clock, paced: bool = False) -> Outcome:
        moved = replace(replay, setup=replace(replay.setup, clock=clock), build="unknown")
        return replay_all([Trial(moved, patience, frames=True, paced=paced)])[0]

    # One play without our seed may be lucky, so it counts only for a failure that every seed gives.
    if (rate is None or rate.reproduced == rate.attempts) and _fails_alike(expected, on(Clock.REAL)):
        return Control(Needs.NOTHING)
    if replay.setup.clock is Clock.SEEDED or _fails_alike(expected, on(Clock.SEEDED)):
        return Control(Needs.SEED)
    if replay.setup.pace is Pace.REALTIME or len(replay.actions) > _LONGEST_PACED_REPLAY:
        return Control(Needs.SEED_AND_CLOCK)
    unhurried = on(Clock.SEEDED, paced=True)
    if _fails_alike(expected, unhurried):
        return Control(Needs.SEED)
    before = replay.screens[: max(1, len(replay.screens) - 1 - (expected.kind is Kind.HANG))]
    same_way = tuple(frame.text for frame in unhurried.frames[: len(before)]) == before
    return Control(Needs.SEED_AND_CLOCK, our_fault=same_way and unhurried.symptom is None)
