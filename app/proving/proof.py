"""The steps that take one finding from a sighting to a verified, minimal replay."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from playtroupe.drivers.contract import FULL_PATIENCE, Patience
from playtroupe.evidence.minimize import Minimizer, Shrunk
from playtroupe.evidence.replaying import Trial
from playtroupe.evidence.screens import first_divergence
from playtroupe.evidence.session import Inside
from playtroupe.evidence.verify import (
    Verdict,
    fails_while_time_runs,
    rate_with_other_seeds,
    try_without_instruments,
    verify,
)
from playtroupe.model.actions import LOAD, Cheat, Hold, Wait
from playtroupe.model.code.signals import FailedFrame
from playtroupe.model.code.source import Code
from playtroupe.model.errors import LaunchError, ToolFault
from playtroupe.model.game import Clock, Pace
from playtroupe.model.replay import Replay
from playtroupe.model.results.findings import Finding, Status
from playtroupe.model.secrets import redacted_source, secrets_of
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.model.text import harmless
from playtroupe.workers import worker
from playtroupe.workers.pool import Pool

# While shrinking a hang, a step this slow is taken for it. The result is then verified in full.
_HASTY = Patience(step=0.35)
# On the real clock, an idle game's hours would take hours.
_LONGEST_REAL_WAIT_MS = 20_000
SUSPICION = "A suspicion: the replay shows it, and only you can say whether it is intended."
CHEATED, _CHEATS_NAMED = "A suspicion, since it takes a cheat", 3
PROPOSED = "A suspicion, since a model wrote its rule. If the rule is right:"
CHANGED_BY_STATE = (
    "The game plays differently while the plan's STATE is read, so an expression there may be its cause."
)
MAY_BE_THINKING = (
    "It may only be thinking: the game has been slow over such moves, and then answered. "
    "Raise timeouts.hang to wait it out."
)
OUR_FAULT = "It shows only on Playtroupe's virtual clock, which may be its cause."
OUR_INSTRUMENTS = (
    "It shows only with Playtroupe's instruments in the game, which may be its cause. Try --black-box."
)


def verified(finding: Finding, pool: Pool, patience: Patience = FULL_PATIENCE) -> Finding:
    return judged(finding, verify(finding.replay, pool.game.config, pool.replay_all, patience))


def blamed_on_instruments(finding: Finding, pool: Pool) -> Finding:
    """For one that no plain replay shows."""
    with_them = pool.replay(Trial(finding.replay, inside=Inside.SIGNALS))
    return replace(finding, remark=OUR_INSTRUMENTS) if with_them.reproduced else finding


def _remark(symptom: Symptom, earlier: str, cheats: Sequence[Cheat] = ()) -> str:
    if cheats and cheats[-1].name == LOAD:
        users = symptom.trace.partition("\n")[0]
        return f"{CHEATED}: play did not reach this file, and it fails to load. {users}"
    if cheats:
        named = "; ".join(dict.fromkeys(str(each).removeprefix("cheat: ") for each in cheats[:_CHEATS_NAMED]))
        return f"{CHEATED} ({named}). No way to it without one has been found."
    earlier = "" if earlier.startswith(CHEATED) else earlier
    if not symptom.rule_name:
        return SUSPICION if symptom.is_suspicion else earlier
    return f"{PROPOSED} playtroupe plan --accept {symptom.rule_name}" if symptom.is_suspicion else ""


def judged(finding: Finding, verdict: Verdict) -> Finding:
    symptom = verdict.replay.expects
    assert isinstance(symptom, Symptom)
    return replace(
        finding,
        symptom=symptom if verdict.reproduced else finding.symptom,
        replay=replace(verdict.replay, fixed=False, checked=False) if verdict.reproduced else verdict.replay,
        screen=verdict.outcome.screen if verdict.reproduced else finding.screen,
        status=Status.UNCONFIRMED if symptom.is_suspicion or verdict.replay.cheats else verdict.status,
        remark=_remark(symptom, finding.remark, verdict.replay.cheats)
        if verdict.reproduced
        else finding.remark,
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


def _waits_too_long(finding: Finding, pool: Pool) -> bool:
    actions = finding.replay.actions
    waited_ms = sum(each.ms for each in actions if isinstance(each, Wait | Hold))
    if finding.replay.setup.pace is Pace.REALTIME:
        waited_ms += len(actions) * pool.game.config.step_ms
    return waited_ms > _LONGEST_REAL_WAIT_MS


def _is_changed_by_state(finding: Finding, pool: Pool) -> bool:
    """An expression may call the game's code, and so draw a card or a random number."""
    replay, config = finding.replay, pool.game.config
    if not (config.state_expressions and replay.setup.clock is Clock.VIRTUAL):
        return False
    plain = pool.replay(Trial(replay.until(len(replay.actions)), frames=True))
    return first_divergence(replay, plain.frames, config.volatile) is not None


def is_cleared(finding: Finding, pool: Pool) -> bool:
    """Whether it is sure to stay verified once it is `controlled`."""
    if finding.symptom.rule_name and _is_changed_by_state(finding, pool):
        return False
    if Clock.REAL not in pool.machine.clocks or _waits_too_long(finding, pool):
        return True
    return fails_while_time_runs(finding.replay, pool.replay)


def controlled(finding: Finding, pool: Pool) -> Finding:
    if finding.symptom.rule_name and _is_changed_by_state(finding, pool):
        return replace(finding, status=Status.UNCONFIRMED, reproduced=0, remark=CHANGED_BY_STATE)
    if Clock.REAL not in pool.machine.clocks:
        return finding
    if finding.replay.setup.clock is not Clock.REAL:
        rate = rate_with_other_seeds(finding.replay, pool.replay)
        finding = replace(finding, replay=replace(finding.replay, other_seeds=rate))
    if _waits_too_long(finding, pool):
        return finding
    control = try_without_instruments(finding.replay, pool.replay_all)
    if control.our_fault:
        return replace(finding, needs=control.needs, status=Status.UNCONFIRMED, remark=OUR_FAULT)
    return replace(finding, needs=control.needs, remark=_remark(finding.symptom, ""))


def picture_of(finding: Finding, pool: Pool) -> bytes | None:
    """From a rendered replay, if that shows the same failure."""
    with suppress(LaunchError, ToolFault):  # A game may need more than software rendering offers.
        outcome = pool.replay(Trial(finding.replay, screenshot=True, rendered=True))
        return outcome.screenshot if outcome.reproduced else None
    return None


def _source_at(site: str, code: Code) -> FailedFrame | None:
    name, _, line = site.removeprefix("res://").partition(" < ")[0].rpartition(":")
    files = [file for file in code.files if f"/{file.path}".endswith(f"/{name}")]
    if len(files) != 1 or not line.isdecimal():
        return None
    number = int(line)
    function = next((each.name for each in files[0].functions[::-1] if each.first <= number <= each.last), "")
    return FailedFrame(
        files[0].path, number, function, "".join(files[0].text.split("\n")[number - 1 : number]).strip()
    )


def explained(finding: Finding, pool: Pool) -> Finding:
    """With its waymarks, failing line and locals. That takes a replay with instruments, with no say in the verdict."""
    replay, outcome = pool.call(
        worker.mark, replace(finding.replay, expects=finding.symptom), pool.code.can_be_seen
    )
    finding = replace(finding, replay=replay)
    if not pool.code.probes or finding.symptom.kind not in (Kind.CRASH, Kind.EXCEPTION, Kind.STARTUP_FAILURE):
        return finding
    frame = _source_at(finding.symptom.site, pool.code)
    # A step may also raise errors that the game catches, so the frame has to be where the finding is.
    fitting = [each for each in outcome.failures if not frame or (each.path, each.line) == frame[:2]]
    if outcome.reproduced and fitting:
        frame = fitting[-1]
    if frame:
        frame = frame._replace(
            source=harmless(redacted_source(frame.source, *secrets_of(pool.game.config.env))[:200])
        )
    return replace(finding, frame=frame)
