"""The hub's database. A released migration is never edited."""

import sqlite3
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_data_path

from playtroupe.model.errors import StoreError
from playtroupe.remote.errors import ApiError
from playtroupe.store.database import Database
from playtroupe.store.schema import BRIEFS_TABLE, TRIAGE_TABLE

Row = sqlite3.Row
_LAST = 2**62

_FIRST_MIGRATION = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "INSERT INTO settings VALUES ('signing key', hex(randomblob(32)))",
    """CREATE TABLE users (
        name TEXT PRIMARY KEY, password TEXT, tries INTEGER NOT NULL DEFAULT 0, tried_at REAL NOT NULL DEFAULT 0)""",
    "CREATE TABLE games (id TEXT PRIMARY KEY, name TEXT NOT NULL, most_active_jobs INTEGER NOT NULL)",
    "CREATE TABLE members (game TEXT NOT NULL, user TEXT NOT NULL, role TEXT NOT NULL, PRIMARY KEY (game, user))",
    # A run's token has its run, and the token that registered the job as its parent.
    """CREATE TABLE tokens (
        id TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, user TEXT NOT NULL, games TEXT NOT NULL,
        label TEXT NOT NULL, expires_at REAL NOT NULL, run INTEGER, parent TEXT)""",
    """CREATE TABLE devices (
        hash TEXT PRIMARY KEY, code TEXT NOT NULL UNIQUE, client TEXT NOT NULL, games TEXT NOT NULL,
        expires_at REAL NOT NULL, polled_at REAL NOT NULL DEFAULT 0, user TEXT, denied INTEGER NOT NULL DEFAULT 0)""",
    """CREATE TABLE ledger (
        n INTEGER PRIMARY KEY, game TEXT NOT NULL, cents INTEGER NOT NULL, kind TEXT NOT NULL, job TEXT,
        note TEXT NOT NULL, at REAL NOT NULL)""",
    "CREATE INDEX ledger_of_jobs ON ledger (game, job)",
    """CREATE TABLE jobs (
        n INTEGER PRIMARY KEY, game TEXT NOT NULL, id TEXT NOT NULL, user TEXT NOT NULL, key TEXT NOT NULL,
        request TEXT NOT NULL, state TEXT NOT NULL, reason TEXT NOT NULL DEFAULT '', price_cents INTEGER NOT NULL,
        created_at REAL NOT NULL, ended_at REAL, headline TEXT, deleted INTEGER NOT NULL DEFAULT 0,
        UNIQUE (game, id), UNIQUE (game, user, key))""",
    "CREATE INDEX open_jobs ON jobs (game) WHERE ended_at IS NULL",
    # Money within a job is in billionths of a dollar, in which a token's price is a whole number.
    """CREATE TABLE runs (
        n INTEGER PRIMARY KEY, job INTEGER NOT NULL, id TEXT NOT NULL, module TEXT NOT NULL, persona TEXT,
        model TEXT, price TEXT, budget INTEGER NOT NULL, state TEXT NOT NULL, reason TEXT NOT NULL DEFAULT '',
        beat_at REAL NOT NULL, actions INTEGER NOT NULL DEFAULT 0, checkpoint INTEGER NOT NULL DEFAULT 0,
        UNIQUE (job, id))""",
    # A request costs its worst case until its usage is known.
    """CREATE TABLE requests (
        n INTEGER PRIMARY KEY, job INTEGER NOT NULL, run INTEGER NOT NULL, cost INTEGER NOT NULL, usage TEXT,
        is_out INTEGER NOT NULL, at REAL NOT NULL)""",
    "CREATE INDEX requests_of_jobs ON requests (job, run)",
    # A job's own files have '' for their run. `sha256` is what was signed for, and `stored` what has arrived.
    """CREATE TABLE artifacts (
        job INTEGER NOT NULL, run TEXT NOT NULL, path TEXT NOT NULL, size INTEGER NOT NULL, sha256 TEXT NOT NULL,
        stored TEXT, stored_size INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (job, run, path))""",
    """CREATE TABLE findings (
        n INTEGER PRIMARY KEY AUTOINCREMENT, game TEXT NOT NULL, id TEXT NOT NULL, found_by TEXT NOT NULL,
        facts TEXT NOT NULL, replay TEXT NOT NULL, replay_sha256 TEXT NOT NULL, job INTEGER NOT NULL,
        UNIQUE (game, id))""",
    "CREATE TABLE job_findings (job INTEGER NOT NULL, finding INTEGER NOT NULL, PRIMARY KEY (finding, job))",
    "CREATE INDEX findings_of_jobs ON job_findings (job)",
    TRIAGE_TABLE,
    BRIEFS_TABLE,
    # Who made each revision of a triage, and each version of a brief.
    """CREATE TABLE authors (
        subject TEXT NOT NULL, revision INTEGER NOT NULL, user TEXT NOT NULL, PRIMARY KEY (subject, revision))""",
)


class Window(NamedTuple):
    """Which page of a list is wanted."""

    cursor: int | None = None
    limit: int = 100


class Records(Database):
    MIGRATIONS = (_FIRST_MIGRATION,)
    APPLICATION_ID = 0x506C4875
    IF_DAMAGED = "Restore it from a backup. It has not been changed."

    def __init__(self, folder: Path | None = None) -> None:
        folder = folder or user_data_path("playtroupe") / "hub"
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            (folder / "hub.sqlite").touch(0o600)
        except OSError as error:
            raise StoreError(
                f"{folder} cannot be used: {error.strerror}.", "Choose another --data."
            ) from None
        super().__init__(folder / "hub.sqlite", folder)
        self._database.row_factory = Row

    def row(self, query: str, *values: object) -> Row | None:
        return next(iter(self.read(query, *values)), None)

    def value(self, query: str, *values: object) -> Any:
        return row[0] if (row := self.row(query, *values)) else None

    def change(self, statement: str, *values: object) -> int:
        return self.write((statement, values))

    def insert(self, table: str, **columns: object) -> int:
        """Returns the row's number."""
        with self.transaction():
            marks = ", ".join("?" * len(columns))
            self.change(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks})", *columns.values())
            return int(self.value("SELECT last_insert_rowid()"))

    def setting(self, name: str) -> str:
        return str(self.value("SELECT value FROM settings WHERE name = ?", name) or "")

    def page(self, query: str, values: tuple[object, ...], window: Window) -> tuple[list[Row], str | None]:
        """Newest first by the column `n`, so rows that come or go meanwhile move no others between pages."""
        rows = self.read(
            f"SELECT * FROM ({query}) WHERE n < ? ORDER BY n DESC LIMIT ?",
            *(*values, _LAST if window.cursor is None else window.cursor, window.limit + 1),
        )
        return rows[: window.limit], str(rows[window.limit - 1]["n"]) if len(rows) > window.limit else None


def not_found(what: str, next_step: str = "") -> ApiError:
    return ApiError(404, "not_found", f"The hub has no {what}.", next_step)
