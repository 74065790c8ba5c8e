"""Runs a job for a front end that can be asked questions: first the key, then the price."""

from collections.abc import Callable
from dataclasses import replace

from playtroupe.jobs.job import Job
from playtroupe.jobs.personas.authorization import offer
from playtroupe.jobs.personas.pricing import PriceChanged, Pricer
from playtroupe.model.errors import Declined, UsageError
from playtroupe.model.game import Game
from playtroupe.model.results.events import Listener
from playtroupe.model.results.findings import Result
from playtroupe.model.results.money import Estimate
from playtroupe.personas.keys import NoKey
from playtroupe.project.options import Options


def start_job(
    game: Game,
    options: Options,
    *,
    confirm: Callable[[Estimate], bool] | None,
    ask_for_key: Callable[[], str | None],
    on_event: Listener,
    should_stop: Callable[[], bool],
) -> Result:
    if not options.uses_a_model:
        return Job(game, options, on_event, should_stop).run()
    pricer = Pricer(game, should_stop)
    try:
        consent = offer(pricer, options, None)
    except NoKey:
        if not (key := ask_for_key()):
            raise
        consent = offer(pricer, options, key)
    if confirm is None:
        raise UsageError(
            "A model is called only at a confirmed price.", "Pass confirm=lambda price: price.max_usd <= 1."
        )
    while confirm(consent.estimate):
        try:
            return Job(game, options, on_event, should_stop, consent=consent).run()
        except PriceChanged as change:
            consent = replace(consent, estimate=change.estimate)
    raise Declined(
        "The price was not agreed to, so nothing was spent.", "Without --personas, the bots play for free."
    )
