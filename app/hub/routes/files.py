"""Uploads, and reading back what was uploaded."""

import hashlib
import json
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse

from playtroupe.hub import reports
from playtroupe.hub.access import READERS_ONLY, TheHub, Writer
from playtroupe.hub.jobs import Jobs
from playtroupe.hub.pages import report_page
from playtroupe.hub.records import Row
from playtroupe.hub.uploads import UPLOAD_PATH, Uploads, partial_file, permit_in
from playtroupe.remote import wire_jobs as wire
from playtroupe.remote.allowlist import CAPABILITIES, JOB_REPORT, RUN_REPORT
from playtroupe.remote.errors import ApiError
from playtroupe.remote.wire import GAME

router = APIRouter(prefix=f"{GAME}/jobs/{{job}}", dependencies=READERS_ONLY)
signed_router = APIRouter()


def _any_job(game: str, job: str, hub: TheHub) -> Row:
    return Jobs(hub.records, game).row(job)


def _own_job(game: str, job: str, caller: Writer, hub: TheHub) -> Row:
    return Jobs(hub.records, game).own_row(job, caller)


AnyJob = Annotated[Row, Depends(_any_job)]
OwnJob = Annotated[Row, Depends(_own_job)]


@router.post("/uploads")
def sign_for_job(request: wire.UploadRequest, row: OwnJob, caller: Writer, hub: TheHub) -> wire.Slots:
    return wire.Slots(uploads=Uploads(hub, row).sign(caller, request))


@router.post("/runs/{run}/uploads")
def sign_for_run(
    run: str, request: wire.UploadRequest, row: OwnJob, caller: Writer, hub: TheHub
) -> wire.Slots:
    Jobs(hub.records, row["game"]).run_row(row, run)
    return wire.Slots(uploads=Uploads(hub, row, run).sign(caller, request))


@signed_router.put(f"{UPLOAD_PATH}/{{ticket}}", status_code=204)
async def receive(ticket: str, request: Request, hub: TheHub) -> None:
    permit = await run_in_threadpool(permit_in, hub, ticket)
    row = await run_in_threadpool(_any_job, permit.game, permit.job, hub)
    with partial_file(hub) as partial:
        with partial.open("wb") as file:
            async for chunk in request.stream():
                if file.tell() + len(chunk) > permit.size:
                    raise ApiError(413, "too_large", f"{permit.path} is larger than was signed for.")
                file.write(chunk)
        await run_in_threadpool(Uploads(hub, row, permit.run).keep, permit, partial)


@router.post("/capability-report", status_code=204)
def capability_report(report: dict[str, Any], row: OwnJob, caller: Writer, hub: TheHub) -> None:
    """The same as uploading that file."""
    data, uploads = json.dumps(report).encode(), Uploads(hub, row)
    file = wire.File(path=CAPABILITIES, size=len(data), sha256=hashlib.sha256(data).hexdigest())
    (slot,) = uploads.sign(caller, wire.UploadRequest(files=[file]))
    with partial_file(hub) as partial:
        partial.write_bytes(data)
        uploads.keep(permit_in(hub, slot.url.rpartition("/")[2]), partial)


@router.post("/runs/{run}/complete")
def complete_run(run: str, files: wire.RunFiles, row: OwnJob, caller: Writer, hub: TheHub) -> wire.Completed:
    (uploads := Uploads(hub, row, run)).verify(files.manifest)
    if report := uploads.find(RUN_REPORT):
        reports.report_in(report)
    change = wire.RunChange(state=files.state, reason=files.quit_reason, actions_taken=files.actions_taken)
    return wire.Completed(run=Jobs(hub.records, row["game"]).complete_run(row, run, caller, change))


@router.post("/aggregate/complete")
def complete_job(files: wire.JobFiles, row: OwnJob, hub: TheHub) -> wire.Completed:
    Uploads(hub, row).verify(files.manifest)
    return wire.Completed(dropped_findings=reports.accept_job_report(hub, row))


@router.get("/artifacts")
def artifacts(row: AnyJob, hub: TheHub) -> wire.Artifacts:
    return wire.Artifacts(artifacts=Uploads(hub, row).listed())


@router.get("/artifact")
def artifact(path: str, row: AnyJob, hub: TheHub, run: str = "") -> Response:
    """As a download, so that no browser takes it for a page."""
    file, name = Uploads(hub, row, run).require(path), path.rpartition("/")[2]
    return FileResponse(file, media_type="application/octet-stream", filename=name)


@router.get("/report")
def report(
    row: AnyJob, hub: TheHub, kind: Annotated[Literal["md", "json", "html"], Query(alias="format")] = "json"
) -> Response:
    if kind == "html":
        return report_page(hub, row)
    found = reports.report_in(Uploads(hub, row).require(JOB_REPORT))
    name, media = ("markdown", "text/markdown") if kind == "md" else ("json", "application/json")
    return Response(reports.rendered(found, name), media_type=media)
