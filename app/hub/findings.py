"""A game's shared findings, and the team's marks on them."""

from dataclasses import replace
from typing import NamedTuple

from playtroupe.hub.context import Hub
from playtroupe.hub.records import Row, Window, not_found
from playtroupe.model.results.findings import Status
from playtroupe.model.secrets import redacted
from playtroupe.remote.errors import ApiError
from playtroupe.remote.wire import Facts, FindingAnswer, FindingPage, Marks, SharedFinding
from playtroupe.store.triage import Triages


class Found(NamedTuple):
    facts: Facts
    replay: str
    replay_sha256: str


class Findings:
    def __init__(self, hub: Hub, game: str) -> None:
        self._records, self._game, self._key = hub.records, game, hub.settings.key
        self._triages = Triages(hub.records)

    def _subject(self, finding: str) -> str:
        return f"{self._game}/{finding}"

    def _find(self, finding: str) -> Row | None:
        return self._records.row("SELECT * FROM findings WHERE game = ? AND id = ?", self._game, finding)

    def _row(self, finding: str) -> Row:
        if row := self._find(finding):
            return row
        raise not_found(f"finding {finding[:40]!r}", "`playtroupe hub findings` lists the ids.")

    def add(self, job: Row, found: Found) -> None:
        """The better proof stands, and of two as good, the later job's."""
        facts, ranks = found.facts, list(Status)
        fields = {
            "facts": facts.model_dump_json(),
            "replay": found.replay,
            "replay_sha256": found.replay_sha256,
        }
        if known := self._find(facts.id):
            number, status = known["n"], Facts.model_validate_json(known["facts"]).status
            if (ranks.index(facts.status), -job["n"]) <= (ranks.index(status), -known["job"]):
                update = "UPDATE findings SET facts = ?, replay = ?, replay_sha256 = ?, job = ? WHERE n = ?"
                self._records.change(update, *fields.values(), job["n"], number)
        else:
            number = self._records.insert(
                "findings", game=self._game, id=facts.id, found_by=job["user"], job=job["n"], **fields
            )
        self._records.change("INSERT OR IGNORE INTO job_findings VALUES (?, ?)", job["n"], number)

    def _shared(self, row: Row) -> SharedFinding:
        triage = self._triages.latest(subject := self._subject(row["id"]))
        jobs = "SELECT id FROM jobs JOIN job_findings ON job = n WHERE finding = ? ORDER BY n"
        author = "SELECT user FROM authors WHERE subject = ? AND revision = ?"
        return SharedFinding(
            **dict(Facts.model_validate_json(row["facts"])),
            found_by=row["found_by"],
            jobs=[job for (job,) in self._records.read(jobs, row["n"])],
            triage=Marks.of(triage, triage.revision),
            triaged_by=self._records.value(author, subject, triage.revision),
            replay_sha256=row["replay_sha256"],
        )

    def page(self, window: Window) -> FindingPage:
        query = "SELECT n, id, found_by, facts, replay_sha256 FROM findings WHERE game = ?"
        rows, cursor = self._records.page(query, (self._game,), window)
        return FindingPage(findings=list(map(self._shared, rows)), next_cursor=cursor)

    def get(self, finding: str) -> FindingAnswer:
        return FindingAnswer(finding=self._shared(row := self._row(finding)), replay=row["replay"])

    def triage(self, finding: str, user: str, marks: Marks) -> FindingAnswer:
        notes = tuple(redacted(note, self._key) for note in marks.notes)
        with self._records.transaction():
            current = self._shared(row := self._row(finding))
            if marks.revision != current.triage.revision:
                raise ApiError(
                    409,
                    "stale_revision",
                    f"{finding} is at revision {current.triage.revision}, so this change was not made.",
                    "Look at it again, then repeat the change.",
                    {"current_revision": current.triage.revision},
                )
            subject = self._subject(finding)
            saved = self._triages.save(subject, replace(marks.as_triage(marks.revision), notes=notes))
            self._records.insert("authors", subject=subject, revision=saved.revision, user=user)
            return FindingAnswer(finding=self._shared(row))
