"""What several layers need of the disk."""

import hashlib
import os
from pathlib import Path

from platformdirs import user_cache_path


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def cache_folder() -> Path:
    return Path(os.environ.get("PLAYTROUPE_CACHE") or user_cache_path("playtroupe"))
