"""Where a runner can get this Playtroupe from. It is in no package index, so its name alone would not do."""

import json
import re
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from urllib.parse import unquote, urlsplit

from playtroupe.model.errors import InputError
from playtroupe.model.secrets import redacted
from playtroupe.project.changes import git

_GITHUB_BY_SSH = re.compile(r"^(?:ssh://)?git@github\.com[:/]")
_LOCAL_HOST = re.compile(r"[^.]*|[\d.]+|.*\.(?:local|localhost|lan|internal)")
_PLAIN = re.compile(r"[\w.~:/@#=%+-]+", re.ASCII)


def _public(url: str) -> str:
    """Without a name and password. Empty if a runner could not reach it, or if its query may hold a key."""
    parts = urlsplit(_GITHUB_BY_SSH.sub("https://github.com/", url))
    if parts.scheme not in ("http", "https") or parts.query or _LOCAL_HOST.fullmatch(parts.hostname or ""):
        return ""
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], fragment="").geturl()


def _of_a_clone(folder: Path) -> str:
    """At the last of its commits that has been pushed."""
    if not (folder / ".git").exists():
        return ""
    url = _public(git(folder, "config", "--get", "remote.origin.url").stdout.decode().strip())
    commit = git(folder, "merge-base", "HEAD", "@{upstream}").stdout.decode().strip()
    return f"git+{url}@{commit}" if url and commit else ""


def _recorded_source() -> str:
    record = json.loads(distribution("playtroupe").read_text("direct_url.json") or "{}")
    if record["url"].startswith("file:"):
        return _of_a_clone(Path(unquote(urlsplit(record["url"]).path)))
    if not (source := _public(record["url"])):
        return ""
    if vcs := record.get("vcs_info"):
        source = f"{vcs['vcs']}+{source}@{vcs['commit_id']}"
    if folder := record.get("subdirectory"):
        source += f"#subdirectory={folder}"
    return source


def install_source() -> str:
    """What to give to pip. Empty if only the user can say."""
    with suppress(PackageNotFoundError, InputError, ValueError, LookupError, TypeError):
        source = _recorded_source()
        if _PLAIN.fullmatch(source) and redacted(source) == source:
            return source
    return ""
