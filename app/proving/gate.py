"""The regression gate: replays what is kept in `playtroupe-kept/`, with no bot and no model."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from playtroupe.drivers import open_driver
from playtroupe.drivers.contract import Driver
from playtroupe.evidence.landmarks import first_wrong_turn
from playtroupe.evidence.replaying import Outcome, Trial, play
from playtroupe.model.errors import InputError
from playtroupe.model.game import KEPT_FOLDER, Clock
from playtroupe.model.replay import Goal, Replay, change_between, image_of
from playtroupe.model.results.checks import Check, Standing
from playtroupe.model.symptoms import Symptom
from playtroupe.oracles.invariants import needs_variables
from playtroupe.project.keeping import kept_files, note_fixed
from playtroupe.project.subjects import Subject, load_subject
from playtroupe.proving.replays import NO_CLOCK, playable

_TRIES_ON_A_RUNNING_CLOCK = 3


def _step_name(replay: Replay, step: int) -> str:
    return f"step {step} ({replay.actions[step - 1]})" if 0 < step <= len(replay.actions) else "the start"


def _of_a_route(replay: Replay, outcome: Outcome) -> tuple[Standing, str, int | None]:
    if outcome.reproduced:
        return Standing.ROUTE_HOLDS, "", None
    step = first_wrong_turn(replay.landmarks, [frame.text for frame in outcome.frames], len(replay.actions))
    where = (
        "Its goal does not show at the end."
        if step is None
        else f"It goes another way from {_step_name(replay, step)}."
    )
    return Standing.ROUTE_BROKEN, where + (f" {outcome.symptom.title}" if outcome.symptom else ""), step


def _of_a_finding(replay: Replay, expected: Symptom, outcome: Outcome) -> tuple[Standing, str, int | None]:
    failing, last = Standing.REGRESSED if replay.fixed else Standing.STILL_FAILING, len(replay.actions)
    if outcome.reproduced:
        return failing, "", None
    screens, other = [frame.text for frame in outcome.frames], outcome.symptom
    # A hang's last action is only the key that it left unread.
    step = first_wrong_turn(
        replay.landmarks,
        screens,
        min(last, len(screens)) if other and outcome.symptom_step >= last - 1 else last,
    )
    if other and not other.is_suspicion and outcome.symptom_step >= last - (expected.kind == "hang"):
        return failing, f"It now fails in another way: {other.title}", None
    if step is None and needs_variables(expected) and expected.identity not in outcome.checked_rules:
        return Standing.NOT_JUDGED, "The variables that the rule names could not be read.", None
    if step is None:
        return Standing.FIXED, "", None
    saw = (
        f", where it once showed “{replay.landmarks[step]}”"
        if step < len(replay.landmarks) and len(screens) > last
        else ""
    )
    ended = "ends at" if len(screens) <= last else "goes another way from"
    return Standing.NOT_JUDGED, f"The game now {ended} {_step_name(replay, step)}{saw}.", step


def _check(subject: Subject, driver: Driver) -> Check:
    began, replay = time.monotonic(), playable(subject.replay, driver.clocks())
    if (expects := replay.expects) is None:
        raise InputError(
            f"{subject.path} names neither a finding nor a goal.", f"Move it out of {KEPT_FOLDER}/."
        )
    for _ in range(1 if replay.setup.clock is Clock.VIRTUAL else _TRIES_ON_A_RUNNING_CLOCK):
        if (outcome := play(driver, subject.game.config, Trial(replay, frames=True))).reproduced:
            break
    if isinstance(expects, Goal):
        title, (standing, detail, step) = f"Route to {expects.name}", _of_a_route(replay, outcome)
    else:
        title, (standing, detail, step) = expects.title, _of_a_finding(replay, expects, outcome)
    if replay is not subject.replay and not outcome.reproduced:
        standing, detail = Standing.NOT_JUDGED, NO_CLOCK
    if replay.build and image_of(replay.build) != image_of(outcome.build):
        detail = f"{detail} {change_between(replay.build, outcome.build)}".strip()
    return Check(subject.path, title, standing, detail, time.monotonic() - began, step)


def gate_project(start: Path) -> Path:
    return next((folder for folder in (start, *start.parents) if (folder / KEPT_FOLDER).is_dir()), start)


def check(
    paths: Sequence[Path],
    game: str | None = None,
    trusted: bool = False,
    record: bool = True,
    should_stop: Callable[[], bool] = lambda: False,
) -> Iterator[Check]:
    """`paths` are kept files, or projects. With `record`, a file whose bug is gone is marked as fixed."""
    files = [
        file
        for path in paths
        for file in ([path] if path.is_file() else kept_files(gate_project(path.resolve())))
    ]
    if not files:
        raise InputError(
            f"Nothing is kept in {gate_project(paths[0].resolve()) / KEPT_FOLDER}, so nothing was checked.",
            "Keep a finding or a route: playtroupe keep ID",
        )
    subjects = [load_subject(str(file), game, trusted) for file in files]
    with ExitStack() as stack:
        drivers: dict[str, Driver] = {}
        for subject in subjects:
            launch = f"{subject.game.folder} {subject.game.config.launch().model_dump_json()}"
            if launch not in drivers:
                drivers[launch] = stack.enter_context(closing(open_driver(subject.game, should_stop)))
            checked = _check(subject, drivers[launch])
            if checked.standing is Standing.FIXED and record and not subject.replay.fixed:
                checked = replace(checked, detail=note_fixed(subject.path))
            yield checked
