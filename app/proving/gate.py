"""The regression gate: replays what is kept in `playtroupe-kept/`, with no bot and no model."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path

from playtroupe.drivers import open_driver
from playtroupe.drivers.contract import Driver
from playtroupe.evidence.labels import is_recognised
from playtroupe.evidence.replaying import Trial, play
from playtroupe.model.config import CONFIG_NAME
from playtroupe.model.errors import InputError, LaunchError, StoreError
from playtroupe.model.game import KEPT_FOLDER, Game
from playtroupe.model.replay import Goal, change_between, image_of
from playtroupe.model.results.checks import Check, Standing
from playtroupe.project.keeping import kept_files, note_fixed, rewrite
from playtroupe.project.subjects import Subject, game_of, load_subject, stored_findings
from playtroupe.proving.claims import finding_name
from playtroupe.proving.replays import NO_CLOCK, playable
from playtroupe.rechecking.recheck import recheck
from playtroupe.store.store import Store

_TO_UPDATE = "To save the new steps: playtroupe check --update"


def _tell_the_store(subject: Subject, fixed: bool) -> None:
    """So that the finding which the file was kept from stands as the file does."""
    project = subject.game.project
    with suppress(StoreError):
        for finding, file in stored_findings(project, subject.path.stem.rpartition("-")[2]):
            if finding.replay.fixed != fixed:
                replay = replace(finding.replay, fixed=fixed, checked=fixed)
                with closing(Store(project)) as store:
                    store.save_finding(replace(finding, replay=replay), game_of(file, project, trusted=False))


def _check(subject: Subject, driver: Driver, record: bool, update: bool) -> Check:
    began, replay = time.monotonic(), playable(subject.replay, driver.clocks())
    if (expects := replay.expects) is None:
        raise InputError(
            f"{subject.path} names neither a finding nor a goal.", f"Move it out of {KEPT_FOLDER}/."
        )
    subject.require_secrets()
    standing, detail, step, healed = recheck(driver, subject.game.config, replay)
    if standing is Standing.STILL_FAILING and replay.fixed:
        standing = Standing.REGRESSED
    if replay is not subject.replay and standing in (Standing.FIXED, Standing.ROUTE_BROKEN):
        standing, detail = Standing.NOT_JUDGED, NO_CLOCK
    said = [*subject.notes, detail]
    if replay.build and image_of(replay.build) != image_of(driver.build()):
        said.append(change_between(replay.build, driver.build()) or "")
    if healed and update:
        said.append(rewrite(subject, replace(healed, fixed=replay.fixed, checked=replay.checked)))
    elif healed:
        said.append(_TO_UPDATE)
    if record and standing in (Standing.FIXED, Standing.REGRESSED, Standing.STILL_FAILING):
        _tell_the_store(subject, fixed=standing is Standing.FIXED)
    if standing is Standing.FIXED and record and not replay.fixed:
        said.append(note_fixed(subject.path))
    title = f"Route to {expects.name}" if isinstance(expects, Goal) else expects.title
    detail = " ".join(filter(None, said))
    return Check(subject.path, title, standing, detail, time.monotonic() - began, step, healed is not None)


def check_finding(subject: Subject, should_stop: Callable[[], bool]) -> Check:
    """One that is only in the store. Nothing is written."""
    with closing(open_driver(subject.game, should_stop)) as driver:
        checked = _check(subject, driver, record=False, update=False)
    return replace(checked, detail=checked.detail.removesuffix(_TO_UPDATE).strip())


def _starts_otherwise(subject: Subject, driver: Driver) -> bool:
    first = play(driver, subject.game.config, Trial(playable(subject.replay, driver.clocks()).until(0)))
    return not (first.symptom or is_recognised("".join(subject.replay.landmarks[:1]), first.screen))


def _of_its_finding(file: Path, trusted: bool) -> Path:
    """A claim's own file only says what a persona saw."""
    if (name := finding_name(Path.cwd(), str(file.resolve()), trusted)) == str(file.resolve()):
        return file
    return file.resolve().parents[1] / "findings" / f"{name}.json"


def gate_project(start: Path) -> Path:
    return next((folder for folder in (start, *start.parents) if (folder / KEPT_FOLDER).is_dir()), start)


def check(
    paths: Sequence[Path],
    game: str | None = None,
    trusted: bool = False,
    record: bool = True,
    should_stop: Callable[[], bool] = lambda: False,
    update: bool = False,
) -> Iterator[Check]:
    """`paths` are kept files, or projects. With `record`, a file whose bug is gone is marked as fixed.

    With `update`, a file whose way was found again gets the new steps.
    """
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
    subjects = [load_subject(str(_of_its_finding(file, trusted)), game, trusted) for file in files]
    with ExitStack() as stack:
        drivers: dict[str, Driver] = {}

        def driver_for(game: Game) -> Driver:
            launch = f"{game.folder} {game.config.launch().model_dump_json()}"
            if launch not in drivers:
                drivers[launch] = stack.enter_context(closing(open_driver(game, should_stop)))
            return drivers[launch]

        for subject in subjects:
            checked = _check(subject, driver_for(subject.game), record, update)
            # The file may be of another of the project's games, which has no config.
            if (
                subject.own_game
                and checked.diverged_at is not None
                and _starts_otherwise(subject, driver_for(subject.game))
            ):
                command = subject.own_game.started_as
                note = f"It is not of the game in {CONFIG_NAME}, so it played its own command: {command}."
                own = replace(subject, game=subject.own_game, notes=(note,))
                with suppress(LaunchError):
                    checked = _check(own, driver_for(own.game), record, update)
            yield checked
