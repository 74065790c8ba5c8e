"""Past jobs: what each was asked to do, and how far it got."""

import json
import os
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import psutil

from playtroupe.model.findings import Stats
from playtroupe.model.game import Game
from playtroupe.model.runs import PastJob
from playtroupe.store.store import Store

RUNNING, INTERRUPTED = "running", "interrupted"


def _process(pid: int) -> str:
    """A process's id is used again once it has ended, so its start goes with it."""
    with suppress(psutil.Error):
        return f"{pid} {psutil.Process(pid).create_time():.0f}"
    return ""


class History:
    def __init__(self, store: Store) -> None:
        self._store = store

    def note_orders(self, job: str, options: dict[str, Any]) -> None:
        row = (job, json.dumps(options), _process(os.getpid()))
        self._store.write(("INSERT OR REPLACE INTO job_orders (job, options, process) VALUES (?, ?, ?)", row))

    def note_progress(self, job: str, stats: Stats) -> None:
        self._store.write(("UPDATE job_orders SET stats = ? WHERE job = ?", (json.dumps(asdict(stats)), job)))

    def note_resumed(self, job: str, by: str) -> None:
        self._store.write(("UPDATE job_orders SET resumed_by = ? WHERE job = ?", (by, job)))

    def jobs(self, game: Game) -> list[PastJob]:
        """Newest first."""
        rows = self._store.read(
            "SELECT j.id, j.name, j.seed, j.started_at, j.stop, j.summary, o.options, o.process, o.stats,"
            " (SELECT id FROM jobs WHERE id = o.resumed_by), (SELECT count(*) FROM job_findings WHERE job = j.id)"
            " FROM jobs j LEFT JOIN job_orders o ON o.job = j.id WHERE j.game = ? ORDER BY j.started_at DESC",
            game.key,
        )
        jobs = []
        for job, name, seed, started, stop, summary, options, process, progress, resumed_by, found in rows:
            stats = Stats(**(json.loads(summary)["stats"] if summary else json.loads(progress or "{}")))
            lives = not stop and process and _process(int(process.split()[0])) == process
            state = stop or (RUNNING if lives else INTERRUPTED)
            orders = json.loads(options or "{}")
            jobs.append(PastJob(job, name, int(seed), started, state, stats, found, orders, resumed_by))
        return jobs

    def summary(self, job: str) -> dict[str, Any]:
        rows = self._store.read("SELECT summary FROM jobs WHERE id = ? AND summary IS NOT NULL", job)
        return dict(json.loads(rows[0][0])) if rows else {}

    def finding_ids(self, job: str) -> frozenset[str]:
        return frozenset(
            row[0] for row in self._store.read("SELECT finding FROM job_findings WHERE job = ?", job)
        )
