"""Where a hub's token is kept. It is looked up by the hub's address, so it goes nowhere but where it came from."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from platformdirs import user_config_path

from playtroupe.model.errors import CredentialsError, UsageError
from playtroupe.model.link import hub_url
from playtroupe.model.secrets import HUB_TOKEN_VARIABLE
from playtroupe.personas.keys import checked_key, has_keyring, keeps_a_key_private
from playtroupe.remote.errors import ApiError

URL_VARIABLE = "PLAYTROUPE_HUB_URL"
_SERVICE, _FILE_FORMAT = "playtroupe-hub", 1


@dataclass(frozen=True, slots=True)
class Credential:
    token: str = field(repr=False)
    source: Literal["env", "keyring", "file"]


def checked_url(text: str) -> str:
    try:
        url = hub_url(text)
    except ValueError as error:
        raise UsageError(f"{text!r} cannot be used: {error}.", "Correct the address.") from None
    if not keeps_a_key_private(url):
        raise UsageError(
            f"Your token would travel to {url} unencrypted.", "Use https, or a tunnel to localhost."
        )
    return url


def folder_name(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:32]


def token_file(url: str) -> Path:
    return user_config_path("playtroupe") / "hubs" / f"{folder_name(url)}.json"


def stored(url: str) -> Credential | None:
    import keyring

    with suppress(Exception):  # Back ends raise errors of their own, and a headless machine has none.
        if token := keyring.get_password(_SERVICE, url):
            return Credential(token, "keyring")
    with suppress(OSError, ValueError, KeyError, TypeError):
        kept = json.loads(token_file(url).read_bytes())
        if (kept["format"], kept["url"]) == (_FILE_FORMAT, url):
            return Credential(str(kept["token"]), "file")
    return None


def from_environment(url: str) -> Credential | None:
    """Only with the address beside it: a project's config may have come from anyone."""
    with suppress(ValueError):
        token = os.environ.get(HUB_TOKEN_VARIABLE, "").strip()
        if token and hub_url(os.environ.get(URL_VARIABLE, "")) == url:
            return Credential(checked_key(token), "env")
    return None


def require(url: str) -> Credential:
    if found := from_environment(url) or stored(url):
        return found
    if os.environ.get(HUB_TOKEN_VARIABLE):
        raise CredentialsError(
            f"{HUB_TOKEN_VARIABLE} is sent only to the hub that {URL_VARIABLE} names, and that is not {url}.",
            f"If the token is that hub's, set {URL_VARIABLE} to its address.",
        )
    raise CredentialsError(
        f"You are not logged in to {url}.", f"If that is your team's hub: playtroupe hub login {url}"
    )


def keep(url: str, token: str) -> Credential:
    """In the keyring, or where there is none, in a file that only the user can read."""
    import keyring

    forget(url)
    with suppress(Exception):
        if has_keyring():
            keyring.set_password(_SERVICE, url, token)
            return Credential(token, "keyring")
    path = token_file(url)
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
            json.dump({"format": _FILE_FORMAT, "url": url, "token": token}, file)
    except OSError as error:
        raise CredentialsError(
            f"There is no keyring, and {path} cannot be written: {error.strerror}.",
            f"Mend that, or ask the hub's admin for a token to put in {HUB_TOKEN_VARIABLE}.",
        ) from None
    return Credential(token, "file")


def forget(url: str) -> None:
    import keyring

    with suppress(Exception):
        keyring.delete_password(_SERVICE, url)
    with suppress(OSError):
        token_file(url).unlink()


def refused(url: str, credential: Credential, error: ApiError) -> ApiError:
    """After a 401. A variable may be shared with other jobs, so it is only reported."""
    if credential.source == "env":
        words = (f"{url} refused the token in {HUB_TOKEN_VARIABLE}.", "Ask the hub's admin for a new one.")
    else:
        if stored(url) == credential:  # Else the user has logged in again since.
            forget(url)
        words = (f"{url} refused your token, so it was deleted here.", f"Run: playtroupe hub login {url}")
    return ApiError(error.status, error.code, *words)
