"""Requests to one hub. A request is sent again only if doing it twice is the same as doing it once."""

import random
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

from playtroupe.model.errors import InputError, Interrupted
from playtroupe.model.secrets import redacted
from playtroupe.model.text import harmless
from playtroupe.model.version import __version__
from playtroupe.remote.errors import NETWORK_ERROR, ApiError
from playtroupe.remote.tokens import checked_url
from playtroupe.remote.wire import Wire

_CHARGE_RETRIES, _LONGEST_WAIT_SECONDS, _CONNECT_SECONDS = 5, 30.0, 5.0


@dataclass(frozen=True, slots=True)
class Patience:
    retries: int = 4
    timeout: float = 30
    first_wait: float = 0.2
    should_stop: Callable[[], bool] = lambda: False


USUAL = Patience()
HASTY = Patience(retries=0, timeout=4)
"""For when someone is waiting who can do without the answer."""


def _refusal(response: httpx.Response, url: str, token: str) -> ApiError:
    wait, status = None, response.status_code
    with suppress(ValueError):
        wait = seconds if (seconds := float(response.headers.get("retry-after", ""))) >= 0 else None
    with suppress(ValueError, AttributeError, KeyError, TypeError):
        body = response.json()
        words = (body.pop("error"), body.pop("message"), body.pop("next_step", ""))
        code, cause, next_step = (harmless(redacted(str(each), token))[:2000] for each in words)
        return ApiError(status, code, cause, next_step, body, wait)
    cause = f"{url} answered with status {status}, and not as a hub does."
    return ApiError(status, "bad_answer", cause, "Check its address, and that it is running.", None, wait)


class Transport:
    def __init__(
        self,
        url: str,
        token: str = "",
        patience: Patience = USUAL,
        on_unauthorized: Callable[[ApiError], ApiError] = lambda error: error,
    ) -> None:
        self.url, self.patience = checked_url(url), patience
        self._token, self._on_unauthorized = token, on_unauthorized
        # A redirect would carry the token elsewhere, and so would a web proxy for plain HTTP.
        encrypted = self.url.startswith("https:")
        try:
            self._http = httpx.Client(
                headers={"user-agent": f"playtroupe/{__version__}"},
                follow_redirects=False,
                trust_env=encrypted,
                verify=encrypted,  # Loading the certificates takes longer than a request.
            )
        except (OSError, ValueError, ImportError, httpx.InvalidURL) as error:
            raise InputError(
                f"No connection to {self.url} can be set up: {error}.", "Check SSL_CERT_FILE and HTTPS_PROXY."
            ) from None

    def close(self) -> None:
        self._http.close()

    def _send(self, method: str, path: str, content: bytes | Path | None, **parts: Any) -> httpx.Response:
        timeout = httpx.Timeout(self.patience.timeout, connect=min(self.patience.timeout, _CONNECT_SECONDS))
        try:
            if isinstance(content, Path):
                with content.open("rb") as file:
                    response = self._http.request(
                        method, self.url + path, content=file, timeout=timeout, **parts
                    )
            else:
                response = self._http.request(
                    method, self.url + path, content=content, timeout=timeout, **parts
                )
        except httpx.RequestError as error:
            why = harmless(redacted(str(error), self._token)).rstrip(".") or type(error).__name__
            raise ApiError(
                0,
                NETWORK_ERROR,
                f"The hub at {self.url} cannot be reached: {why}.",
                "If its certificate is your team's own, name that in SSL_CERT_FILE."
                if "CERTIFICATE" in why
                else "Try again when it is back.",
            ) from None
        if response.is_success or response.status_code == 304:
            return response
        refusal = _refusal(response, self.url, self._token)
        # A gateway in front of the hub may answer 401 too, which says nothing of the token.
        raise self._on_unauthorized(refusal) if refusal.code == "unauthorized" else refusal

    def request(
        self,
        method: str,
        path: str,
        body: Wire | Path | None = None,
        *,
        query: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
        idempotent: bool = False,
        signed: bool = False,
    ) -> httpx.Response:
        """A `signed` path is its own proof, and goes without the token."""
        sent = dict(headers or {}) | ({"content-type": "application/json"} if isinstance(body, Wire) else {})
        sent |= {"authorization": f"Bearer {self._token}"} if self._token and not signed else {}
        content = body.model_dump_json(by_alias=True).encode() if isinstance(body, Wire) else body
        left = {"charge": _CHARGE_RETRIES, "other": self.patience.retries}
        while True:
            try:
                return self._send(method, path, content, headers=sent, params=query or None)
            except ApiError as error:
                kind = "charge" if error.code == "charge_in_progress" else "other"
                if not ((idempotent or method == "GET") and error.is_retryable and left[kind]):
                    raise
                backoff = self.patience.first_wait * 2 ** (self.patience.retries - left["other"])
                left[kind] -= 1
                self.wait(
                    backoff * random.uniform(1, 1.5) if error.retry_after is None else error.retry_after
                )

    def wait(self, seconds: float) -> None:
        until = time.monotonic() + min(seconds, _LONGEST_WAIT_SECONDS)
        while (left := until - time.monotonic()) > 0:
            if self.patience.should_stop():
                raise Interrupted
            time.sleep(min(left, 0.05))
