"""Estimates, jobs and runs."""

from typing import Annotated

from fastapi import APIRouter, Header

from playtroupe.hub import quoting
from playtroupe.hub.access import READERS_ONLY, HubUrl, Paged, Reader, TheHub, Writer
from playtroupe.hub.jobs import Jobs
from playtroupe.hub.ledger import Ledger
from playtroupe.hub.registering import Registrar
from playtroupe.hub.uploads import Uploads
from playtroupe.remote import wire_jobs as wire
from playtroupe.remote.wire import GAME

router = APIRouter(prefix=GAME, dependencies=READERS_ONLY)


@router.post("/estimate")
@router.post("/brief/estimate")
def estimate(game: str, plan: wire.Plan, caller: Reader, hub: TheHub) -> wire.Quote:
    price, balance = quoting.priced(hub, game, plan), Ledger(hub.records, game).balance_for(caller)
    ok = None if balance is None else price.cents <= balance
    return wire.Quote(estimate_cents=price.cents, breakdown=price.breakdown, balance_cents=balance, ok=ok)


@router.post("/jobs")
def register(
    game: str,
    order: wire.Order,
    caller: Writer,
    hub: TheHub,
    url: HubUrl,
    idempotency_key: Annotated[str, Header()] = "",
) -> wire.Registration:
    return Registrar(hub, game, caller, url).register(order, idempotency_key)


@router.get("/jobs")
def jobs(game: str, window: Paged, hub: TheHub, state: wire.State | None = None) -> wire.JobPage:
    return Jobs(hub.records, game).page(window, state)


@router.get("/jobs/{job}")
def job(game: str, job: str, hub: TheHub) -> wire.JobAnswer:
    return wire.JobAnswer(job=Jobs(hub.records, game).get(job))


@router.patch("/jobs/{job}")
def change(game: str, job: str, change: wire.JobChange, caller: Writer, hub: TheHub) -> wire.JobAnswer:
    return wire.JobAnswer(job=Jobs(hub.records, game).change(job, caller, change))


@router.post("/jobs/{job}/cancel")
def cancel(game: str, job: str, caller: Writer, hub: TheHub) -> wire.JobAnswer:
    """Anyone who may spend the allowance may stop it being spent."""
    reason = f"Cancelled by {caller.user}."
    return wire.JobAnswer(job=Jobs(hub.records, game).end(job, wire.State.CANCELED, reason))


@router.post("/jobs/{job}/finish")
def finish(game: str, job: str, how: wire.Finish, caller: Writer, hub: TheHub) -> wire.JobAnswer:
    (jobs := Jobs(hub.records, game)).own_row(job, caller)
    return wire.JobAnswer(job=jobs.end(job, how.state, how.reason))


@router.delete("/jobs/{job}", status_code=204)
def remove(game: str, job: str, caller: Writer, hub: TheHub) -> None:
    Uploads(hub, Jobs(hub.records, game).remove(job, caller)).delete()


@router.get("/jobs/{job}/runs")
def runs(game: str, job: str, hub: TheHub) -> wire.Runs:
    jobs = Jobs(hub.records, game)
    return wire.Runs(runs=jobs.runs(jobs.row(job)))


@router.post("/jobs/{job}/runs")
def add_runs(
    game: str, job: str, more: wire.MoreRuns, caller: Writer, hub: TheHub, url: HubUrl
) -> wire.Registration:
    return Registrar(hub, game, caller, url).add_runs(job, more)


@router.patch("/jobs/{job}/runs/{run}")
def change_run(
    game: str, job: str, run: str, change: wire.RunChange, caller: Writer, hub: TheHub
) -> wire.RunAnswer:
    return Jobs(hub.records, game).change_run(job, run, caller, change)
