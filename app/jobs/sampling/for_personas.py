"""Figures for the personas' summary, so that the brief's question gets a measured answer too."""

from dataclasses import replace

from playtroupe.jobs.context import JobContext
from playtroupe.jobs.sampling.sampler import Sampler
from playtroupe.model.errors import PlaytroupeError
from playtroupe.model.game import Setup
from playtroupe.model.results.balance import Balance
from playtroupe.project.history import latest_balance
from playtroupe.project.options import Sampling
from playtroupe.workers.pool import Worker

_MOST_SECONDS, _LEAST_SECONDS, _SHARE_OF_PLAY, _FEWEST_PLAYS = 15, 1, 0.25, 10


def figures_for(
    context: JobContext, workers: list[Worker], setup: Setup, play_seconds: float
) -> Balance | None:
    """The latest simulation's, if that was of this build. Otherwise a short one is made."""
    if (known := latest_balance(context.pool.game)) and known.build == context.pool.machine.build:
        return known
    if (seconds := min(_MOST_SECONDS, _SHARE_OF_PLAY * play_seconds)) < _LEAST_SECONDS:
        return None
    seats = [(each,) for each in workers if not each.lost]
    sampler = Sampler(replace(context, listener=lambda _: None), seats, setup, Sampling())
    try:
        sampler.run(seconds)
    except PlaytroupeError as error:
        context.log.note(f"No figures were measured for the summary. {error.cause}")
        return None
    figures = sampler.balance()
    return figures if figures.overall.plays >= _FEWEST_PLAYS else None
