"""All that has to hold before a job may call a model: a key, a brief, and consent to today's price."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, NamedTuple

from playtroupe.jobs.casting import Casting, casting_for
from playtroupe.jobs.options import Options
from playtroupe.jobs.pricing import Consent
from playtroupe.model.errors import PlaytroupeError, UsageError
from playtroupe.model.game import Game
from playtroupe.model.money import Estimate
from playtroupe.personas import keys
from playtroupe.personas.provider import Provider

if TYPE_CHECKING:
    from playtroupe.jobs.team.shared_job import SharedJob


class Engagement(NamedTuple):
    casting: Casting
    estimate: Estimate
    providers: Mapping[str, Provider]
    """By player: a hub gives each a token of its own."""


@contextmanager
def engage(
    game: Game,
    options: Options,
    consent: Consent | None,
    should_stop: Callable[[], bool],
    shared: "SharedJob | None" = None,
) -> Iterator[Engagement | None]:
    if not options.uses_a_model:
        if shared:
            shared.join(())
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
    if casting.terms:
        assert shared is not None
        try:
            providers = shared.pay(consent.estimate, casting.personas)
        except PlaytroupeError as error:
            if getattr(error, "code", "") == "price_changed":
                consent.check(options, casting_for(game, options))
            raise
        yield Engagement(casting, consent.estimate, providers)
        return
    if shared:
        shared.join(casting.personas)
    from playtroupe.personas.anthropic_provider import AnthropicProvider

    with closing(AnthropicProvider(key, casting.server)) as provider:
        if (
            options.from_frontier or not casting.to_play
        ):  # Else a persona's first request comes before any play.
            provider.check_key(should_stop)
        yield Engagement(casting, consent.estimate, dict.fromkeys(casting.models, provider))
