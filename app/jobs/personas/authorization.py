"""All that has to hold before a job may call a model: a key, a brief, and consent to today's price."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, NamedTuple

from playtroupe.jobs.personas.lineup import Lineup, lineup_for
from playtroupe.jobs.personas.pricing import Consent, Pricer
from playtroupe.model.errors import PlaytroupeError, UsageError
from playtroupe.model.game import Game
from playtroupe.model.results.money import Estimate
from playtroupe.personas import keys
from playtroupe.personas.provider import Provider
from playtroupe.project.options import Options

if TYPE_CHECKING:
    from playtroupe.team.shared_job import SharedJob


class Authorization(NamedTuple):
    lineup: Lineup
    estimate: Estimate
    providers: Mapping[str, Provider]
    """By player: a hub gives each a token of its own."""


def _ready(game: Game, options: Options, typed_key: str | None) -> tuple[Lineup, str]:
    lineup = lineup_for(game, options)
    key = keys.checked_key(typed_key) if typed_key else lineup.find_key()
    if key is None:
        raise keys.no_key()
    lineup.require_brief()
    return lineup, key


def offer(pricer: Pricer, options: Options, typed_key: str | None) -> Consent:
    """What a front end shows the user and, if they agree, gives to the job. Raises NoKey or IncompleteBrief."""
    _ready(pricer.game, options, typed_key)
    return Consent(pricer, pricer.estimate(options), typed_key)


@contextmanager
def authorize(
    game: Game,
    options: Options,
    consent: Consent | None,
    should_stop: Callable[[], bool],
    shared: "SharedJob | None" = None,
) -> Iterator[Authorization | None]:
    if not options.uses_a_model:
        if shared:
            shared.join(())
        yield None
        return
    lineup, key = _ready(game, options, consent.key if consent else None)
    if consent is None:
        raise UsageError(
            "Nothing is spent until the price has been confirmed.", "Confirm the estimate first."
        )
    consent.check(options, lineup)
    if lineup.terms:
        assert shared is not None
        try:
            providers = shared.pay(consent.estimate, lineup.personas)
        except PlaytroupeError as error:
            if getattr(error, "code", "") == "price_changed":
                consent.check(options, lineup_for(game, options))
            raise
        yield Authorization(lineup, consent.estimate, providers)
        return
    if shared:
        shared.join(lineup.personas)
    from playtroupe.personas.anthropic_provider import AnthropicProvider

    with closing(AnthropicProvider(key, lineup.server)) as provider:
        if (
            options.from_frontier or not lineup.to_play
        ):  # Else a persona's first request comes before any play.
            provider.check_key(should_stop)
        yield Authorization(lineup, consent.estimate, dict.fromkeys(lineup.models, provider))
