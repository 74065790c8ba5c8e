"""The team's work at a glance, for a front end that stays open."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import NamedTuple

from playtroupe.model.game import Game
from playtroupe.remote.transport import HASTY
from playtroupe.remote.wire import SharedFinding
from playtroupe.remote.wire_jobs import Job
from playtroupe.team.findings import sync, sync_marks
from playtroupe.team.linking import client_for


class TeamJob(NamedTuple):
    job: Job
    page: str


class News(NamedTuple):
    findings: list[SharedFinding]
    problems: list[str]
    jobs: list[TeamJob] | None = None


def everything(game: Game, should_stop: Callable[[], bool]) -> News:
    with client_for(game, replace(HASTY, should_stop=should_stop)) as hub:
        jobs, synced = hub.jobs(), sync(game, hub)
    return News(synced.findings, synced.problems, [TeamJob(job, hub.report_page(job.job_id)) for job in jobs])


def marks_of(game: Game, findings: Collection[str]) -> News:
    with client_for(game, HASTY) as hub:
        synced = sync_marks(game, hub, findings)
    return News(synced.findings, synced.problems)
