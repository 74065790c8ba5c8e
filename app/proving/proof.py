"""The steps that take one finding from a sighting to a verified, minimal replay."""

import time
from collections.abc import Callable
from dataclasses import replace

from playtroupe.drivers.contract import FULL_PATIENCE, Patience
from playtroupe.evidence.minimize import Minimizer, Shrunk
from playtroupe.evidence.verify import Verdict, try_without_instruments, verify
from playtroupe.model.game import Clock
from playtroupe.model.replay import Replay
from playtroupe.model.results.findings import Finding, Status
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.workers.pool import Pool

# While shrinking a hang, a step this slow is taken for it. The result is then verified in full.
_HASTY = Patience(step=0.35)
SUSPICION = "A suspicion: the replay shows it, and only you can say whether it is intended."
OUR_FAULT = "It shows only on Playtroupe's virtual clock, which may be its cause."


def verified(finding: Finding, pool: Pool, patience: Patience = FULL_PATIENCE) -> Finding:
    return judged(finding, verify(finding.replay, pool.game.config, pool.replay_all, patience))


def judged(finding: Finding, verdict: Verdict) -> Finding:
    symptom = verdict.replay.expects
    assert isinstance(symptom, Symptom)
    return replace(
        finding,
        symptom=symptom if verdict.reproduced else finding.symptom,
        replay=verdict.replay,
        screen=verdict.outcome.screen if verdict.reproduced else finding.screen,
        status=Status.UNCONFIRMED if symptom.is_suspicion else verdict.status,
        remark=SUSPICION if symptom.is_suspicion and verdict.reproduced else finding.remark,
        reproduced=verdict.reproduced,
        attempts=verdict.attempts,
        picture=verdict.outcome.screenshot if verdict.reproduced else None,
    )


def shrunk(
    replay: Replay,
    pool: Pool,
    seconds: float,
    on_progress: Callable[[Replay], None],
    refused: set[int] | None = None,
) -> Shrunk:
    """The time starts again once the replay has been played, which in a slow game may take all of it."""
    deadline, played = time.monotonic() + seconds, False

    def progressed(best: Replay) -> None:
        nonlocal deadline, played
        if not played:
            deadline, played = time.monotonic() + seconds, True
        on_progress(best)

    hang = isinstance(replay.expects, Symptom) and replay.expects.kind is Kind.HANG
    minimizer = Minimizer(
        replay,
        pool.replay,
        lambda: time.monotonic() < deadline,
        progressed,
        _HASTY if hang else FULL_PATIENCE,
        refused,
    )
    return minimizer.run(pool.game.config.size)


def with_replay(finding: Finding, smaller: Shrunk) -> Finding:
    assert isinstance(smaller.replay.expects, Symptom)
    return replace(finding, replay=smaller.replay, symptom=smaller.replay.expects, minimal=smaller.finished)


def is_unchanged(finding: Finding, smaller: Shrunk) -> bool:
    return (smaller.replay.actions, smaller.replay.setup) == (finding.replay.actions, finding.replay.setup)


def controlled(finding: Finding, pool: Pool) -> Finding:
    if Clock.REAL not in pool.machine.clocks:
        return finding
    control = try_without_instruments(finding.replay, pool.replay_all)
    if control.our_fault:
        return replace(finding, needs=control.needs, status=Status.UNCONFIRMED, remark=OUR_FAULT)
    return replace(finding, needs=control.needs, remark="")
