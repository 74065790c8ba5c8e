"""Gathers the jobs that one comment tells of. Bugs and balance come from separate jobs."""

from playtroupe.model.game import Game
from playtroupe.model.results.findings import Result
from playtroupe.model.results.runs import PastJob
from playtroupe.project import history
from playtroupe.proving.reporting import report_of
from playtroupe.reports.comment import comment


def _build(result: Result) -> str:
    return result.provenance.get("game_hash") or (result.balance.build if result.balance else "")


def comment_on(game: Game, job: PastJob, run: str | None = None) -> str:
    """The latest job of the other kind is added if it played the same build."""
    results = [history.reopen(game, job)]
    others = (each for each in history.past_jobs(game) if each.is_a_simulation != job.is_a_simulation)
    if run is None and (other := next(others, None)):
        result = history.reopen(game, other)
        if _build(result) and _build(result) == _build(results[0]):
            results.insert(0 if job.is_a_simulation else 1, result)
    return comment(*(report_of(game, each, run, film=False) for each in results))
