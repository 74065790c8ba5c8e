"""One job's files on their way to a hub, with a journal of what has arrived."""

import fcntl
import json
import os
import shutil
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

from playtroupe.model.errors import InputError
from playtroupe.model.files import digest_of
from playtroupe.model.schema import refuse_newer_format
from playtroupe.remote.allowlist import LARGEST_JOB, holds_a_secret, rule_for
from playtroupe.remote.client import Client
from playtroupe.remote.errors import ApiError
from playtroupe.remote.wire_jobs import Completed, File, Slot, UploadRequest

JOURNAL, JOURNAL_FORMAT = "upload-queue.jsonl", 1
_MANIFEST = "/manifest/"


class Listing(NamedTuple):
    files: dict[str | None, list[File]]
    """By run. The job's own have none."""
    skipped: dict[str, str]
    """Each with the reason."""


class Busy(InputError):
    """Another process holds it: the job's own, or one that is sending it."""


class Outbox:
    def __init__(self, folder: Path) -> None:
        self.folder, self.job = folder, folder.name
        self._journal = -1

    def __enter__(self) -> Self:
        self.folder.mkdir(parents=True, exist_ok=True)
        flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW
        self._journal = os.open(self.folder / JOURNAL, flags, 0o644)
        try:
            fcntl.flock(self._journal, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(self._journal)
            raise Busy(f"Job {self.job} is still running, or is being uploaded.", "Let it end.") from None
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._journal)

    def note(self, event: str, **fields: object) -> None:
        """It starts a line, in case a crash has left the last one half written."""
        entry = {"format": JOURNAL_FORMAT, "event": event, "at": round(time.time())} | fields
        os.write(self._journal, f"\n{json.dumps(entry)}".encode())

    def noted(self, event: str) -> list[dict[str, Any]]:
        entries, path = [], self.folder / JOURNAL
        for line in path.read_bytes().splitlines() if path.exists() else ():
            with suppress(ValueError):
                refuse_newer_format(entry := json.loads(line), JOURNAL_FORMAT, str(path))
                entries += [entry] * (isinstance(entry, dict) and entry.get("event") == event)
        return entries

    def folder_of(self, run: str | None) -> Path:
        return self.folder / "files" / "runs" / run if run else self.folder / "files" / "job"

    def empty(self) -> None:
        shutil.rmtree(self.folder / "files", ignore_errors=True)

    def discard(self) -> None:
        """The journal goes last."""
        self.empty()
        shutil.rmtree(self.folder, ignore_errors=True)

    def listing(self, opted_in: Collection[str], secrets: Sequence[str]) -> Listing:
        """Refuses all of it if a report holds a secret."""
        found, room = Listing({}, {}), LARGEST_JOB
        for run in (None, *sorted(path.name for path in self.folder.glob("files/runs/*"))):
            folder, found.files[run] = self.folder_of(run), []
            for path in sorted(path for path in folder.rglob("*") if not path.is_dir()):
                name = path.relative_to(folder).as_posix()
                why, size = "", path.lstat().st_size
                if not (rule := rule_for(name, run)) or not path.resolve().is_relative_to(
                    self.folder.resolve()
                ):
                    why = "it is not on the allowlist"
                elif rule.opt_in and rule.opt_in not in opted_in:
                    why = f"it needs --{rule.opt_in}"
                elif size > min(rule.largest, room):
                    why = f"it is over {rule.largest >> 20} MB, or takes the job over {LARGEST_JOB >> 20} MB"
                elif rule.is_text and holds_a_secret(path.read_bytes(), secrets):
                    if "report" in name:
                        raise InputError(
                            f"{name} of job {self.job} holds a secret, so nothing was uploaded.",
                            "Replace that secret, and keep it off the game's screen.",
                        )
                    why = "it holds a secret"
                if why:
                    found.skipped[f"{run}/{name}" if run else name] = why
                else:
                    found.files[run].append(File(path=name, size=size, sha256=digest_of(path)))
                    room -= size
        return found

    def _sign(self, client: Client, run: str | None, files: Sequence[File]) -> dict[str, Slot]:
        opted_in = any((rule := rule_for(file.path, run)) and rule.opt_in for file in files)
        slots = client.sign(self.job, run, UploadRequest(files=list(files), include_video=opted_in))
        return {slot.path: slot for slot in slots}

    def _put(self, client: Client, run: str | None, files: Sequence[File]) -> None:
        slots = self._sign(client, run, files) if files else {}
        for file in files:
            path, which = self.folder_of(run) / file.path, {"run": run} | file.model_dump()
            try:
                try:
                    client.put(slots[file.path], path)
                except ApiError as error:
                    if error.status != 403:
                        raise
                    client.put(self._sign(client, run, [file])[file.path], path)
            except ApiError as error:
                self.note("failed", **which, code=error.code)
                raise
            self.note("sent", **which)

    def deliver(
        self, client: Client, run: str | None, files: Sequence[File], complete: Callable[[], Completed]
    ) -> Completed:
        """Sends what has not arrived yet. What the hub then cannot verify is sent once more."""
        sent = {(each.get("run"), each.get("path"), each.get("sha256")) for each in self.noted("sent")}
        self._put(client, run, [file for file in files if (run, file.path, file.sha256) not in sent])
        try:
            return complete()
        except ApiError as error:
            if error.code != "upload_unverified":
                raise
            self._put(client, run, [file for file in files if _MANIFEST + file.path in error.places])
        return complete()
