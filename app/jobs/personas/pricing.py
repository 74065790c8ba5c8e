"""The price of a job, and the user's consent to it."""

import threading
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise
from statistics import fmean
from typing import get_args

from playtroupe.jobs.personas.lineup import SUMMARY, SUPERVISOR, Lineup, lineup_for
from playtroupe.model.actions import Action
from playtroupe.model.errors import Declined, LaunchError
from playtroupe.model.game import Game
from playtroupe.model.observation import Observation
from playtroupe.model.results.money import Estimate, EstimateLine, Usage, dollars
from playtroupe.perception.news import news
from playtroupe.personas import forecast
from playtroupe.personas.forecast import PastRun, ScreenSizes
from playtroupe.personas.keys import ANTHROPIC_URL
from playtroupe.personas.packs import Reading
from playtroupe.personas.prices import PriceList
from playtroupe.personas.prompts import play_conversation
from playtroupe.personas.provider import picture_tokens, size_of
from playtroupe.personas.senses import Senses
from playtroupe.project.options import Options, with_options
from playtroupe.project.packs import user_prices
from playtroupe.store.charges import Charges
from playtroupe.store.store import Store
from playtroupe.workers.sampling import sample

_SAMPLE_SECONDS, _SAMPLE_ACTIONS = 3, 100
_COMMENTARY_BYTES = 30


class PriceChanged(Declined):
    def __init__(self, estimate: Estimate) -> None:
        super().__init__(
            f"The price is not the one that was agreed: it is now at most {dollars(estimate.max_usd)}.",
            "Confirm it again. Nothing was spent.",
        )
        self.estimate = estimate


class Pricer:
    """The first estimate with personas plays for a moment to measure the screens. Later ones are instant."""

    def __init__(self, game: Game, should_stop: Callable[[], bool] = lambda: False) -> None:
        self.game, self._should_stop = game, should_stop
        self._measuring = threading.Lock()
        self._sizes: dict[object, dict[str, ScreenSizes]] = {}

    def _screen_sizes(self, game: Game) -> dict[str, ScreenSizes]:
        with self._measuring:
            return self._measured(game)

    def _measured(self, game: Game) -> dict[str, ScreenSizes]:
        if game.config.size not in self._sizes:
            steps: list[tuple[Action | None, Observation]] = []
            # A price can be given for a game that does not run here.
            with suppress(LaunchError):
                sample(
                    game,
                    _SAMPLE_SECONDS,
                    _SAMPLE_ACTIONS,
                    lambda *step: steps.append(step),
                    self._should_stop,
                )

            def mean(reading: Reading, passing: bool) -> float:
                senses = Senses(reading)
                return fmean(size_of(senses.news(0, seen, passing)) for _, seen in steps)

            entries = [
                f"Step 10, {action}: {news(action, before, seen)}"
                for (_, before), (action, seen) in pairwise(steps)
            ]
            logged = fmean(map(size_of, entries or [""]))
            surface = steps[0][1].surface if steps else None
            picture = picture_tokens(*surface) if surface else 0
            readings = get_args(Reading) if steps else ()
            self._sizes[game.config.size] = {
                each: ScreenSizes(
                    mean(each, True), mean(each, False), logged, picture * (each != "screen-reader")
                )
                for each in readings
            }
        return self._sizes[game.config.size]

    def estimate(self, options: Options) -> Estimate:
        if not options.uses_a_model:
            return Estimate((EstimateLine("bots"),), options.budget)
        return self.price(options, lineup_for(with_options(self.game, options), options))

    def price(self, options: Options, lineup: Lineup) -> Estimate:
        game, briefing, models = with_options(self.game, options), lineup.briefing, lineup.models
        runs, summaries = _past(game, lineup)
        size, actions, price = game.config.size, options.persona_actions, lineup.prices.of
        lines = [EstimateLine("bots")]
        for name in lineup.to_play:
            left = max(1, actions - lineup.earlier[name].actions) if name in lineup.earlier else actions
            persona, model = lineup.pack.persona(name), models[name]
            conversation = play_conversation(briefing, lineup.pack, persona)
            sizes = None if runs[model] else self._screen_sizes(game).get(persona.reads)
            lines.append(
                forecast.persona_line(
                    name, persona, conversation, model, price(model), left, size, sizes, runs[model]
                )
            )
        if writer := models.get(SUPERVISOR):
            lines.append(forecast.supervisor_line(briefing, writer, price(writer), size))
        if writer := models.get(SUMMARY):
            sizes = None if summaries else self._screen_sizes(game).get("everything")
            logged = actions * ((sizes or ScreenSizes.guessed(size)).logged + _COMMENTARY_BYTES)
            lines.append(
                forecast.summary_line(
                    briefing, writer, price(writer), len(lineup.personas), logged, summaries
                )
            )
        server = "" if lineup.server == ANTHROPIC_URL else lineup.server
        estimate = Estimate(tuple(lines), options.budget, server, _notes(lineup))
        if terms := lineup.terms:
            balance = None if terms.balance_cents is None else terms.balance_cents / 100
            estimate = replace(
                estimate, notes=(terms.note, *estimate.notes), hub_pays=True, balance_usd=balance
            )
            if options.budget is not None and estimate.max_usd < sum(line.max_usd for line in lines):
                return replace(estimate, budget_usd=estimate.max_usd)  # In whole cents.
        return estimate


def _past(game: Game, lineup: Lineup) -> tuple[dict[str, list[PastRun]], list[Usage]]:
    models = lineup.models
    if not Store.exists(game.project):
        return {model: [] for model in models.values()}, []
    with closing(Store(game.project)) as store:
        charges = Charges(store, game)
        runs = {model: [PastRun(*run) for run in charges.past_runs(model)] for model in set(models.values())}
        return runs, charges.past_summaries(models.get(SUMMARY, ""), len(lineup.personas))


def unknown_prices(models: Iterable[str], prices: PriceList) -> list[str]:
    return [
        f"The price of {model} is not known, so the dearest known one is used. "
        f"Set it with --price, or in {user_prices()}."
        for model in dict.fromkeys(models)
        if model not in prices.models
    ]


def _notes(lineup: Lineup) -> tuple[str, ...]:
    notes = unknown_prices(lineup.models.values(), lineup.prices)
    if lineup.personas and (missing := lineup.edition.brief.missing("personas")):
        notes.append(f"Personas cannot play until the brief has: {', '.join(each.name for each in missing)}.")
    return (*notes, f"List prices as of {lineup.prices.as_of}.")


@dataclass(frozen=True, slots=True)
class Consent:
    """The user has agreed to this estimate, from this pricer. No job calls a model without one."""

    pricer: Pricer
    estimate: Estimate
    key: str | None = field(default=None, repr=False)
    """One typed for this job alone. By default, the environment's or the keyring's."""

    def check(self, options: Options, lineup: Lineup) -> None:
        if not (now := self.pricer.price(options, lineup)).same_price(self.estimate):
            raise PriceChanged(now)
