"""What routes depend on: the hub, who is calling, and whether they may."""

from typing import Annotated

from fastapi import Depends, Query, Request

from playtroupe.hub.accounts import Accounts, Caller, Kind, unauthorized
from playtroupe.hub.context import Hub
from playtroupe.hub.records import Window
from playtroupe.remote.errors import ApiError
from playtroupe.remote.wire import READ, WRITE


async def _hub(request: Request) -> Hub:
    hub: Hub = request.app.state.hub
    return hub


TheHub = Annotated[Hub, Depends(_hub)]


async def _url(request: Request, hub: TheHub) -> str:
    return hub.settings.public_url or str(request.base_url).rstrip("/")


def authenticated(request: Request, hub: Hub, kind: Kind) -> Caller:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        token = request.headers.get("x-api-key", "")
    if caller := Accounts(hub.reader).holder_of(token.strip(), kind):
        return caller
    raise unauthorized()


def _caller(request: Request, hub: TheHub) -> Caller:
    return authenticated(request, hub, "cli")


Anyone = Annotated[Caller, Depends(_caller)]
"""With a good token, for whichever games."""


async def _reader(game: str, caller: Anyone) -> Caller:
    caller.require(READ, game)
    return caller


async def _writer(game: str, caller: Anyone) -> Caller:
    caller.require(WRITE, game)
    return caller


async def _window(cursor: str | None = None, limit: Annotated[int, Query(ge=1, le=500)] = 100) -> Window:
    if cursor is not None and not (cursor.isascii() and cursor.isdecimal() and len(cursor) < 18):
        raise ApiError(
            400, "invalid_cursor", "That is not a cursor of this hub's.", "Start from the first page."
        )
    return Window(None if cursor is None else int(cursor), limit)


HubUrl = Annotated[str, Depends(_url)]
Reader = Annotated[Caller, Depends(_reader)]
Writer = Annotated[Caller, Depends(_writer)]
Paged = Annotated[Window, Depends(_window)]
READERS_ONLY = [Depends(_reader)]
"""On each router under a game, so that no route there can be left open."""
