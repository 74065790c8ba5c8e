"""What every request passes through: a cap on its size, safe headers, and one form for every error."""

import logging

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from playtroupe.hub.pages import error_page
from playtroupe.hub.uploads import UPLOAD_PATH
from playtroupe.model.errors import PlaytroupeError, StoreError
from playtroupe.remote.errors import ApiError, details
from playtroupe.remote.wire import MODEL
from playtroupe.reports.documents import as_json

_LARGEST_BODY, _LARGEST_PROMPT = 4 << 20, 32 << 20
_HEADERS = {
    "content-security-policy": "sandbox; default-src 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cache-control": "no-store",
}
_CODES = {404: "not_found", 405: "method_not_allowed", 413: "too_large"}


class _Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path, seen = scope.get("path", ""), 0
        most = _LARGEST_PROMPT if path.startswith(MODEL) else _LARGEST_BODY

        async def counted() -> Message:
            nonlocal seen
            seen += len((message := await receive()).get("body", b""))
            if seen > most:
                raise HTTPException(413, f"The request is over {most >> 20} MB")
            return message

        async def headed(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        # An upload is held to the size that it was signed for.
        await self._app(scope, receive if path.startswith(UPLOAD_PATH) else counted, headed)


def _refusal(request: Request, error: Exception) -> ApiError:
    if isinstance(error, ApiError):
        return error
    if isinstance(error, RequestValidationError):
        problems = {
            "".join(f"/{p}" for p in each["loc"][1:])[:200]: each["msg"] for each in error.errors()[:20]
        }
        code = "invalid_job" if request.url.path.endswith(("/jobs", "/estimate")) else "invalid_request"
        cause = "; ".join(f"{place or 'The request'}: {why}" for place, why in list(problems.items())[:3])
        return ApiError(400, code, f"{cause}.", "Correct the request.", details(problems))
    if isinstance(error, HTTPException):
        return ApiError(
            error.status_code, _CODES.get(error.status_code, "invalid_request"), f"{error.detail}."
        )
    if isinstance(error, ClientDisconnect):
        return ApiError(400, "invalid_request", "The request broke off.")
    next_step = "Tell the hub's admin. Its log says more."
    if isinstance(error, PlaytroupeError | OSError):
        logging.getLogger("playtroupe.hub").error("%s", error)
        if isinstance(error, StoreError | OSError):
            return ApiError(503, "storage_failed", "The hub cannot use its disk.", next_step)
        return ApiError(409, "pack_invalid", "The hub's personas or prices cannot be read.", next_step)
    return ApiError(500, "internal_error", "The hub itself failed.", next_step)


def _answer(request: Request, error: Exception) -> Response:
    refusal, path = _refusal(request, error), request.url.path
    if not path.startswith("/api/"):
        return error_page(request, refusal)
    body = refusal.envelope()
    if path.startswith(MODEL):
        body = {"type": "error", "error": {"type": refusal.code, "message": refusal.cause}}
    headers = {"retry-after": f"{refusal.retry_after:.0f}"} if refusal.retry_after else {}
    headers |= {"www-authenticate": "Bearer"} if refusal.status == 401 else {}
    return Response(as_json(body), refusal.status, headers, media_type="application/json")


def wrap(app: FastAPI) -> None:
    app.add_middleware(_Guard)
    for kind in (
        PlaytroupeError,
        OSError,
        RequestValidationError,
        HTTPException,
        ClientDisconnect,
        Exception,
    ):
        app.add_exception_handler(kind, _answer)
