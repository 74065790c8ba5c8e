"""Who plays, with which models, at which prices and to which brief. Read afresh for each estimate and job."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from playtroupe.model.errors import InputError, UsageError
from playtroupe.model.game import Game
from playtroupe.model.results.opinions import PLAYED_OUT, ClaimStatus, PersonaRun
from playtroupe.personas import keys
from playtroupe.personas.packs import Pack
from playtroupe.personas.prices import Price, PriceList
from playtroupe.personas.prompts import Briefing
from playtroupe.project.briefs import Briefs, Edition, with_secrets_named
from playtroupe.project.history import claims
from playtroupe.project.options import Options
from playtroupe.project.packs import load_pack, load_prices, persona_name
from playtroupe.project.triage import intended_behaviour
from playtroupe.store.opinions import Opinions
from playtroupe.store.store import Store

if TYPE_CHECKING:
    from playtroupe.team.terms import Terms

SUMMARY, SUPERVISOR = "summary", "supervisor"
_MOST_INTENDED, _LONGEST_INTENDED = 30, 200


class IncompleteBrief(InputError):
    def __init__(self, edition: Edition) -> None:
        self.missing = edition.brief.missing("personas")
        if edition.text:
            names = ", ".join(field.name for field in self.missing)
            super().__init__(f"Personas need more of the brief: {names}.", f"Fill those in: {edition.path}")
        else:
            super().__init__(
                f"Personas need a brief, and there is no {edition.path}.",
                "`playtroupe profile` plays briefly for free and drafts one.",
            )


@dataclass(frozen=True, slots=True)
class Lineup:
    pack: Pack
    edition: Edition
    briefing: Briefing
    personas: tuple[str, ...]
    models: dict[str, str]
    """By persona, and for `summary` and `supervisor`."""
    prices: PriceList
    server: str
    earlier: dict[str, PersonaRun]
    """The runs of the job that is being resumed: those that are over stand, and the rest go on."""
    terms: "Terms | None" = None
    """Set when a hub pays. `server` is then its address, and the user's own key has no part."""

    @property
    def to_play(self) -> tuple[str, ...]:
        return tuple(
            name
            for name in self.personas
            if name not in self.earlier or self.earlier[name].ending not in PLAYED_OUT
        )

    @property
    def needs_key(self) -> bool:
        return not self.terms and keys.needs_key(self.server, self.models.values())

    def find_key(self) -> str | None:
        return "" if self.terms else keys.key_for(self.server, self.models.values())

    def require_brief(self) -> None:
        if self.personas and self.edition.brief.missing("personas"):
            raise IncompleteBrief(self.edition)


def _intended(game: Game) -> tuple[str, ...]:
    """What the designer has already accepted, which personas should not report again."""
    rules = [": ".join(filter(None, (rule.title, rule.reason))) for rule in game.config.ignore]
    if Store.exists(game.project):
        with closing(Store(game.project)) as store:
            rules += intended_behaviour(store, game)
            rules += [
                claim.title
                for claim in Opinions(store).claims(game=game)
                if claim.status is ClaimStatus.DISMISSED
            ]
    return tuple(rule[:_LONGEST_INTENDED] for rule in rules if rule)[-_MOST_INTENDED:]


def _claimed(game: Game) -> tuple[str, ...]:
    open_ = (each for each in claims(game) if each.status not in (ClaimStatus.DROPPED, ClaimStatus.DISMISSED))
    return tuple(dict.fromkeys(each.title[:_LONGEST_INTENDED] for each in open_))[-_MOST_INTENDED:]


def _earlier_runs(game: Game, options: Options) -> dict[str, PersonaRun]:
    if not options.resumes:
        return {}
    with closing(Store(game.project)) as store:
        runs = Opinions(store).runs(options.resumes)
    return {
        run.persona: run
        for run in runs
        if run.ending in PLAYED_OUT or (run.lives and not options.restart_interrupted)
    }


def _models(options: Options, pack: Pack, personas: tuple[str, ...], server: str) -> dict[str, str]:
    # Another server has the one model that was named, and not Anthropic's others.
    everywhere = options.model if server != keys.ANTHROPIC_URL else None
    models = {name: options.model or pack.persona(name).model or pack.routing["play"] for name in personas}
    if options.supervisor:
        models[SUPERVISOR] = options.model or pack.routing[SUPERVISOR]
    if personas:
        models[SUMMARY] = options.summary_model or everywhere or pack.routing[SUMMARY]
    return models


def pack_for(game: Game | None, named: Sequence[str] = (), refresh: bool = False) -> Pack:
    """With the personas of the game's hub. Without `refresh`, those are as they were last seen."""
    if not (game and game.config.hub):
        return load_pack(game, named)
    from playtroupe.team.terms import pack_if_any

    return load_pack(game, named, pack_if_any(game, refresh))


def with_own_price(prices: PriceList, options: Options, server: str) -> PriceList:
    if not options.price:
        return prices
    if server == keys.ANTHROPIC_URL or not options.model:
        raise UsageError(
            "--price is for a model on a server of your own.", "Give --base-url and --model too."
        )
    own = Price(input=options.price[0], output=options.price[1])
    return prices.overridden_by(PriceList(models={options.model: own}))


def briefing_for(game: Game, options: Options) -> tuple[Edition, Briefing]:
    edition = Briefs(game, options.brief).peek()
    edition = replace(edition, brief=with_secrets_named(edition.brief, game.config.secrets))
    return edition, Briefing(edition.brief, game.config, _intended(game), _claimed(game))


def lineup_for(game: Game, options: Options) -> Lineup:
    terms = None
    if options.paid_by_hub(game):
        from playtroupe.team.terms import terms_for

        terms = terms_for(game)
    pack = load_pack(game, options.personas, terms.pack) if terms else pack_for(game, options.personas)
    named = (pack.personas if name == "all" else [persona_name(name)] for name in options.personas)
    personas = tuple(dict.fromkeys(name for names in named for name in names))
    for name in personas:
        pack.persona(name)
    server = keys.ANTHROPIC_URL if terms else keys.server_url(options.base_url)
    prices, models = terms.prices if terms else load_prices(), _models(options, pack, personas, server)
    prices = with_own_price(prices, options, server)
    if terms and (unpriced := set(models.values()) - prices.models.keys()):
        raise UsageError(
            f"The hub has no price for {min(unpriced)}, so it cannot cap what that would cost.",
            f"Use one of {', '.join(prices.models)}, or ask the hub's admin to add it.",
        )
    edition, briefing = briefing_for(game, options)
    lineup = Lineup(
        pack,
        edition,
        briefing,
        personas,
        models,
        prices,
        terms.url if terms else server,
        _earlier_runs(game, options),
        terms,
    )
    if not terms:
        keys.refuse_to_expose_a_key(server, models.values())
    return lineup
