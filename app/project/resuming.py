"""What a job leaves for the one that goes on from it, and how that one is set up."""

import json
import re
from contextlib import closing, suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from platformdirs import user_state_path

from playtroupe.model.config import Config
from playtroupe.model.errors import InputError
from playtroupe.model.formats.replay_format import parse_replay, replay_text
from playtroupe.model.game import Game
from playtroupe.model.results.runs import RUNNING, PastJob
from playtroupe.model.schema import validated
from playtroupe.model.secret_names import settings_with_names
from playtroupe.project.games import game_in, load_demo
from playtroupe.project.options import Options
from playtroupe.project.secret_values import with_secrets
from playtroupe.store.artifacts import write_atomically
from playtroupe.store.damage import decoding
from playtroupe.store.history import History
from playtroupe.store.runs import Runs
from playtroupe.store.states import States
from playtroupe.store.store import Store

_NOT_ORDERS = (
    "live",
    "base_url",
    "price",
    "resumes",
    "restart_interrupted",
    "out",
    "cluster",
    "guided",
    "sampling",
)
_JOB_ID = re.compile(r"[\w-]{1,40}")


def _server_file(job: str) -> Path:
    """With the user, and not in the project: a clone must never choose where a key is sent, or the price."""
    return user_state_path("playtroupe") / "servers" / f"{job if _JOB_ID.fullmatch(job) else 'none'}.json"


def note_orders(store: Store, job: str, game: Game, options: Options, personas: tuple[str, ...]) -> None:
    """`game` is as the user named it, before the options changed it."""
    given = {field.name: getattr(options, field.name) for field in fields(options)} | {"personas": personas}
    if options.cluster:
        del given["workers"]  # A resumed job plays here: a clone must never choose whose pickles we load.
    orders = {
        k: v for k, v in given.items() if k not in _NOT_ORDERS and isinstance(v, str | int | float | tuple)
    }
    orders |= {
        "persona_files": tuple(
            str(Path(name).resolve()) for name in options.personas if name.endswith(".toml")
        )
    }
    orders |= {"brief": str(options.brief.resolve())} if options.brief else {}
    orders |= {"start": replay_text(options.start, game)} if options.start else {}
    if options.sampling:
        orders["simulates"] = True
    if game.demo:
        orders["demo"] = game.demo
    else:
        settings = game.config.model_dump(mode="json", exclude_unset=True)
        settings, left_out = settings_with_names(settings, game.config.secrets)
        orders |= {"config": json.dumps(settings), "secret_env": tuple(left_out)}
    History(store).note_orders(job, orders)
    if options.base_url:
        with suppress(OSError):
            _server_file(job).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(_server_file(job), json.dumps([options.base_url, options.price]))


def take_over(store: Store, earlier: str) -> None:
    if not States(store).take_over(earlier):
        raise InputError(
            f"Job {earlier} is running, or has just been resumed elsewhere.", "See: playtroupe jobs"
        )


def note_resumed(store: Store, game: Game, earlier: str, by: str) -> None:
    """`by` has taken over its budget, and its place in the timeline."""
    History(store).note_resumed(earlier, by)
    if fork := Runs(store, game).fork_of(earlier):
        Runs(store, game).branch_job(by, *fork)


def forget_server(job: str) -> None:
    with suppress(OSError):
        _server_file(job).unlink()


def all_jobs(project: Path) -> list[PastJob]:
    if not Store.exists(project):
        return []
    with closing(Store(project)) as store:
        return History(store).jobs()


def find_job(project: Path, name: str | None) -> PastJob:
    """By its id, or the end or start of it. By default, the latest."""
    jobs = all_jobs(project)
    found = [job for job in jobs if job.id.startswith(name) or job.id.endswith(name)] if name else jobs[:1]
    if not jobs:
        raise InputError(
            f"There are no jobs in {project}.", "Run from the project's folder, or start one: playtroupe run"
        )
    if len(found) != 1:
        raise InputError(
            f"{name!r} names {len(found) or 'no'} jobs in {project}.", "`playtroupe jobs` lists the ids."
        )
    return found[0]


def game_of(project: Path, job: PastJob, trusted: bool = False) -> Game:
    """As it was configured then. Like a replay's, its command runs only in the sandbox or with trust."""
    if demo := job.options.get("demo"):
        return load_demo(demo, project)
    if "config" not in job.options:
        raise InputError(
            f"Job {job.id} ended before it had begun to play, or its record is damaged.", "Start a new job."
        )
    with decoding(f"the settings of job {job.id}"):
        settings = json.loads(job.options["config"])
    config = validated(Config, settings, f"job {job.id}")
    return game_in(project, with_secrets(config, job.options.get("secret_env", ()), project), trusted)


def remaining(game: Game, job: PastJob) -> Options:
    """What is left of the job's time, actions and money. Runs that finished are carried over as they are."""
    if not job.can_resume:
        how = f"was resumed as {job.resumed_by}" if job.resumed_by else "has nothing left to do"
        how = "is a simulation, which cannot be resumed" if job.is_a_simulation else how
        raise InputError(
            f"Job {job.id} {'is still running' if job.state == RUNNING else how}.", "Start a new job."
        )
    if missing := set(job.options.get("secret_env", ())) - {*game.config.env, *game.config.inherit_env}:
        raise InputError(
            f"Job {job.id} gave the game the secret {min(missing)}, whose value is not stored.",
            "Put it under [env] in the config, or set it in this shell.",
        )
    known = {field.name for field in fields(Options)} - set(_NOT_ORDERS)
    given: dict[str, Any] = {
        k: tuple(v) if isinstance(v, list) else v for k, v in job.options.items() if k in known
    }
    given["brief"] = given.get("brief") and Path(given["brief"])
    with decoding(f"the start of job {job.id}"):
        given["start"] = (
            given.get("start") and parse_replay(json.loads(given["start"]), f"job {job.id}").replay
        )
    with suppress(OSError, ValueError):
        given["base_url"], price = json.loads(_server_file(job.id).read_bytes())
        given["price"] = price and tuple(price)
    options = Options(**given)
    with closing(Store(game.project)) as store:
        runs = Runs(store, game)
        if fork := runs.fork_of(job.id):
            options = replace(options, start=runs.replay(fork[0]).until(fork[1]))
    personas = (*options.personas, *job.options.get("persona_files", ())) * bool(
        job.personas_left or job.summary_left
    )
    return replace(
        options,
        seconds=max(0, round(options.seconds - job.stats.play_seconds)) * job.bots_left,
        actions=options.actions and max(0, options.actions - job.stats.actions),
        personas=personas,
        from_frontier=options.from_frontier and bool(personas),
        supervisor=options.supervisor and job.bots_left,
        budget=options.budget and max(0, options.budget - job.stats.cost_usd),
        seed=job.seed,
        fresh=False,
        resumes=job.id,
    )
