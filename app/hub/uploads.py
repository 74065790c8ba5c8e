"""A job's files. Each is declared, signed for, and kept only once its size and SHA-256 have been checked."""

import base64
import hmac
import json
import os
import secrets
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from playtroupe.hub.accounts import Accounts, Caller
from playtroupe.hub.context import Hub
from playtroupe.hub.records import Row, not_found
from playtroupe.model.files import digest_of
from playtroupe.remote.allowlist import LARGEST_JOB, holds_a_secret, rule_for
from playtroupe.remote.errors import ApiError, details
from playtroupe.remote.wire import WRITE
from playtroupe.remote.wire_jobs import Artifact, File, Slot, UploadRequest

UPLOAD_PATH = "/api/v1/playtest/uploads"
_URL_SECONDS, _MOST_FILES = 15 * 60, 5000


class Permit(NamedTuple):
    """What a signed URL carries."""

    game: str
    job: str
    run: str
    path: str
    size: int
    sha256: str
    token: str
    expires_at: float


def _signature(hub: Hub, text: str) -> str:
    return hmac.new(hub.signing_key, text.encode(errors="replace"), "sha256").hexdigest()


def signed(hub: Hub, permit: Permit) -> str:
    text = base64.urlsafe_b64encode(json.dumps(permit).encode()).decode()
    return f"{UPLOAD_PATH}/{text}.{_signature(hub, text)}"


def permit_in(hub: Hub, ticket: str) -> Permit:
    """It is good until it expires, or the token that asked for it is revoked."""
    text, _, signature = ticket.rpartition(".")
    if hmac.compare_digest(signature.encode(errors="replace"), _signature(hub, text).encode()):
        permit = Permit(*json.loads(base64.urlsafe_b64decode(text)))
        caller = Accounts(hub.reader).by_id(permit.token)
        if time.time() < permit.expires_at and caller and caller.may(WRITE, permit.game):
            return permit
    raise ApiError(403, "url_expired", "This upload URL is not valid, or no longer.", "Ask for another.")


def secret_in(name: str) -> ApiError:
    return ApiError(
        422, "secrets_detected", f"{name} holds a secret, so the hub refused it.", "Replace that secret."
    )


def incoming_folder(hub: Hub) -> Path:
    return hub.folder / "incoming"


@contextmanager
def partial_file(hub: Hub) -> Iterator[Path]:
    """Where an upload waits until it has been checked. It is gone afterwards."""
    path = incoming_folder(hub) / secrets.token_hex(16)
    try:
        yield path
    finally:
        path.unlink(missing_ok=True)


def _flush(path: Path) -> None:
    handle = os.open(path, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


class Uploads:
    def __init__(self, hub: Hub, job: Row, run: str = "") -> None:
        self._hub, self._records, self._job, self._run = hub, hub.records, job, run
        self._folder = hub.folder / "artifacts" / str(job["n"])

    def _row(self, path: str) -> Row | None:
        query = "SELECT * FROM artifacts WHERE job = ? AND run = ? AND path = ?"
        return self._records.row(query, self._job["n"], self._run, path)

    def sign(self, caller: Caller, request: UploadRequest) -> list[Slot]:
        """One file that may not come refuses them all."""
        slots, expires_at = [], time.time() + _URL_SECONDS
        with self._records.transaction():
            for index, file in enumerate(request.files):
                rule = rule_for(file.path, self._run)
                if not rule or (rule.opt_in and not request.include_video):
                    why = "needs include_video" if rule else "is not on the allowlist"
                    place = details({f"/files/{index}/path": why})
                    raise ApiError(400, "invalid_upload", f"{file.path!r} {why}.", "", place)
                if file.size > rule.largest:
                    raise ApiError(413, "too_large", f"{file.path} is over {rule.largest >> 20} MB.")
                self._records.change(
                    "INSERT INTO artifacts (job, run, path, size, sha256) VALUES (?, ?, ?, ?, ?)"
                    " ON CONFLICT DO UPDATE SET size = excluded.size, sha256 = excluded.sha256",
                    *(self._job["n"], self._run, file.path, file.size, file.sha256),
                )
                where = (self._job["game"], self._job["id"], self._run, file.path)
                url = signed(self._hub, Permit(*where, file.size, file.sha256, caller.token, expires_at))
                headers = {"content-type": rule.content_type}
                slots.append(Slot(path=file.path, url=url, headers=headers, expires_at=expires_at))
            query = "SELECT count(*), total(max(size, stored_size)) FROM artifacts WHERE job = ?"
            ((count, size),) = self._records.read(query, self._job["n"])
            if size > LARGEST_JOB or count > _MOST_FILES:
                cause = f"A job may have {_MOST_FILES:,} files, of {LARGEST_JOB >> 20} MB together."
                raise ApiError(413, "too_large", cause)
        return slots

    def keep(self, permit: Permit, arrived: Path) -> None:
        """It is on the disk before it is on record."""
        if (arrived.stat().st_size, digest_of(arrived)) != (permit.size, permit.sha256):
            raise ApiError(400, "checksum_mismatch", f"{permit.path} is not the file that was signed for.")
        rule = rule_for(permit.path, self._run)
        if rule and rule.is_text and holds_a_secret(arrived.read_bytes(), [self._hub.settings.key]):
            raise secret_in(permit.path)
        _flush(arrived)
        with self._records.transaction():
            if not (row := self._row(permit.path)) or row["sha256"] != permit.sha256:
                raise ApiError(403, "url_expired", f"Another {permit.path} has been signed for since.")
            self._folder.mkdir(parents=True, exist_ok=True)
            arrived.replace(self._folder / permit.sha256)
            _flush(self._folder)
            self._records.change(
                "UPDATE artifacts SET stored = ?, stored_size = ? WHERE job = ? AND run = ? AND path = ?",
                *(permit.sha256, permit.size, self._job["n"], self._run, permit.path),
            )
        with self._records.transaction():
            in_use = "SELECT 1 FROM artifacts WHERE job = ? AND stored = ?"
            if row["stored"] and not self._records.row(in_use, self._job["n"], row["stored"]):
                (self._folder / row["stored"]).unlink(missing_ok=True)

    def find(self, path: str) -> Path | None:
        row = self._row(path)
        return file if row and row["stored"] and (file := self._folder / row["stored"]).is_file() else None

    def require(self, path: str) -> Path:
        if file := self.find(path):
            return file
        raise not_found(
            f"{path[:80]!r} of job {self._job['id']}", "It may still be running, or not uploaded yet."
        )

    def verify(self, manifest: Sequence[File]) -> None:
        failed = {
            f"/manifest/{each.path}": "has not arrived, or has another hash"
            for each in manifest
            if not (file := self.find(each.path)) or digest_of(file) != each.sha256
        }
        if failed:
            cause = f"The hub could not verify {len(failed)} of the files."
            raise ApiError(422, "upload_unverified", cause, "Upload those again.", details(failed))

    def listed(self) -> list[Artifact]:
        query = "SELECT * FROM artifacts WHERE job = ? AND stored IS NOT NULL ORDER BY run, path"
        return [
            Artifact(
                run_id=row["run"] or None,
                path=row["path"],
                size=row["stored_size"],
                sha256=row["stored"],
                content_type=rule.content_type,
            )
            for row in self._records.read(query, self._job["n"])
            if (rule := rule_for(row["path"], row["run"]))
        ]

    def delete(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
