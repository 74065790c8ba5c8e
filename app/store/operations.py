"""The operation log: ids, stages, error codes and durations. Nothing of the game, the brief or a model goes in."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path

LOG_NAME = "operations.log"
_LARGEST_BYTES = 1 << 20


def log_operation(
    folder: Path, job: str, stage: str, seconds: float, *, player: str = "", code: str = ""
) -> None:
    """A line is one write, so several processes can share the file. It never fails a job."""
    fields = {
        "at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "job": job,
        "player": player,
        "stage": stage,
    }
    line = json.dumps(
        {k: v for k, v in fields.items() if v}
        | {"ms": round(seconds * 1000)}
        | ({"code": code} if code else {})
    )
    path = folder / LOG_NAME
    with suppress(OSError):
        file = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW, 0o644)
        try:
            os.write(file, f"{line}\n".encode())
            if os.fstat(file).st_size > _LARGEST_BYTES:
                path.replace(path.with_suffix(".log.1"))
        finally:
            os.close(file)
