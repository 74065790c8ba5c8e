"""Past jobs: what each was asked to do, and how far it got."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

import psutil

from playtroupe.model.findings import Stats
from playtroupe.model.game import Game
from playtroupe.model.opinions import Ending
from playtroupe.model.runs import INTERRUPTED, RUNNING, PastJob
from playtroupe.store.store import Store

_PLAYED_OUT = (Ending.FINISHED, Ending.GAVE_UP, Ending.OUT_OF_ACTIONS)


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
        # Charges are written one by one, so they are right even for a job that was killed.
        spent = dict(
            self._store.read("SELECT job, sum(usd) FROM charges WHERE game = ? GROUP BY job", game.key)
        )
        query = "SELECT job, persona FROM persona_runs WHERE game = ? AND ending IN (?, ?, ?)"
        played_out, jobs = set(self._store.read(query, game.key, *_PLAYED_OUT)), []
        for job, name, seed, started, stop, summary, options, process, progress, resumed_by, found in rows:
            stats = Stats(**(json.loads(summary)["stats"] if summary else json.loads(progress or "{}")))
            lives = not stop and process and _process(int(process.split()[0])) == process
            state = stop or (RUNNING if lives else INTERRUPTED)
            orders = json.loads(options or "{}")
            left = tuple(each for each in orders.get("personas", ()) if (job, each) not in played_out)
            stats = replace(stats, cost_usd=spent.get(job, 0.0))
            jobs.append(PastJob(job, name, int(seed), started, state, stats, found, orders, resumed_by, left))
        return jobs

    def latest_with_personas(self, game: Game) -> str:
        rows = self._store.read(
            "SELECT job FROM persona_runs WHERE game = ? ORDER BY rowid DESC LIMIT 1", game.key
        )
        return str(rows[0][0]) if rows else ""

    def summary(self, job: str) -> dict[str, Any]:
        rows = self._store.read("SELECT summary FROM jobs WHERE id = ? AND summary IS NOT NULL", job)
        return dict(json.loads(rows[0][0])) if rows else {}

    def finding_ids(self, job: str) -> frozenset[str]:
        return frozenset(
            row[0] for row in self._store.read("SELECT finding FROM job_findings WHERE job = ?", job)
        )
