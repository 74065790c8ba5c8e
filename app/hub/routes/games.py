"""A game's brief, findings and allowance."""

from typing import Annotated

from fastapi import APIRouter, Path

from playtroupe.hub.access import READERS_ONLY, Paged, Reader, TheHub, Writer
from playtroupe.hub.accounts import Accounts
from playtroupe.hub.briefs import SharedBriefs, brief_in, completeness
from playtroupe.hub.findings import Findings
from playtroupe.hub.jobs import Jobs
from playtroupe.hub.ledger import Ledger
from playtroupe.remote import wire

router = APIRouter(prefix=wire.GAME, dependencies=READERS_ONLY)


@router.get("/brief")
def brief(game: str, hub: TheHub) -> wire.BriefAnswer:
    return SharedBriefs(hub, game).get()


@router.put("/brief")
def put_brief(game: str, draft: wire.BriefDraft, caller: Writer, hub: TheHub) -> wire.BriefAnswer:
    return SharedBriefs(hub, game).put(caller.user, draft)


@router.get("/brief/versions")
def brief_versions(game: str, window: Paged, hub: TheHub) -> wire.BriefPage:
    return SharedBriefs(hub, game).page(window)


@router.get("/brief/versions/{version}")
def brief_version(game: str, version: Annotated[int, Path(ge=0, le=10**12)], hub: TheHub) -> wire.BriefAnswer:
    return SharedBriefs(hub, game).get(version)


@router.post("/brief/check")
def check_brief(game: str, hub: TheHub, draft: wire.BriefDraft | None = None) -> wire.BriefCheck:
    checked = brief_in(draft) if draft else SharedBriefs(hub, game).current()
    return wire.BriefCheck(completeness=completeness(checked))


@router.get("/findings")
def findings(game: str, window: Paged, hub: TheHub) -> wire.FindingPage:
    return Findings(hub, game).page(window)


@router.get("/findings/{finding}")
def finding(game: str, finding: str, hub: TheHub) -> wire.FindingAnswer:
    return Findings(hub, game).get(finding)


@router.put("/findings/{finding}/triage")
def triage(game: str, finding: str, marks: wire.Marks, caller: Writer, hub: TheHub) -> wire.FindingAnswer:
    return Findings(hub, game).triage(finding, caller.user, marks)


@router.get("/ledger")
def ledger(game: str, window: Paged, caller: Reader, hub: TheHub) -> wire.LedgerPage:
    caller.require(wire.BILLING, game)
    return Ledger(hub.records, game).page(window)


@router.get("/summary")
def summary(game: str, caller: Reader, hub: TheHub) -> wire.Summary:
    records = hub.records
    return wire.Summary(
        name=Accounts(records).require_game(game)["name"],
        jobs=records.value("SELECT count(*) FROM jobs WHERE game = ? AND NOT deleted", game),
        active_jobs=Jobs(records, game).active(),
        findings=records.value("SELECT count(*) FROM findings WHERE game = ?", game),
        brief_version=records.value("SELECT max(version) FROM briefs WHERE game = ?", game),
        balance_cents=Ledger(records, game).balance_for(caller),
    )
