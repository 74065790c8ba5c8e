"""What a hub brings to a price: its personas, its price list and its allowance."""

from contextlib import suppress
from typing import NamedTuple

from playtroupe.model.errors import PlaytroupeError
from playtroupe.model.game import Game
from playtroupe.model.results.money import in_dollars
from playtroupe.personas.packs import Pack
from playtroupe.personas.prices import PriceList
from playtroupe.remote import pack_cache, tokens
from playtroupe.remote.client import Client
from playtroupe.remote.errors import ApiError
from playtroupe.remote.transport import HASTY, Transport
from playtroupe.remote.wire import Bundle
from playtroupe.team.linking import client_for, link_of


class Terms(NamedTuple):
    url: str
    pack: Pack
    prices: PriceList
    balance_cents: int | None
    note: str


def _pack(bundle: Bundle) -> Pack:
    return Pack(bundle.pack_version, bundle.personas, bundle.skills, bundle.routing)


def terms_for(game: Game) -> Terms:
    with client_for(game, HASTY) as client:
        fetched, balance = pack_cache.fetch(client), None
        if not fetched.stale:
            with suppress(ApiError):
                balance = client.summary().balance_cents
    note = f"The allowance of {client.game} pays"
    if fetched.stale:
        note += ". The hub cannot be reached, so these are its prices as last seen."
    else:
        note += "." if balance is None else f", and has {in_dollars(balance)}."
    return Terms(client.url, _pack(fetched.bundle), fetched.bundle.prices, balance, note)


def pack_if_any(game: Game, refresh: bool) -> Pack | None:
    """It never fails, and leaves a refused token to a command that can say so."""
    link = link_of(game)
    if refresh:
        with (
            suppress(PlaytroupeError),
            Client(Transport(link.url, tokens.require(link.url).token, HASTY), link.game) as client,
        ):
            return _pack(pack_cache.fetch(client).bundle)
    return _pack(kept.bundle) if (kept := pack_cache.cached(link.url, link.game)) else None


def allowance_line(game: Game) -> str:
    """It also brings the cached pack up to date."""
    with client_for(game, HASTY) as client:
        summary = client.summary()
        pack_cache.fetch(client)
    if summary.balance_cents is None:
        return f"The allowance of {summary.name} pays for personas."
    return f"{in_dollars(summary.balance_cents)} is left in the allowance of {summary.name}."
