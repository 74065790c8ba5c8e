"""Marks, severities and notes. Every revision is kept, so any change can be undone."""

import json
import sqlite3
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from playtroupe.model.errors import StaleRevision, StoreError
from playtroupe.model.game import Game
from playtroupe.model.results.triage import Entry, Mark, Severity, Triage
from playtroupe.store.damage import UNDECODABLE
from playtroupe.store.database import Database

_UNTRIAGED = Triage()


def triage_of(row: Sequence[Any]) -> Triage:
    mark, severity, notes, revision = row
    if not revision:
        return _UNTRIAGED
    try:
        written = tuple(json.loads(notes))
    except UNDECODABLE:
        written = (f"These notes are damaged: {notes}",)
    return Triage(Mark(mark), Severity(severity), written, revision)


class Triages:
    def __init__(self, store: Database) -> None:
        self._store = store

    def entries(self, game: Game) -> list[Entry]:
        """Oldest first. No replay is parsed."""
        rows = self._store.read(
            "SELECT f.id, json_extract(f.replay, '$.finding'),"
            " CASE WHEN json_valid(f.details) THEN json_extract(f.details, '$.status') ELSE 'unconfirmed' END,"
            " json_array_length(f.replay, '$.steps'), f.found_at, t.mark, t.severity, t.notes, t.revision,"
            " ifnull((SELECT 1.0 * met / plays FROM meetings WHERE finding = f.id), 0),"
            " json_extract(f.replay, '$.status') IS 'fixed',"
            " CASE WHEN json_valid(f.details) THEN ifnull(json_extract(f.details, '$.oddities'), 0) ELSE 0 END"
            " FROM findings f LEFT JOIN triage t ON t.subject = f.id"
            " AND t.revision = (SELECT max(revision) FROM triage WHERE subject = f.id)"
            " WHERE f.game = ? ORDER BY f.found_at, f.id",
            game.key,
        )
        entries = []
        for row in rows:
            symptom = json.loads(row[1])
            words = (symptom["kind"], symptom.get("title", ""), symptom.get("site", ""))
            triage = triage_of(row[5:9])
            entries.append(
                Entry(row[0], *words, row[2], row[3], row[4], triage, row[9], bool(row[10]), row[11])
            )
        return entries

    def latest(self, subject: str) -> Triage:
        query = "SELECT mark, severity, notes, revision FROM triage WHERE subject = ? ORDER BY revision DESC LIMIT 1"
        return next(map(triage_of, self._store.read(query, subject)), _UNTRIAGED)

    def changed_at(self, subject: str) -> float:
        return self._store.read("SELECT max(at) FROM triage WHERE subject = ?", subject)[0][0] or 0.0

    def save(self, subject: str, changed: Triage) -> Triage:
        """`changed` still has the revision that it was made from."""
        return self._append(subject, changed, undoes_to=changed.revision)

    def undo(self, subject: str, seen: Triage) -> Triage | None:
        """Returns None if there is nothing left to undo."""
        where = "FROM triage WHERE subject = ? AND revision = ?"
        rows = self._store.read(f"SELECT undoes_to {where}", subject, seen.revision)
        if not rows or rows[0][0] is None:
            return None
        earlier = self._store.read(
            f"SELECT mark, severity, notes, revision, undoes_to {where}", subject, rows[0][0]
        )
        restored, further = (triage_of(earlier[0][:4]), earlier[0][4]) if earlier else (Triage(), None)
        return self._append(subject, replace(restored, revision=seen.revision), further)

    def _append(self, subject: str, triage: Triage, undoes_to: int | None) -> Triage:
        revision = triage.revision + 1
        row = (
            subject,
            revision,
            triage.mark,
            triage.severity,
            json.dumps(triage.notes),
            undoes_to,
            time.time(),
        )
        try:
            self._store.write(("INSERT INTO triage VALUES (?, ?, ?, ?, ?, ?, ?)", row))
        except StoreError as error:
            if isinstance(error.__cause__, sqlite3.IntegrityError):
                raise StaleRevision(
                    f"{subject} was changed elsewhere in the meantime, so this change was not made.",
                    "Look at it again, then repeat the change.",
                ) from None
            raise
        return replace(triage, revision=revision)
