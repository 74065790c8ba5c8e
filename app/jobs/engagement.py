"""All that has to hold before a job may call a model: a key, a brief, and consent to today's price."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from playtroupe.jobs.casting import Casting, casting_for
from playtroupe.jobs.options import Options
from playtroupe.jobs.pricing import Consent
from playtroupe.model.errors import UsageError
from playtroupe.model.game import Game
from playtroupe.model.money import Estimate
from playtroupe.personas import keys
from playtroupe.personas.provider import Provider


class Engagement(NamedTuple):
    casting: Casting
    estimate: Estimate
    provider: Provider


@contextmanager
def engage(
    game: Game, options: Options, consent: Consent | None, should_stop: Callable[[], bool]
) -> Iterator[Engagement | None]:
    if not options.uses_a_model:
        yield None
        return
    casting = casting_for(game, options)
    key = keys.checked_key(consent.key) if consent and consent.key else casting.find_key()
    if key is None:
        raise keys.no_key()
    casting.require_brief()
    if consent is None:
        raise UsageError(
            "Nothing is spent until the price has been confirmed.", "Confirm the estimate first."
        )
    consent.check(options, casting)
    from playtroupe.personas.anthropic_provider import AnthropicProvider

    with closing(AnthropicProvider(key, casting.server)) as provider:
        if (
            options.from_frontier or not casting.to_play
        ):  # Else a persona's first request comes before any play.
            provider.check_key(should_stop)
        yield Engagement(casting, consent.estimate, provider)
