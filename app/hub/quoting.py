"""A job's price: each player's ceiling in tokens, at the hub's own prices."""

from typing import NamedTuple

from playtroupe.hub.briefs import SharedBriefs
from playtroupe.hub.context import Hub
from playtroupe.hub.packs import pack_of, prices_of
from playtroupe.model.config import Config
from playtroupe.model.errors import UsageError
from playtroupe.model.results.money import Ceiling, price_in_cents
from playtroupe.model.size import STANDARD_SIZE
from playtroupe.personas import forecast
from playtroupe.personas.keys import ANTHROPIC_URL
from playtroupe.personas.prices import Price
from playtroupe.personas.prompts import Briefing, play_conversation
from playtroupe.remote.errors import ApiError
from playtroupe.remote.wire_jobs import Plan, Player, PriceLine


class Seat(NamedTuple):
    player: Player
    price: Price | None = None
    max_usd: float = 0.0


class Priced(NamedTuple):
    seats: list[Seat]
    cents: int

    @property
    def breakdown(self) -> list[PriceLine]:
        return [
            PriceLine(run_id=s.player.run_id, model=s.player.model, max_usd=s.max_usd) for s in self.seats
        ]

    def confirm(self, cents: int) -> None:
        if cents != self.cents:
            raise ApiError(
                409,
                "price_changed",
                f"The price is {self.cents} cents, and {cents} were confirmed.",
                "Confirm it again. Nothing was spent.",
                {"estimate_cents": self.cents, "breakdown": [line.model_dump() for line in self.breakdown]},
            )


def _usual_players(hub: Hub, game: str, plan: Plan) -> list[Player]:
    """For a caller that names only modules and personas."""
    pack, free, size = pack_of(hub.folder, game), Price(input=0, output=0), STANDARD_SIZE
    briefing = Briefing(SharedBriefs(hub, game).current(), Config.model_construct())
    lines = []
    for name in plan.personas if "persona_playtest" in plan.modules else ():
        try:
            persona = pack.persona(name)
        except UsageError as error:
            raise ApiError(400, "invalid_job", error.cause, error.next_step) from None
        talk, model = play_conversation(briefing, pack, persona), persona.model or pack.routing["play"]
        lines.append(
            forecast.persona_line(name, persona, talk, model, free, plan.max_actions, size, None, ())
        )
    if "supervisor" in plan.modules:
        lines.append(forecast.supervisor_line(briefing, pack.routing["supervisor"], free, size))
    if "summary" in plan.modules:
        lines.append(
            forecast.summary_line(briefing, pack.routing["summary"], free, len(plan.personas), 0, ())
        )
    return [*[Player(module="bot_playtest")] * ("bot_playtest" in plan.modules), *map(Player.of, lines)]


def priced(hub: Hub, game: str, plan: Plan) -> Priced:
    players = plan.players or _usual_players(hub, game, plan)
    prices = prices_of(hub.folder).models if any(player.model for player in players) else {}
    seats = []
    for player in players:
        if not player.model:
            seats.append(Seat(player))
        elif price := prices.get(player.model):
            ceiling = Ceiling(player.requests, player.prompt_tokens, player.reply_tokens)
            seats.append(Seat(player, price, price.cap(ceiling)))
        else:
            raise ApiError(
                400,
                "invalid_job",
                f"The hub has no price for {player.model}, so it cannot cap what that would cost.",
                f"Use one of {', '.join(prices)}, or ask the hub's admin to add it.",
            )
    most = round(sum(seat.max_usd for seat in seats), 6)
    if most > 10**6:
        raise ApiError(400, "invalid_job", "The job could cost over a million dollars.", "Ask for less.")
    return Priced(seats, price_in_cents(most, plan.budget.usd_max))


def require_ready(hub: Hub, game: str, price: Priced) -> None:
    """For the runs that the hub pays for."""
    paid = {seat.player.module for seat in price.seats if seat.price}
    if paid and not hub.settings.key and hub.settings.upstream == ANTHROPIC_URL:
        raise ApiError(
            409,
            "no_model_key",
            "The hub was started without an Anthropic API key.",
            "Ask its admin to set ANTHROPIC_API_KEY, or use a key of your own with --no-hub.",
        )
    if "persona_playtest" in paid and (missing := SharedBriefs(hub, game).current().missing("personas")):
        raise ApiError(
            409,
            "brief_required",
            f"Personas need the team's brief, and the hub's lacks: {', '.join(f.name for f in missing)}.",
            "Share yours: playtroupe hub brief push",
        )
