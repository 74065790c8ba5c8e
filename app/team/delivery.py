"""Brings the hub up to date with a job that is over here. Every step can be done again after a crash."""

import tempfile
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from playtroupe.model.errors import InputError, PlaytroupeError
from playtroupe.model.game import Game
from playtroupe.model.results.findings import Result, Stop
from playtroupe.model.results.money import in_dollars
from playtroupe.model.results.opinions import PLAYED_OUT, Ending
from playtroupe.model.results.runs import INTERRUPTED, RUNNING
from playtroupe.model.secrets import secrets_of
from playtroupe.project import history, resuming
from playtroupe.remote import wire_jobs as wire
from playtroupe.remote.client import Client
from playtroupe.remote.errors import ApiError
from playtroupe.remote.outbox import JOURNAL, Busy, Listing, Outbox
from playtroupe.remote.wire_jobs import BOTS, State
from playtroupe.store.artifacts import inside
from playtroupe.team.linking import folder_of, link_of, on_disk
from playtroupe.team.staging import stage

_FOR_WHAT_IT_IS = (400, 413, 422)
_ENDINGS: dict[str, wire.Ending] = {Stop.CANCELLED: State.CANCELED, Stop.FAILED: State.FAILED}


class Outcome(NamedTuple):
    """What there is to tell of a job."""

    game: Game
    result: Result
    how: wire.Finish

    @classmethod
    def of(cls, game: Game, result: Result) -> "Outcome":
        if result.stop is not Stop.CANCELLED and any(
            run.ending is Ending.MODEL_FAILED for run in result.personas
        ):
            return cls(game, result, wire.Finish(state=State.FAILED, reason="The model failed."))
        return cls(
            game, result, wire.Finish(state=_ENDINGS.get(result.stop, State.SUCCEEDED), reason=result.stop)
        )


class Delivered(NamedTuple):
    job: wire.Job | None
    """None if the hub has, and needs, nothing of it."""
    lines: list[str]


def outbox_of(game: Game, job: str) -> Outbox:
    return Outbox(inside(folder_of(game), "outbox", job))


def waiting(game: Game) -> list[str]:
    """Oldest first."""
    return sorted(path.parent.name for path in folder_of(game).glob(f"outbox/*/{JOURNAL}"))


def stored_outcome(game: Game, job: str) -> Outcome | None:
    past = next((each for each in resuming.all_jobs(game.project) if each.id == job and each.options), None)
    if past is None:
        return None
    if past.state == RUNNING:
        raise Busy(f"Job {job} is still running.", "Let it end.")
    then = resuming.game_of(game.project, past, game.trusted)
    outcome = Outcome.of(then, history.reopen(then, past))
    died = wire.Finish(state=State.FAILED, reason="Its process ended before it did.")
    return outcome._replace(how=died) if past.state == INTERRUPTED else outcome


def free_plan(personas: Collection[str]) -> wire.Plan:
    """For a job that asks nothing of the hub's key."""
    players = [wire.Player(module="persona_playtest", persona=name) for name in personas]
    players.insert(0, wire.Player(module="bot_playtest"))
    return wire.Plan(
        modules=list(dict.fromkeys(p.module for p in players)), personas=list(personas), players=players
    )


def _run_files(run: str, outcome: Outcome, files: list[wire.File]) -> wire.RunFiles:
    result, state = outcome.result, outcome.how.state
    if persona := next((each for each in result.personas if each.persona == run), None):
        stopped = persona.ending in (Ending.STOPPED, Ending.BUDGET)
        state = (
            State.SUCCEEDED if persona.ending in PLAYED_OUT else State.CANCELED if stopped else State.FAILED
        )
        return wire.RunFiles(
            manifest=files, state=state, actions_taken=persona.actions, quit_reason=persona.ending
        )
    return wire.RunFiles(
        manifest=files, state=state, actions_taken=result.stats.actions if run == BOTS else None
    )


def _listing(
    outbox: Outbox, outcome: Outcome, opted_in: Collection[str], stop: Callable[[], bool]
) -> Listing:
    staged = outbox.noted("staged")
    if not (staged and staged[-1].get("with") == sorted(opted_in) and outbox.folder_of(None).is_dir()):
        outbox.note("staged")  # So that half of this staging never passes for the last one.
        stage(outbox, outcome.game, outcome.result, opted_in, stop)
        outbox.note("staged", **{"with": sorted(opted_in)})
    return outbox.listing(opted_in, secrets_of(outcome.game.config.env))


def _upload(client: Client, outbox: Outbox, outcome: Outcome, opted_in: Collection[str]) -> list[str]:
    listing = _listing(outbox, outcome, opted_in, client.transport.patience.should_stop)
    for run in client.runs(outbox.job):
        body = _run_files(run.run_id, outcome, listing.files.get(run.run_id, []))
        outbox.deliver(
            client, run.run_id, body.manifest, partial(client.complete_run, outbox.job, run.run_id, body)
        )
    own = listing.files[None]
    done = outbox.deliver(client, None, own, partial(client.complete_job, outbox.job, own))
    return [
        *(f"{name} was not uploaded: {why}." for name, why in listing.skipped.items()),
        *(
            f"Finding {name} is in the report, but the team cannot replay it."
            for name in done.dropped_findings
        ),
    ]


def _is_on_the_hub(client: Client, job: str, outcome: Outcome | None) -> bool:
    try:
        client.job(job)
    except ApiError as error:
        if error.code not in ("not_found", "job_deleted"):
            raise
        if error.code == "job_deleted" or outcome is None:
            return False
        plan = free_plan([run.persona for run in outcome.result.personas])
        client.register(wire.Order.of(plan, job, outcome.game.config.driver, 0), f"{job} afterwards")
    return True


def deliver(client: Client, outbox: Outbox, outcome: Outcome | None, opted_in: Collection[str]) -> Delivered:
    """The outbox stays only if another try could do better. Files that are refused do not hold up the refund."""
    if not _is_on_the_hub(client, outbox.job, outcome):
        outbox.discard()
        return Delivered(None, [f"Job {outbox.job} was deleted from the hub."] if outcome else [])
    lines: list[str] = []
    refusal: PlaytroupeError | None = None
    try:
        lines = _upload(client, outbox, outcome, opted_in) if outcome else []
    except (ApiError, InputError) as error:
        if isinstance(error, ApiError) and error.status not in _FOR_WHAT_IT_IS:
            raise
        refusal = InputError(
            error.cause, f"{error.next_step} The results are in the project's store.".strip()
        )
    how = outcome.how if outcome else wire.Finish(state=State.FAILED, reason="It did not get to play.")
    job = client.finish(outbox.job, how)
    outbox.discard()
    if refusal:
        raise refusal
    if job.price_cents:
        used, back = in_dollars(job.charged_cents), in_dollars(job.price_cents - job.charged_cents)
        lines.append(f"The hub charged {used} to the allowance, and refunded {back}.")
    return Delivered(
        job, [f"Shared with the team: {client.report_page(job.job_id)}"] * job.has_report + lines
    )


def opt_ins(game: Game, asked: Collection[str] = ()) -> set[str]:
    return {*link_of(game).upload, *asked}


def drain(
    game: Game, client: Client, jobs: Collection[str], asked: Collection[str] = ()
) -> Iterator[tuple[str, Delivered | PlaytroupeError]]:
    """One job's trouble does not hold up the next, unless it is the hub's or the token's."""
    for job in jobs:
        try:
            with on_disk(game), outbox_of(game, job) as outbox:
                wanted = {*asked, *(name for each in outbox.noted("asked") for name in each.get("for", ()))}
                if asked:
                    outbox.note("asked", **{"for": sorted(asked)})
                done = deliver(client, outbox, stored_outcome(game, job), opt_ins(game, wanted))
            yield job, done
        except PlaytroupeError as error:
            if isinstance(error, ApiError) and (error.is_retryable or error.status == 401):
                raise
            yield job, error


def rehearse(game: Game, job: str, asked: Collection[str]) -> Listing | None:
    """What would be sent. It needs no hub, and leaves nothing behind."""
    if (outcome := stored_outcome(game, job)) is None:
        return None
    with tempfile.TemporaryDirectory(prefix="playtroupe-") as folder, Outbox(Path(folder) / job) as outbox:
        return _listing(outbox, outcome, opt_ins(game, asked), lambda: False)
