"""Runs a job for a front end that can be asked questions: first the key, then the price."""

from collections.abc import Callable

from playtroupe.jobs.casting import casting_for
from playtroupe.jobs.job import Job
from playtroupe.jobs.options import Options
from playtroupe.jobs.pricing import Consent, PriceChanged, Pricer
from playtroupe.model.errors import Declined, UsageError
from playtroupe.model.events import Listener
from playtroupe.model.findings import Result
from playtroupe.model.game import Game
from playtroupe.model.money import Estimate
from playtroupe.personas.keys import no_key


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
    casting = casting_for(game, options)
    if (key := casting.find_key()) is None and not (key := ask_for_key()):
        raise no_key()
    casting.require_brief()
    if confirm is None:
        raise UsageError(
            "A model is called only at a confirmed price.", "Pass confirm=lambda price: price.max_usd <= 1."
        )
    pricer = Pricer(game, should_stop)
    price = pricer.estimate(options)
    while confirm(price):
        try:
            return Job(game, options, on_event, should_stop, consent=Consent(pricer, price, key)).run()
        except PriceChanged as change:
            price = change.estimate
    raise Declined(
        "The price was not agreed to, so nothing was spent.", "Without --personas, the bots play for free."
    )
