"""Copies a shared job's files into a folder."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from playtroupe.model.errors import InputError
from playtroupe.model.game import Game
from playtroupe.remote.allowlist import rule_for
from playtroupe.remote.client import Client
from playtroupe.remote.wire_jobs import Job
from playtroupe.reports.export import add_file, add_replay
from playtroupe.team.findings import steps_only


def find_job(client: Client, name: str | None) -> Job:
    """By its id, or the start or end of it. By default, the latest that has a report."""
    jobs = client.jobs()
    if name:
        found = [job for job in jobs if job.job_id.startswith(name) or job.job_id.endswith(name)]
    else:
        found = [job for job in jobs if job.has_report][:1]
    if len(found) != 1:
        cause = (
            f"{name!r} names {len(found) or 'no'} jobs on the hub." if name else "The hub has no report yet."
        )
        raise InputError(cause, "`playtroupe hub jobs` lists the ids.")
    return found[0]


def download(game: Game, client: Client, job: str, folder: Path) -> Iterator[Path]:
    """Replays are written for the local config's game, whichever they named."""
    for artifact in client.artifacts(job):
        if not rule_for(artifact.path, artifact.run_id):
            continue
        data, path = client.artifact(job, artifact), folder / (artifact.run_id or "") / artifact.path
        if hashlib.sha256(data).hexdigest() != artifact.sha256:
            raise InputError(
                f"{artifact.path} from the hub does not match its hash.", "Tell the hub's admin."
            )
        if artifact.path.startswith("replays/"):
            yield add_replay(path.parent, path.name, steps_only(data, artifact.path), game)
        else:
            yield add_file(path.parent, path.name, data)
