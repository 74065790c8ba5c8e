"""The database's tables. Its version is the number of migrations applied; a released one is never edited."""

import sqlite3
from collections.abc import Sequence

from playtroupe.model.errors import StoreError

APPLICATION_ID = 0x506C5472

# A hub has these two as well.
TRIAGE_TABLE = """CREATE TABLE triage (
    subject TEXT NOT NULL, revision INTEGER NOT NULL, mark TEXT NOT NULL, severity TEXT NOT NULL,
    notes TEXT NOT NULL, undoes_to INTEGER, at REAL NOT NULL, PRIMARY KEY (subject, revision))"""
BRIEFS_TABLE = """CREATE TABLE briefs (
    game TEXT NOT NULL, version INTEGER NOT NULL, saved_at REAL NOT NULL, text TEXT NOT NULL,
    PRIMARY KEY (game, version))"""

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        """CREATE TABLE jobs (
            id TEXT PRIMARY KEY, game TEXT NOT NULL, name TEXT NOT NULL, seed TEXT NOT NULL, version TEXT NOT NULL,
            started_at REAL NOT NULL, ended_at REAL, stop TEXT, summary TEXT)""",
        """CREATE TABLE findings (
            id TEXT PRIMARY KEY, game TEXT NOT NULL, found_at REAL NOT NULL, details TEXT NOT NULL,
            replay TEXT NOT NULL)""",
        TRIAGE_TABLE,
        """CREATE TABLE job_orders (
            job TEXT PRIMARY KEY, options TEXT NOT NULL, stats TEXT, resumed_by TEXT)""",
        # The job's own row has no player.
        """CREATE TABLE states (
            job TEXT NOT NULL, player TEXT NOT NULL, state TEXT NOT NULL, beat_at REAL NOT NULL, host TEXT NOT NULL,
            process TEXT NOT NULL, PRIMARY KEY (job, player))""",
        """CREATE TABLE timeline (
            id TEXT PRIMARY KEY, game TEXT NOT NULL, job TEXT, player TEXT NOT NULL, label TEXT NOT NULL,
            steps INTEGER NOT NULL, at REAL NOT NULL, replay TEXT NOT NULL)""",
        "CREATE TABLE branches (id TEXT PRIMARY KEY, parent TEXT NOT NULL, fork INTEGER NOT NULL)",
        """CREATE TABLE feedback (
            run TEXT NOT NULL, game TEXT NOT NULL, question TEXT NOT NULL, answer TEXT NOT NULL, at REAL NOT NULL,
            PRIMARY KEY (run, question))""",
        # Every id that was ever announced, with the finding that it is now part of.
        "CREATE TABLE aliases (id TEXT PRIMARY KEY, finding TEXT NOT NULL)",
        "CREATE TABLE job_findings (job TEXT NOT NULL, finding TEXT NOT NULL, PRIMARY KEY (job, finding))",
        """CREATE TABLE routes (
            id TEXT PRIMARY KEY, game TEXT NOT NULL, name TEXT NOT NULL, job TEXT NOT NULL, replay TEXT NOT NULL)""",
        "CREATE TABLE campaigns (id TEXT PRIMARY KEY, game TEXT NOT NULL, edition TEXT NOT NULL, world BLOB NOT NULL)",
        BRIEFS_TABLE,
        """CREATE TABLE persona_runs (
            job TEXT NOT NULL, persona TEXT NOT NULL, game TEXT NOT NULL, model TEXT NOT NULL, ending TEXT NOT NULL,
            actions INTEGER NOT NULL, usage TEXT NOT NULL, record TEXT NOT NULL, PRIMARY KEY (job, persona))""",
        """CREATE TABLE claims (
            job TEXT NOT NULL, id TEXT NOT NULL, game TEXT NOT NULL, details TEXT NOT NULL, replay TEXT,
            PRIMARY KEY (job, id))""",
        "CREATE TABLE claim_judgements (id TEXT PRIMARY KEY, judgement TEXT)",
        "CREATE TABLE summaries (job TEXT PRIMARY KEY, written INTEGER NOT NULL, record TEXT NOT NULL)",
        """CREATE TABLE charges (
            job TEXT NOT NULL, game TEXT NOT NULL, player TEXT NOT NULL, model TEXT NOT NULL, usage TEXT NOT NULL,
            usd REAL NOT NULL, known INTEGER NOT NULL, charged_at REAL NOT NULL)""",
    ),
    (
        # One edition of one file, kept so that a job's report shows the code that it played.
        "CREATE TABLE sources (id TEXT PRIMARY KEY, file BLOB NOT NULL)",
        """CREATE TABLE job_coverage (
            job TEXT NOT NULL, source TEXT NOT NULL, lines TEXT NOT NULL, PRIMARY KEY (job, source))""",
        # The shortest way to each line that has run: so many steps of one of the ways.
        """CREATE TABLE reached (
            game TEXT NOT NULL, source TEXT NOT NULL, line INTEGER NOT NULL, way TEXT NOT NULL, steps INTEGER NOT NULL,
            PRIMARY KEY (game, source, line)) WITHOUT ROWID""",
        "CREATE TABLE ways (id TEXT PRIMARY KEY, replay BLOB NOT NULL)",
    ),
    ("CREATE TABLE meetings (finding TEXT PRIMARY KEY, met INTEGER NOT NULL, plays INTEGER NOT NULL)",),
)


def _version(database: sqlite3.Connection, name: str, newest: int, application: int) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    owner = database.execute("PRAGMA application_id").fetchone()[0]
    if owner != application and database.execute("SELECT 1 FROM sqlite_master").fetchone():
        # Another process may have set the store up between the two reads.
        if database.execute("PRAGMA application_id").fetchone()[0] == application:
            return _version(database, name, newest, application)
        raise StoreError(f"{name} is not a Playtroupe store.", "Move it away. It has not been changed.")
    if version > newest:
        raise StoreError(
            f"{name} has schema version {version}, and this Playtroupe knows versions up to {newest}.",
            "Upgrade Playtroupe. The store has not been changed.",
        )
    return version


def migrate(
    database: sqlite3.Connection,
    name: str,
    migrations: Sequence[Sequence[str]] = MIGRATIONS,
    application: int = APPLICATION_ID,
) -> None:
    """All or nothing, and safe when two processes start at once."""
    if _version(database, name, len(migrations), application) == len(migrations):
        return
    with database:
        database.execute("BEGIN IMMEDIATE")
        for migration in migrations[_version(database, name, len(migrations), application) :]:
            for statement in migration:
                database.execute(statement)
        database.execute(f"PRAGMA application_id = {application}")
        database.execute(f"PRAGMA user_version = {len(migrations)}")
