"""Jobs and runs once they are registered. A job ends in one place, where it is also refunded."""

import json
import time

from playtroupe.hub.accounts import DAY, Caller
from playtroupe.hub.ledger import NANOS_A_DOLLAR, Ledger
from playtroupe.hub.records import Records, Row, Window, not_found
from playtroupe.remote.errors import ApiError
from playtroupe.remote.wire_jobs import (
    ENDED,
    RUN_MOVES,
    Job,
    JobChange,
    JobPage,
    Run,
    RunAnswer,
    RunChange,
    State,
)

_LIVE = "('queued', 'launching', 'running')"
_ABANDONED_SECONDS = DAY


def _no_move(what: str, state: str, wanted: str) -> ApiError:
    return ApiError(409, "invalid_transition", f"{what} is {state}, and cannot become {wanted} this way.")


def require_open(job: Row) -> None:
    if job["ended_at"]:
        raise ApiError(409, "job_ended", f"Job {job['id']} has ended on the hub: {job['state']}.")


class Jobs:
    def __init__(self, records: Records, game: str) -> None:
        self._records, self._game = records, game

    def row(self, job: str) -> Row:
        if not (row := self._records.row("SELECT * FROM jobs WHERE game = ? AND id = ?", self._game, job)):
            raise not_found(f"job {job[:40]!r}", "`playtroupe hub jobs` lists the ids.")
        if row["deleted"]:
            raise ApiError(410, "job_deleted", f"Job {job} was deleted from the hub.")
        return row

    def own_row(self, job: str, caller: Caller) -> Row:
        if (row := self.row(job))["user"] != caller.user:
            raise ApiError(403, "forbidden", f"Job {job} is {row['user']}'s, so only they can do that.")
        return row

    def active(self) -> int:
        query = f"SELECT count(*) FROM jobs WHERE game = ? AND ended_at IS NULL AND state IN {_LIVE}"
        return int(self._records.value(query, self._game))

    def job(self, row: Row) -> Job:
        personas = "SELECT persona FROM runs WHERE job = ? AND persona IS NOT NULL ORDER BY n"
        return Job(
            **{
                name: row[name]
                for name in ("user", "state", "reason", "created_at", "ended_at", "price_cents")
            },
            job_id=row["id"],
            driver=json.loads(row["request"])["driver"],
            personas=[name for (name,) in self._records.read(personas, row["n"])],
            charged_cents=Ledger(self._records, self._game).charged_for(row["id"]),
            findings=self._records.value("SELECT count(*) FROM job_findings WHERE job = ?", row["n"]),
            has_report=row["headline"] is not None,
            headline=row["headline"] or "",
        )

    def get(self, job: str) -> Job:
        return self.job(self.row(job))

    def page(self, window: Window, state: State | None = None) -> JobPage:
        query = "SELECT * FROM jobs WHERE game = ? AND NOT deleted AND coalesce(?, state) = state"
        rows, cursor = self._records.page(query, (self._game, state), window)
        return JobPage(jobs=list(map(self.job, rows)), next_cursor=cursor)

    def run_rows(self, job: Row) -> list[Row]:
        return self._records.read("SELECT * FROM runs WHERE job = ? ORDER BY n", job["n"])

    def run_row(self, job: Row, run: str) -> Row:
        if row := self._records.row("SELECT * FROM runs WHERE job = ? AND id = ?", job["n"], run):
            return row
        raise not_found(f"run {run[:40]!r} in job {job['id']}")

    def run(self, row: Row) -> Run:
        spent = self._records.value(
            "SELECT sum(cost) FROM requests WHERE job = ? AND run = ?", row["job"], row["n"]
        )
        return Run(
            **{name: row[name] for name in ("module", "persona", "model", "state", "reason")},
            run_id=row["id"],
            budget_usd=row["budget"] / NANOS_A_DOLLAR,
            spent_usd=(spent or 0) / NANOS_A_DOLLAR,
            actions_taken=row["actions"],
            checkpoint_step=row["checkpoint"],
        )

    def runs(self, job: Row) -> list[Run]:
        return list(map(self.run, self.run_rows(job)))

    def change(self, job: str, caller: Caller, change: JobChange) -> Job:
        with self._records.transaction():
            row = self.own_row(job, caller)
            if row["ended_at"] or change.state not in (State.RUNNING, State.INTERRUPTED):
                raise _no_move(f"Job {job}", row["state"], change.state)
            self._records.change(
                "UPDATE jobs SET state = ?, reason = ? WHERE n = ?", change.state, change.reason, row["n"]
            )
            return self.get(job)

    def change_run(self, job_id: str, run_id: str, caller: Caller, change: RunChange) -> RunAnswer:
        with self._records.transaction():
            run = self.run_row(job := self.own_row(job_id, caller), run_id)
            if change.state and change.state not in RUN_MOVES.get(State(run["state"]), ()):
                raise _no_move(f"Run {run_id}", run["state"], change.state)
            self._records.change(
                "UPDATE runs SET beat_at = ?, state = coalesce(?, state), reason = coalesce(?, reason),"
                " actions = coalesce(?, actions), checkpoint = coalesce(?, checkpoint) WHERE n = ?",
                *(
                    time.time(),
                    change.state,
                    change.reason,
                    change.actions_taken,
                    change.checkpoint_step,
                    run["n"],
                ),
            )
            if change.state in (State.LAUNCHING, State.RUNNING):
                self._records.change("UPDATE jobs SET state = 'running' WHERE n = ?", job["n"])
            return RunAnswer(run=self.run(self.run_row(job, run_id)), cancel_requested=bool(job["ended_at"]))

    def complete_run(self, job: Row, run_id: str, caller: Caller, change: RunChange) -> Run:
        """A run that has ended stays as it ended."""
        with self._records.transaction():
            if self.run_row(job, run_id)["state"] in ENDED:
                change = RunChange(actions_taken=change.actions_taken)
            return self.change_run(job["id"], run_id, caller, change).run

    def end(self, job: str, state: State, reason: str) -> Job:
        """The first ending stands, so a second changes nothing."""
        with self._records.transaction():
            if not (row := self.row(job))["ended_at"]:
                self._records.change(
                    "UPDATE jobs SET state = ?, reason = ?, ended_at = ? WHERE n = ?",
                    *(state, reason, time.time(), row["n"]),
                )
                self._records.change(
                    f"UPDATE runs SET state = ? WHERE job = ? AND (state IN {_LIVE} OR state = 'interrupted')",
                    *(State.FAILED if state is State.FAILED else State.CANCELED, row["n"]),
                )
                Ledger(self._records, self._game).refund(row)
            return self.get(job)

    def remove(self, job: str, caller: Caller) -> Row:
        """Its ledger entries stay, and so do findings that another job met too."""
        with self._records.transaction():
            row = self.own_row(job, caller)
            self.end(job, State.CANCELED, f"Deleted by {caller.user}.")
            self._records.change("UPDATE jobs SET deleted = 1, headline = NULL WHERE n = ?", row["n"])
            for table in ("artifacts", "job_findings"):
                self._records.change(f"DELETE FROM {table} WHERE job = ?", row["n"])
            self._records.change("DELETE FROM findings WHERE n NOT IN (SELECT finding FROM job_findings)")
        return row


def sweep(records: Records, silence_seconds: float, up_since: float) -> None:
    """Silence counts only while the hub was up to hear a heartbeat."""
    now = time.time()
    query = (
        "SELECT jobs.*, max(?, max(beat_at)) AS heard_at,"
        f" sum(runs.state IN {_LIVE} AND max(?1, beat_at) < ?) AS silent"
        " FROM jobs JOIN runs ON runs.job = jobs.n WHERE ended_at IS NULL GROUP BY jobs.n"
    )
    with records.transaction():
        records.change("DELETE FROM tokens WHERE expires_at < ?", now)
        for job in records.read(query, up_since, now - silence_seconds):
            if job["silent"]:
                records.change(
                    f"UPDATE runs SET state = 'interrupted' WHERE job = ? AND state IN {_LIVE} AND beat_at < ?",
                    *(job["n"], now - silence_seconds),
                )
            if now - job["heard_at"] > silence_seconds + _ABANDONED_SECONDS:
                Jobs(records, job["game"]).end(job["id"], State.FAILED, "Its runner was silent for a day.")
            elif now - job["heard_at"] > silence_seconds and job["state"] != State.INTERRUPTED:
                records.change("UPDATE jobs SET state = 'interrupted' WHERE n = ?", job["n"])
