"""Deletes jobs from the store."""

import json
from collections.abc import Collection
from contextlib import suppress

from playtroupe.model.errors import StoreError
from playtroupe.store.coverage import UNUSED_SOURCES
from playtroupe.store.store import Store

_LISTED = "(SELECT value FROM json_each(?))"
_OF_A_JOB = ("job_findings", "job_orders", "states", "persona_runs", "summaries", "charges", "job_coverage")


def findings_only_of(store: Store, jobs: list[str], kept: Collection[str]) -> list[str]:
    """Those that no other job has met, and that nobody has kept or triaged."""
    rows = store.read(
        f"SELECT DISTINCT finding FROM job_findings WHERE job IN {_LISTED}"
        f" AND finding NOT IN (SELECT finding FROM job_findings WHERE job NOT IN {_LISTED})"
        f" AND finding NOT IN (SELECT finding FROM aliases WHERE id IN {_LISTED})"
        " AND finding NOT IN (SELECT subject FROM triage)",
        *map(json.dumps, (jobs, jobs, sorted(kept))),
    )
    return [finding for (finding,) in rows]


def remove(store: Store, jobs: list[str], findings: list[str]) -> None:
    of_jobs, of_findings = (json.dumps(jobs),), (json.dumps(findings),)
    claims = {claim for (claim,) in store.read("SELECT id FROM claims")}
    judged = "SELECT id FROM claim_judgements WHERE judgement IS NOT NULL"
    store.write(
        *((f"DELETE FROM {table} WHERE job IN {_LISTED}", of_jobs) for table in _OF_A_JOB),
        (f"DELETE FROM claims WHERE job IN {_LISTED} AND id NOT IN ({judged})", of_jobs),
        (f"DELETE FROM timeline WHERE job IN {_LISTED} AND id NOT IN (SELECT parent FROM branches)", of_jobs),
        (f"DELETE FROM jobs WHERE id IN {_LISTED}", of_jobs),
        (f"DELETE FROM findings WHERE id IN {_LISTED}", of_findings),
        (f"DELETE FROM aliases WHERE finding IN {_LISTED}", of_findings),
        (f"DELETE FROM meetings WHERE finding IN {_LISTED}", of_findings),
        (UNUSED_SOURCES, ()),
    )
    claims -= {claim for (claim,) in store.read("SELECT id FROM claims")}
    files = [("findings", f"{name}{suffix}") for name in findings for suffix in (".json", ".png")]
    for parts in (
        *files,
        *(("claims", f"{name}.json") for name in claims),
        *(("reports", f"{job}.html") for job in jobs),
        *(("places", path.name) for job in jobs for path in store.folder.glob(f"places/{job}-*.png")),
        *(("plays", path.name) for job in jobs for path in store.folder.glob(f"plays/{job}-*.json")),
    ):
        with suppress(OSError, StoreError):
            store.path(*parts).unlink()
    store.artifacts.sweep()
    with suppress(StoreError):  # Another process may be reading.
        store.read("VACUUM")
