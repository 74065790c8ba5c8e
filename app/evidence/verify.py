"""The quorum of fresh replays, and the check that our own instruments are not to blame."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from playtroupe.drivers.contract import FULL_PATIENCE, Patience
from playtroupe.evidence.replaying import Outcome, Trial
from playtroupe.evidence.screens import recorded
from playtroupe.model.config import Launch
from playtroupe.model.game import Clock, Pace
from playtroupe.model.replay import Replay
from playtroupe.model.results.findings import Needs, Status
from playtroupe.model.symptoms import Kind, Symptom

QUORUM = 3
_SECONDS_TO_SEE_A_KNOWN_HANG = 2.0
_LONGEST_PACED_REPLAY = 100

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
    outcomes = replay_all(
        [Trial(replay, patience, frames=True, screenshot=not number) for number in range(QUORUM)]
    )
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
    """Without our library there is no site, and damaged memory may end in another signal."""
    seen = outcome.symptom
    return outcome.reproduced or (seen is not None and seen.kind is expected.kind is Kind.CRASH)


def try_without_instruments(replay: Replay, replay_all: ManyReplayer) -> Control:
    expected = replay.expects
    if replay.setup.clock is Clock.REAL or not isinstance(expected, Symptom):
        return Control(Needs.NOTHING)
    patience = Patience(_SECONDS_TO_SEE_A_KNOWN_HANG) if expected.kind is Kind.HANG else Patience()

    def on(clock: Clock, paced: bool = False) -> Outcome:
        moved = replace(replay, setup=replace(replay.setup, clock=clock), build="unknown")
        return replay_all([Trial(moved, patience, frames=True, paced=paced)])[0]

    if _fails_alike(expected, on(Clock.REAL)):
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
