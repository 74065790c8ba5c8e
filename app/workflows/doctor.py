"""What this machine can do, and a proof of it: each driver has to pass a healthy game and catch a broken one."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from playtroupe.drivers.contract import Checkup, Diagnosis
from playtroupe.drivers.registry import driver_kind, driver_names
from playtroupe.jobs.job import Job
from playtroupe.model.config import CONFIG_NAME, Config
from playtroupe.model.errors import Interrupted, PlaytroupeError
from playtroupe.model.results.findings import Result, Stop
from playtroupe.model.schema import validated
from playtroupe.model.secrets import KEY_VARIABLE
from playtroupe.model.text import counted
from playtroupe.personas import keys
from playtroupe.project.games import configured_game, game_in
from playtroupe.project.options import Options
from playtroupe.reports.plain import conditions_line
from playtroupe.workers import preflight
from playtroupe.workers.pool import Pool

_ENOUGH_BYTES = 1 << 30
_TRIAL = Options(actions=12, seed=1, workers=1, seconds=120)


def _checkup(name: str) -> Checkup | None:
    checkup: Callable[[], Checkup] | None = getattr(driver_kind(name), "checkup", None)
    return checkup() if checkup else None


def _of_driver(name: str) -> list[Diagnosis]:
    try:
        return checkup.diagnose() if (checkup := _checkup(name)) else []
    except PlaytroupeError as error:
        return [Diagnosis(name, "missing", error.cause, error.next_step)]


def _keyring() -> Diagnosis:
    if keys.has_keyring():
        return Diagnosis("keyring", "ok", "`playtroupe login` can store a key")
    return Diagnosis(
        "keyring", "missing", "A key cannot be stored", f"Set {KEY_VARIABLE}, or start a keyring service"
    )


def _key() -> Diagnosis:
    try:
        source = KEY_VARIABLE if keys.key_from_environment() else keys.stored_key() and "the keyring"
    except PlaytroupeError as error:
        return Diagnosis("key", "failed", f"{KEY_VARIABLE}: {error.cause}", error.next_step)
    if source:
        return Diagnosis("key", "not run", f"There is one in {source}. Only a run with personas tries it")
    return Diagnosis(
        "key", "missing", "Bots need none; personas do", f"playtroupe login, or set {KEY_VARIABLE}"
    )


def _disk(project: Path) -> Diagnosis:
    free, folder = min(
        (shutil.disk_usage(each).free, each) for each in (project, Path(tempfile.gettempdir()))
    )
    detail = f"{free / 2**30:.1f} GB free in {folder}"
    if free >= _ENOUGH_BYTES:
        return Diagnosis("disk", "ok", detail)
    return Diagnosis("disk", "limited", detail, "Free some room; `playtroupe prune` deletes old jobs")


def of_container(project: Path) -> list[Diagnosis]:
    """Only where the project's config chooses one. Its game is launched, to see which clock it can have."""
    game = configured_game(project / CONFIG_NAME)
    if game is None or game.config.container is None:
        return []
    try:
        with Pool(game, lambda: False) as pool:
            trial = preflight.preflight(pool, pool.start_worker(), seed=1)
            conditions, limits = preflight.conditions(pool, trial), preflight.limitations(pool, trial)
    except PlaytroupeError as error:
        return [Diagnosis("this project", "failed", error.cause, error.next_step)]
    return [
        Diagnosis(
            "this project", "limited" if limits else "ok", conditions_line(conditions), " ".join(limits)
        )
    ]


def diagnose(project: Path) -> Iterator[Diagnosis]:
    for name in driver_names():
        yield from _of_driver(name)
    yield from of_container(project)
    yield from (_keyring(), _key(), _disk(project))
    yield Diagnosis("workers", "ok", f"{Options().worker_count()} advised, by cores and free memory")


def _playtest(name: str, checkup: Checkup, broken: bool, should_stop: Callable[[], bool]) -> Result:
    with tempfile.TemporaryDirectory(prefix="playtroupe-doctor-") as folder:
        fields = {"driver": name, "vary_size": False} | checkup.write_game(Path(folder), broken)
        # These games are our own, so they need no sandbox.
        game = game_in(Path(folder).resolve(), validated(Config, fields, name), trusted=True)
        result = Job(game, _TRIAL, should_stop=should_stop).run()
    if result.stop is Stop.CANCELLED:
        raise Interrupted
    return result


def prove(name: str, should_stop: Callable[[], bool] = lambda: False) -> Diagnosis:
    title, report = (
        f"{name} games",
        "Please report this, with the output of: playtroupe doctor --check --json",
    )
    if lacking := next((each for each in _of_driver(name) if each.status == "missing"), None):
        return Diagnosis(title, "not run", f"The {lacking.name} is missing", lacking.repair)
    if not (checkup := _checkup(name)):
        return Diagnosis(title, "not run", "This driver brings no games to try")
    try:
        healthy, broken = (_playtest(name, checkup, each, should_stop) for each in (False, True))
    except PlaytroupeError as error:
        return Diagnosis(title, "failed", error.cause, error.next_step)
    if healthy.findings or not healthy.stats.actions:
        said = healthy.findings[0].symptom.title if healthy.findings else "it could not be played"
        return Diagnosis(title, "failed", f"The healthy game was not clean: {said}", report)
    caught = [each for each in broken.findings if each.is_bug and "planted" in each.symptom.title]
    if not caught:
        return Diagnosis(title, "failed", "The broken game was not caught", report)
    steps = counted(len(caught[0].replay.actions), "action")
    return Diagnosis(title, "ok", f"The healthy game was clean, and the broken one was caught in {steps}")
