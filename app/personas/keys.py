"""Where the API key comes from, and where it may go."""

import ipaddress
import os
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import urlsplit

from playtroupe.model.errors import CredentialsError, UsageError
from playtroupe.model.secrets import KEY_VARIABLE

ANTHROPIC_URL = "https://api.anthropic.com"
WORKSPACE_VARIABLE = "ANTHROPIC_WORKSPACE_ID"
_SERVICE, _ACCOUNT = "playtroupe", "anthropic"
WHAT_PERSONAS_ADD = (
    "Personas add what bots cannot see: where a player gets lost, what annoys them, and logic that is wrong "
    "without crashing."
)


class NoKey(CredentialsError):
    """One is needed, and none was found."""


def no_key() -> NoKey:
    return NoKey(
        "Personas need an Anthropic API key, and there is none.",
        f"Run `playtroupe login`, or set {KEY_VARIABLE}. Or leave out --personas: the bots are free and need "
        f"no key. {WHAT_PERSONAS_ADD}",
    )


def checked_key(text: str) -> str:
    key = text.strip()
    if not key or not all("!" <= character <= "~" for character in key):
        raise CredentialsError("That is not a key: a key is one word, in ASCII.", "Copy it again, whole.")
    return key


def key_from_environment() -> str | None:
    text = os.environ.get(KEY_VARIABLE, "")
    return checked_key(text) if text.strip() else None


def workspace_headers() -> dict[str, str]:
    """A key that spans several workspaces has to name one."""
    if not (workspace := os.environ.get(WORKSPACE_VARIABLE, "").strip()):
        return {}
    if not (workspace.isascii() and workspace.replace("_", "").replace("-", "").isalnum()):
        raise CredentialsError(f"{WORKSPACE_VARIABLE} is not a workspace's id.", "Copy it again, whole.")
    return {"anthropic-workspace-id": workspace}


def stored_key() -> str | None:
    import keyring

    with suppress(Exception):  # Back ends raise errors of their own, and a headless machine has none.
        return keyring.get_password(_SERVICE, _ACCOUNT)
    return None


def find_key() -> str | None:
    return key_from_environment() or stored_key()


def has_keyring() -> bool:
    import keyring
    from keyring.backends import fail, null

    return not isinstance(keyring.get_keyring(), fail.Keyring | null.Keyring)


def no_keyring(why: str = "This machine has no keyring") -> CredentialsError:
    return CredentialsError(
        f"{why}, so no key was stored.",
        f"Set {KEY_VARIABLE}, or type the key when a run asks for it, which stores nothing.",
    )


def store_key(text: str) -> None:
    import keyring

    key = checked_key(text)
    if not has_keyring():
        raise no_keyring()
    try:
        keyring.set_password(_SERVICE, _ACCOUNT, key)
    except Exception as error:
        raise no_keyring(f"The keyring failed ({type(error).__name__})") from None


def forget_key() -> bool:
    """Returns whether there was one."""
    import keyring

    if stored_key() is None:
        return False
    try:
        keyring.delete_password(_SERVICE, _ACCOUNT)
    except Exception as error:
        raise CredentialsError(
            f"The keyring kept the key ({type(error).__name__}).", "Unlock it and try again."
        ) from None
    return True


def server_url(given: str | None) -> str:
    """Never from a project's files, which may have come from anyone."""
    url = (
        (given or os.environ.get("ANTHROPIC_BASE_URL") or ANTHROPIC_URL)
        .strip()
        .rstrip("/")
        .removesuffix("/v1")
    )
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.username or parts.password or parts.query:
            raise UsageError(
                "The base URL holds a password or a query.", f"Leave that out, and use {KEY_VARIABLE}."
            )
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url
    raise UsageError(f"{url!r} is not a base URL.", "Write it like http://127.0.0.1:8080.")


def keeps_a_key_private(url: str) -> bool:
    parts = urlsplit(url)
    with suppress(ValueError):
        return (
            parts.scheme == "https"
            or parts.hostname == "localhost"
            or ipaddress.ip_address(parts.hostname or "").is_loopback
        )
    return False


def needs_key(server: str, models: Iterable[str]) -> bool:
    return server == ANTHROPIC_URL or any("claude" in model for model in models)


def key_for(server: str, models: Iterable[str]) -> str | None:
    """The key to send: none if one is needed and missing, and empty if the server can do without."""
    if needs_key(server, models):
        return find_key()
    return (key_from_environment() or "") if keeps_a_key_private(server) else ""


def refuse_to_expose_a_key(server: str, models: Iterable[str]) -> None:
    if needs_key(server, models) and not keeps_a_key_private(server):
        raise UsageError(
            f"Your key would travel to {server} unencrypted.", "Use https, or a tunnel to localhost."
        )
