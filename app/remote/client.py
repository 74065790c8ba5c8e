"""The hub's routes, as typed calls. Each raises ApiError for a refusal, or when there is no answer."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import quote

from pydantic import ValidationError

from playtroupe.model.errors import CredentialsError
from playtroupe.remote import tokens, wire
from playtroupe.remote import wire_jobs as work
from playtroupe.remote.errors import ApiError
from playtroupe.remote.transport import USUAL, Patience, Transport

W = TypeVar("W", bound=wire.Wire)
P = TypeVar("P", bound=wire.Page)


def parsed(kind: type[W], data: bytes, url: str) -> W:
    try:
        return kind.model_validate_json(data)
    except ValidationError:
        cause = f"{url} gave an answer that this Playtroupe cannot read."
        raise ApiError(200, "bad_answer", cause, "Check the address, or upgrade Playtroupe.") from None


def _path(*parts: str | None) -> str:
    return "".join(f"/{quote(part, safe='', errors='replace')}" for part in parts if part)


class Client:
    """`game` is needed for all but the calls about the login itself."""

    def __init__(self, transport: Transport, game: str = "") -> None:
        self.transport, self.url, self.game = transport, transport.url, game
        self._root = wire.GAME.format(game=quote(game, safe=""))

    @classmethod
    def logged_in(cls, url: str, game: str = "", patience: Patience = USUAL) -> Self:
        credential = tokens.require(url := tokens.checked_url(url))
        return cls(Transport(url, credential.token, patience, partial(tokens.refused, url, credential)), game)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.transport.close()

    def _call(self, kind: type[W], method: str, path: str, body: wire.Wire | None = None, **how: Any) -> W:
        return parsed(kind, self.transport.request(method, path, body, **how).content, self.url)

    def _pages(self, kind: type[P], path: str, **query: str) -> Iterator[P]:
        """To the end, or an error: half of a list must not pass for all of it."""
        seen: set[str] = set()
        while True:
            yield (page := self._call(kind, "GET", self._root + path, query=query))
            if page.next_cursor is None:
                return
            if page.next_cursor in seen:
                cause = f"{self.url} gave the same page twice, so the list is not complete."
                raise ApiError(200, "cursor_stalled", cause, "Tell the hub's admin.")
            seen.add(page.next_cursor)
            query["cursor"] = page.next_cursor

    def versions(self) -> wire.Versions:
        return self._call(wire.Versions, "GET", f"{wire.CLI}/version")

    def log_in(self, request: wire.DeviceRequest, show: Callable[[wire.DeviceCode], None]) -> wire.Grant:
        """Returns once the user has approved the code on the hub's page."""
        code = self._call(wire.DeviceCode, "POST", f"{wire.CLI}/device-code", request)
        show(code)
        interval, deadline = max(1, code.interval), time.monotonic() + code.expires_in
        while time.monotonic() < deadline:
            self.transport.wait(interval)
            try:
                return self._call(
                    wire.Grant, "POST", f"{wire.CLI}/token", wire.Poll(device_code=code.device_code)
                )
            except ApiError as error:
                interval += 5 * (error.code == "slow_down")
                if error.code == "expired_token":
                    break
                if error.code != "authorization_pending" and not error.is_retryable:
                    raise
        raise CredentialsError("The code expired before it was approved.", "Log in again.")

    def whoami(self) -> wire.Identity:
        return self._call(wire.Identity, "GET", f"{wire.CLI}/whoami")

    def revoke(self) -> None:
        self.transport.request("DELETE", f"{wire.CLI}/token", idempotent=True)

    def bundle(self, etag: str | None) -> tuple[str, bytes] | None:
        """Its ETag and its bytes, or None if it still has that ETag."""
        headers = {"if-none-match": f'"{etag}"'} if etag else {}
        answer = self.transport.request(
            "GET", f"{wire.PACKS}/bundle", query={"gameId": self.game}, headers=headers
        )
        if answer.status_code == 304:
            return None
        return answer.headers.get("etag", "").removeprefix("W/").strip('"'), answer.content

    def summary(self) -> wire.Summary:
        return self._call(wire.Summary, "GET", f"{self._root}/summary")

    def ledger(self) -> list[wire.LedgerEntry]:
        return [entry for page in self._pages(wire.LedgerPage, "/ledger") for entry in page.entries]

    def brief(self) -> wire.BriefVersion | None:
        return self._call(wire.BriefAnswer, "GET", f"{self._root}/brief").brief

    def brief_versions(self) -> list[wire.BriefVersion]:
        """Newest first."""
        return [each for page in self._pages(wire.BriefPage, "/brief/versions") for each in page.versions]

    def put_brief(self, draft: wire.BriefDraft) -> wire.BriefVersion | None:
        return self._call(wire.BriefAnswer, "PUT", f"{self._root}/brief", draft).brief

    def estimate(self, plan: work.Plan) -> work.Quote:
        return self._call(work.Quote, "POST", f"{self._root}/estimate", plan, idempotent=True)

    def _job(self, job: str, run: str | None = None) -> str:
        return self._root + _path("jobs", job, run and "runs", run)

    def register(self, order: work.Order, key: str) -> work.Registration:
        headers = {"idempotency-key": key}
        return self._call(
            work.Registration, "POST", f"{self._root}/jobs", order, headers=headers, idempotent=True
        )

    def jobs(self) -> list[work.Job]:
        """Newest first."""
        return [job for page in self._pages(work.JobPage, "/jobs") for job in page.jobs]

    def job(self, job: str) -> work.Job:
        return self._call(work.JobAnswer, "GET", self._job(job)).job

    def cancel(self, job: str) -> work.Job:
        return self._call(work.JobAnswer, "POST", f"{self._job(job)}/cancel", idempotent=True).job

    def finish(self, job: str, how: work.Finish) -> work.Job:
        return self._call(work.JobAnswer, "POST", f"{self._job(job)}/finish", how, idempotent=True).job

    def remove(self, job: str) -> None:
        self.transport.request("DELETE", self._job(job))

    def runs(self, job: str) -> list[work.Run]:
        return self._call(work.Runs, "GET", f"{self._job(job)}/runs").runs

    def change_run(self, job: str, run: str, change: work.RunChange) -> work.RunAnswer:
        """A heartbeat is retried. A move is not: the second try could lose to the first."""
        return self._call(
            work.RunAnswer, "PATCH", self._job(job, run), change, idempotent=change.state is None
        )

    def sign(self, job: str, run: str | None, request: work.UploadRequest) -> list[work.Slot]:
        return self._call(
            work.Slots, "POST", f"{self._job(job, run)}/uploads", request, idempotent=True
        ).uploads

    def put(self, slot: work.Slot, file: Path) -> None:
        self.transport.request("PUT", slot.url, file, headers=slot.headers, idempotent=True, signed=True)

    def complete_run(self, job: str, run: str, files: work.RunFiles) -> work.Completed:
        return self._call(work.Completed, "POST", f"{self._job(job, run)}/complete", files, idempotent=True)

    def complete_job(self, job: str, manifest: Sequence[work.File]) -> work.Completed:
        body = work.JobFiles(manifest=list(manifest))
        return self._call(
            work.Completed, "POST", f"{self._job(job)}/aggregate/complete", body, idempotent=True
        )

    def artifacts(self, job: str) -> list[work.Artifact]:
        return self._call(work.Artifacts, "GET", f"{self._job(job)}/artifacts").artifacts

    def artifact(self, job: str, artifact: work.Artifact) -> bytes:
        query = {"path": artifact.path} | ({"run": artifact.run_id} if artifact.run_id else {})
        return self.transport.request("GET", f"{self._job(job)}/artifact", query=query).content

    def report(self, job: str, kind: str) -> str:
        return self.transport.request("GET", f"{self._job(job)}/report", query={"format": kind}).text

    def report_page(self, job: str) -> str:
        return self.url + _path("games", self.game, "jobs", job)

    def findings(self) -> list[wire.SharedFinding]:
        return [finding for page in self._pages(wire.FindingPage, "/findings") for finding in page.findings]

    def finding(self, finding: str) -> wire.FindingAnswer:
        return self._call(wire.FindingAnswer, "GET", self._root + _path("findings", finding))

    def triage(self, finding: str, marks: wire.Marks) -> wire.SharedFinding:
        return self._call(
            wire.FindingAnswer, "PUT", self._root + _path("findings", finding, "triage"), marks
        ).finding
