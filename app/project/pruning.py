"""Removes old jobs, and keeps whatever a person has kept, marked or built on."""

import time
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from playtroupe.model.game import KEPT_FOLDER
from playtroupe.model.results.runs import RUNNING
from playtroupe.project.resuming import forget_server
from playtroupe.store.history import History
from playtroupe.store.pruning import findings_only_of, remove
from playtroupe.store.store import Store


class Pruned(NamedTuple):
    jobs: list[str]
    findings: list[str]


def prune(project: Path, keep: int, older_than_days: float, dry_run: bool) -> Pruned:
    if not Store.exists(project):
        return Pruned([], [])
    kept = {path.stem.rpartition("-")[2] for path in (project / KEPT_FOLDER).glob("*.json")}
    with closing(Store(project)) as store:
        cutoff = time.time() - older_than_days * 86_400
        jobs = [
            job.id for job in History(store).jobs()[keep:] if job.state != RUNNING and job.started_at < cutoff
        ]
        findings = findings_only_of(store, jobs, kept)
        if not dry_run:
            remove(store, jobs, findings)
            for job in jobs:
                forget_server(job)
    return Pruned(jobs, findings)
