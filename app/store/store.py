"""The project's findings, routes and jobs. Each is written when it happens."""

import hashlib
import json
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from playtroupe.model.code.signals import FailedFrame
from playtroupe.model.errors import StoreError
from playtroupe.model.formats.replay_format import ReplayFile, parse_replay, replay_text
from playtroupe.model.game import DATA_FOLDER, Game
from playtroupe.model.replay import Replay
from playtroupe.model.results.findings import Finding, Needs, Result, Route, Status
from playtroupe.model.results.triage import Entry, Triage
from playtroupe.model.symptoms import Symptom
from playtroupe.model.version import __version__
from playtroupe.store.artifacts import Artifacts, inside, without_screens, write_atomically
from playtroupe.store.damage import Damaged, readable
from playtroupe.store.database import Database, is_full
from playtroupe.store.meetings import frequency_of
from playtroupe.store.old_secrets import remove_old_secrets
from playtroupe.store.triage import Triages

DATABASE_NAME = "store.sqlite"
_DETAILS = (
    "game",
    "screen",
    "status",
    "reproduced",
    "attempts",
    "minimal",
    "original_actions",
    "needs",
    "sightings",
)

SHORTEST_ID = 4
_LOST_DETAILS = "The store's record of its proof is damaged. `playtroupe verify` proves it again."


def short_id(game: Game, name: str) -> str:
    return hashlib.sha256(f"{game.key}\0{name}".encode(errors="replace")).hexdigest()[:8]


def _screenshot(replay: Path) -> Path | None:
    return path if (path := replay.with_suffix(".png")).is_file() and not path.is_symlink() else None


def _with_details(bare: Finding, details: str) -> Finding:
    fields = json.loads(details)
    symptom = replace(bare.symptom, trace=fields.pop("trace"))
    fields.pop("oddities", 0)  # Only for lists, which read no replay.
    fields |= {"status": Status(fields["status"]), "needs": Needs(fields["needs"])}
    fields["other_sites"] = tuple(fields["other_sites"])
    if frame := fields.get("frame"):
        fields["frame"] = FailedFrame(*frame)._replace(locals=tuple(map(tuple, frame[-1])))
    return Finding(bare.id, symptom=symptom, replay=bare.replay, **fields)


class Store(Database):
    def __init__(self, project: Path) -> None:
        self.folder = inside(project, DATA_FOLDER)
        self.artifacts = Artifacts(self.folder)
        self._disk_is_full = False
        for name in (
            f"{DATABASE_NAME}-wal",
            f"{DATABASE_NAME}-shm",
            f"{DATABASE_NAME}-journal",
            ".gitignore",
            "reserve",
        ):
            self.path(name)
        super().__init__(self.path(DATABASE_NAME), self.folder)
        with suppress(StoreError):  # One that cannot be written can still be read.
            remove_old_secrets(self)

    def _prepare(self) -> None:
        super()._prepare()
        if not (self.folder / ".gitignore").exists():
            (self.folder / ".gitignore").write_text("*\n")

    def path(self, *parts: str) -> Path:
        return inside(self.folder, *parts)

    @staticmethod
    def exists(project: Path) -> bool:
        return (project / DATA_FOLDER / DATABASE_NAME).is_file()

    def _with_room(self, write: Callable[[], object]) -> None:
        try:
            write()
        except (OSError, sqlite3.Error) as error:
            if not is_full(error, self.folder):
                raise
            self._disk_is_full = self.artifacts.trimmed = True
            self.artifacts.make_room()
            write()

    def write_file(self, path: Path, text: str, game: Game) -> None:
        with self._explained():
            self._with_room(
                lambda: write_atomically(path, without_screens(text) if self._disk_is_full else text)
            )
            self.artifacts.trim_to(game.config.limits.artifacts_mb * 2**20)

    def begin_job(self, job: str, game: Game, seed: int) -> None:
        row = (
            job,
            game.key,
            game.name.encode(errors="replace").decode(),
            str(seed),
            __version__,
            time.time(),
        )
        self.write(
            ("INSERT INTO jobs (id, game, name, seed, version, started_at) VALUES (?, ?, ?, ?, ?, ?)", row)
        )
        self.artifacts.sweep()
        if not self._disk_is_full:
            self.artifacts.keep_reserve()

    def end_job(self, result: Result) -> None:
        fields = (
            "conditions",
            "not_tested",
            "notes",
            "processes_left",
            "provenance",
            "model_exit",
            "curve",
            "places",
            "yields",
            "unmeasured",
            "min_coverage",
            "obstacle",
            "experiments",
            "rules",
            "plan",
        )
        summary = json.dumps(
            {
                "stats": asdict(result.stats),
                "findings": {f.id: (f.known, f.found_by) for f in result.findings},
                "coverage": (seen := result.coverage)
                and (seen.this_job, seen.changed_since, seen.lines_left_out),
                "story": seen and seen.story,
                "explored": result.explored and result.explored.as_data(),
                "balance": result.balance and result.balance.model_dump(mode="json"),
            }
            | {name: getattr(result, name) for name in fields}
        )
        row = (time.time(), result.stop, summary, result.job)
        self.write(("UPDATE jobs SET ended_at = ?, stop = ?, summary = ? WHERE id = ?", row))

    def _finding_path(self, finding_id: str) -> Path:
        return self.path("findings", f"{finding_id}.json")

    def save_finding(self, finding: Finding, game: Game, job: str | None = None) -> Finding:
        """The database holds the replay too, so the file can always be made again."""
        text = replay_text(replace(finding.replay, expects=finding.symptom), game)
        details = {
            name: getattr(finding, name)
            for name in (*_DETAILS, "other_sites", "remark", "frame", "reported_by")
        }
        details |= {"trace": finding.symptom.trace, "oddities": finding.replay.oddities}
        row = (finding.id, game.key, time.time(), json.dumps(details))
        upsert = "ON CONFLICT (id) DO UPDATE SET details = excluded.details, replay = excluded.replay"
        self.write(
            (f"INSERT INTO findings VALUES (?, ?, ?, ?, ?) {upsert}", (*row, without_screens(text))),
            ("INSERT OR REPLACE INTO aliases VALUES (?, ?)", (finding.id, finding.id)),
            ("INSERT OR IGNORE INTO job_findings SELECT ?1, ?2 WHERE ?1 IS NOT NULL", (job, finding.id)),
        )
        self.write_file(self._finding_path(finding.id), text, game)
        path = self._finding_path(finding.id)
        if finding.picture and not self._disk_is_full:
            with suppress(OSError):
                write_atomically(path.with_suffix(".png"), finding.picture)
        return self._as_stored(finding, path)

    def _as_stored(self, finding: Finding, path: Path) -> Finding:
        """With what is kept beside its own record."""
        triage, frequency = self.triage(finding.id), frequency_of(self, finding.id)
        return replace(finding, path=path, triage=triage, screenshot=_screenshot(path), frequency=frequency)

    def triage(self, subject: str) -> Triage:
        return Triages(self).latest(subject)

    def entries(self, game: Game) -> list[Entry]:
        """A line for each finding, oldest first."""
        for row in self.read("SELECT id, replay FROM findings WHERE NOT json_valid(CAST(replay AS TEXT))"):
            self._replay_in("findings", *row)
        return Triages(self).entries(game)

    def merge_finding(self, duplicate: str, into: str) -> None:
        """The duplicate's id goes on naming the finding."""
        self.write(
            ("UPDATE aliases SET finding = ? WHERE finding = ?", (into, duplicate)),
            ("INSERT OR REPLACE INTO aliases VALUES (?, ?)", (duplicate, into)),
            ("UPDATE OR REPLACE job_findings SET finding = ? WHERE finding = ?", (into, duplicate)),
            (
                "UPDATE triage SET subject = ?1 WHERE subject = ?2"
                " AND NOT EXISTS (SELECT 1 FROM triage WHERE subject = ?1)",
                (into, duplicate),
            ),
            ("DELETE FROM findings WHERE id = ?", (duplicate,)),
        )
        for suffix in (".json", ".png"):
            self._finding_path(duplicate).with_suffix(suffix).unlink(missing_ok=True)

    def forget_finding(self, finding_id: str) -> None:
        tables = {"aliases": "finding", "job_findings": "finding", "meetings": "finding", "findings": "id"}
        self.write(
            *((f"DELETE FROM {table} WHERE {column} = ?", (finding_id,)) for table, column in tables.items())
        )
        for suffix in (".json", ".png"):
            self._finding_path(finding_id).with_suffix(suffix).unlink(missing_ok=True)

    def latest_job(self, game: Game) -> str | None:
        rows = self.read("SELECT id FROM jobs WHERE game = ? ORDER BY started_at DESC LIMIT 1", game.key)
        return str(rows[0][0]) if rows else None

    def _replay_in(self, table: str, name: str, text: str) -> ReplayFile:
        """Of a finding or a route. The row and the file each make up for damage to the other."""
        path = self.path(table, f"{name}.json")
        source, stored = f"{table[:-1]} {name}", self.artifacts.read(path)
        in_row = readable(lambda each: parse_replay(json.loads(each), source), [text])
        in_file = readable(lambda each: parse_replay(each, source), [stored])
        if in_row and stored is None:  # Deleted, or left empty by a power cut.
            with suppress(OSError):
                write_atomically(path, text)
        elif in_file and not in_row:
            mended = without_screens(path.read_text(encoding="utf-8"))
            self.write((f"UPDATE {table} SET replay = ? WHERE id = ?", (mended, name)))
        elif not in_row:
            raise self._set_aside(table, name)
        if in_row and not (in_file and replace(in_file[0].replay, screens=()) == in_row[0].replay):
            return in_row[0]
        return in_file[0]

    def _set_aside(self, table: str, name: str) -> Damaged:
        """So that a record which nothing can read does not stop every later command."""
        aside = self.path(table, f"{name}.damaged")
        with self._explained():
            write_atomically(aside, repr(self.read(f"SELECT * FROM {table} WHERE id = ?", name)))
            with suppress(FileNotFoundError):
                self.path(table, f"{name}.json").replace(aside.with_suffix(".json.damaged"))
        self.write((f"DELETE FROM {table} WHERE id = ?", (name,)))
        return Damaged(
            f"The store's record of {table[:-1]} {name} is damaged, and so is its file.",
            f"What is left of it is now in {aside}. Repeat the command.",
        )

    def _load(self, finding_id: str, details: str, text: str) -> tuple[Finding, ReplayFile]:
        path, file = self._finding_path(finding_id), self._replay_in("findings", finding_id, text)
        assert isinstance(file.replay.expects, Symptom)
        bare = Finding(finding_id, "", file.replay.expects, file.replay, "", remark=_LOST_DETAILS)
        finding = next(iter(readable(partial(_with_details, bare), [details])), bare)
        return self._as_stored(finding, path), file

    def find(self, id_start: str) -> list[tuple[Finding, ReplayFile]]:
        """The findings with an id, past or present, that starts so."""
        ids = "SELECT finding FROM aliases WHERE substr(id, 1, length(?1)) = ?1"
        return [
            self._load(*row)
            for row in self.read(f"SELECT id, details, replay FROM findings WHERE id IN ({ids})", id_start)
        ]

    def findings(self, job: str | None = None) -> list[Finding]:
        rows = self.read(
            "SELECT id, details, replay FROM findings"
            " WHERE ?1 IS NULL OR id IN (SELECT finding FROM job_findings WHERE job = ?1) ORDER BY found_at, id",
            job,
        )
        return [self._load(*row)[0] for row in rows]

    def findings_in_no_job(self) -> list[Finding]:
        """Those that a person or an agent reported before any job had run."""
        rows = self.read(
            "SELECT id, details, replay FROM findings"
            " WHERE id NOT IN (SELECT finding FROM job_findings) ORDER BY found_at, id"
        )
        return [finding for finding, _ in (self._load(*row) for row in rows) if finding.reported_by]

    def findings_of(self, game: Game) -> list[Finding]:
        rows = self.read(
            "SELECT id, details, replay FROM findings WHERE game = ? ORDER BY found_at, id", game.key
        )
        return [self._load(*row)[0] for row in rows]

    def routes_of(self, game: Game, job: str | None = None) -> list[Replay]:
        query = "SELECT id, replay FROM routes WHERE game = ?1 AND (?2 IS NULL OR job = ?2) ORDER BY name"
        rows = self.read(query, game.key, job)
        return [self._replay_in("routes", *row).replay for row in rows]

    def has_job(self, job: str) -> bool:
        return bool(self.read("SELECT 1 FROM jobs WHERE id = ?", job))

    def save_route(self, route: Route, game: Game, job: str) -> Route:
        route_id, text = short_id(game, route.name), replay_text(route.replay, game)
        row = (route_id, game.key, route.name.encode(errors="replace").decode(), job, without_screens(text))
        self.write(("INSERT OR REPLACE INTO routes VALUES (?, ?, ?, ?, ?)", row))
        path = self.path("routes", f"{route_id}.json")
        self.write_file(path, text, game)
        return replace(route, path=path)
