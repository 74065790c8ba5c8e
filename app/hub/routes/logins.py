"""The routes that belong to no one game: logins and packs."""

from typing import Annotated, Literal

from fastapi import APIRouter, Header, Query, Response

from playtroupe.hub import packs
from playtroupe.hub.access import Anyone, HubUrl, TheHub
from playtroupe.hub.accounts import Accounts
from playtroupe.hub.ledger import Ledger
from playtroupe.hub.logins import Logins
from playtroupe.model.version import __version__
from playtroupe.remote import wire

router = APIRouter()
Part = Literal["manifest", "personas", "skills", "schemas", "routing", "prices", "bundle"]


@router.get(f"{wire.CLI}/version")
def version(hub: TheHub) -> wire.Versions:
    least = hub.settings.min_version
    return wire.Versions(min_supported=least, latest=__version__, schema_version=wire.SCHEMA_VERSION)


@router.post(f"{wire.CLI}/device-code")
def device_code(request: wire.DeviceRequest, hub: TheHub, url: HubUrl) -> wire.DeviceCode:
    return Logins(hub.records).begin(request, url)


@router.post(f"{wire.CLI}/token")
def poll(request: wire.Poll, hub: TheHub) -> wire.Grant:
    return Logins(hub.records).poll(request.device_code)


@router.delete(f"{wire.CLI}/token", status_code=204)
def revoke(caller: Anyone, hub: TheHub) -> None:
    Accounts(hub.records).revoke(caller.token)


@router.get(f"{wire.CLI}/whoami")
def whoami(caller: Anyone, hub: TheHub) -> wire.Identity:
    games = [
        wire.GameAccess(
            id=game,
            name=Accounts(hub.records).require_game(game)["name"],
            role=role,
            available_cents=Ledger(hub.records, game).balance_for(caller),
        )
        for game, role in caller.roles.items()
    ]
    known = [game.available_cents for game in games if game.available_cents is not None]
    total = sum(known) if known else None
    return wire.Identity(user=caller.user, games=games, scopes=caller.scopes, available_cents=total)


@router.get(f"{wire.PACKS}/{{part}}")
def pack(
    part: Part,
    caller: Anyone,
    hub: TheHub,
    game: Annotated[str | None, Query(alias="gameId")] = None,
    if_none_match: Annotated[str, Header()] = "",
) -> Response:
    if game is not None:
        caller.require(wire.READ, game)
    digest, body = packs.part_of(hub.folder, game, part)
    headers = {"etag": f'"{digest}"', "cache-control": "private, no-cache"}
    if headers["etag"] in if_none_match:
        return Response(status_code=304, headers=headers)
    return Response(body, headers=headers, media_type="application/json")
