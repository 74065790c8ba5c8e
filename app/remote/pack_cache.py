"""A hub's pack, cached under its ETag, which is its SHA-256."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from playtroupe.model.files import cache_folder
from playtroupe.remote.client import Client, parsed
from playtroupe.remote.errors import ApiError
from playtroupe.remote.tokens import folder_name
from playtroupe.remote.wire import Bundle
from playtroupe.store.artifacts import write_atomically

_FORMAT = "1"


class CachedPack(NamedTuple):
    bundle: Bundle
    etag: str
    stale: bool
    """The hub has not just vouched for it."""


def _file(url: str, game: str) -> Path:
    return cache_folder() / "packs" / f"{folder_name(url, game)}.pack"


def cached(url: str, game: str) -> CachedPack | None:
    """With no network. A copy that does not match its hash counts as none."""
    with suppress(OSError, ApiError):
        head, _, body = _file(url, game).read_bytes().partition(b"\n")
        if head == f"{_FORMAT} {(etag := hashlib.sha256(body).hexdigest())}".encode():
            return CachedPack(parsed(Bundle, body, url), etag, stale=True)
    return None


def fetch(client: Client) -> CachedPack:
    """While the hub is away, the cached copy serves."""
    kept = cached(client.url, client.game)
    try:
        answer = client.bundle(kept.etag if kept else None)
    except ApiError as error:
        if kept and error.is_retryable:
            return kept
        raise
    if answer is None and kept:
        return kept._replace(stale=False)
    etag, body = answer or ("", b"")
    if hashlib.sha256(body).hexdigest() != etag:
        raise ApiError(
            200, "bad_answer", f"The pack from {client.url} does not match its hash.", "Try again."
        )
    bundle, path = parsed(Bundle, body, client.url), _file(client.url, client.game)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, f"{_FORMAT} {etag}\n".encode() + body)
    return CachedPack(bundle, etag, stale=False)
