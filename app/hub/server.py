"""The hub's process."""

import asyncio
import fcntl
import logging
import os
import shutil
import socket
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from fastapi.concurrency import run_in_threadpool

from playtroupe.hub import envelope, pages, proxy
from playtroupe.hub.context import Hub, Settings
from playtroupe.hub.jobs import sweep
from playtroupe.hub.meter import Meter
from playtroupe.hub.packs import prices_of
from playtroupe.hub.routes import files, games, jobs, logins
from playtroupe.hub.uploads import incoming_folder
from playtroupe.model.errors import InputError, PlaytroupeError, StoreError, UsageError
from playtroupe.personas.keys import keeps_a_key_private

ROUTERS = (
    logins.router,
    games.router,
    jobs.router,
    files.router,
    files.signed_router,
    proxy.router,
    pages.router,
)
_LONGEST_SWEEP_SECONDS, _SECONDS_TO_WIND_DOWN = 30, 10


async def _keep_sweeping(hub: Hub) -> None:
    up_since, silence = time.time(), hub.settings.silence_seconds
    while True:
        await asyncio.sleep(min(_LONGEST_SWEEP_SECONDS, silence / 4))
        try:
            await run_in_threadpool(sweep, hub.records, silence, up_since)
        except PlaytroupeError as error:
            logging.getLogger("playtroupe.hub").error("%s", error)


def _app(hub: Hub, on_ready: Callable[[], None]) -> FastAPI:
    @asynccontextmanager
    async def running(app: FastAPI) -> AsyncIterator[None]:
        app.state.hub, app.state.upstream = hub, proxy.Upstream(hub)
        sweeper = asyncio.create_task(_keep_sweeping(hub))
        on_ready()
        yield
        sweeper.cancel()
        await app.state.upstream.close()

    app = FastAPI(lifespan=running, openapi_url=None, redirect_slashes=False)
    for router in ROUTERS:
        app.include_router(router)
    envelope.wrap(app)
    return app


def _listener(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        why = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise InputError(
            f"The hub cannot listen on {host}:{port}: {why}.", "Choose another --port or --host."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _take_over(hub: Hub) -> None:
    """Holds the data folder until the process ends, and tidies what the last one left."""
    try:
        fcntl.flock(os.open(hub.folder, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise StoreError(
            f"Another hub is serving {hub.folder}.", "Stop it, or choose another --data."
        ) from None
    prices_of(hub.folder)
    shutil.rmtree(incoming_folder(hub), ignore_errors=True)
    incoming_folder(hub).mkdir()
    Meter(hub.records).write_off_the_lost()


def serve(
    settings: Settings,
    host: str,
    port: int,
    tls: tuple[Path, Path] | None,
    announce: Callable[[str, Path], None],
) -> None:
    """Returns when it is told to stop. `announce` gets the address and the data folder once requests are taken."""
    own = f"{'https' if tls else 'http'}://{f'[{host}]' if ':' in host else host}"
    if not keeps_a_key_private(own) and not settings.public_url.startswith("https:"):
        raise UsageError(
            f"On {host}, passwords and tokens would travel unencrypted.",
            "Give --tls CERT KEY, or put it behind an HTTPS proxy and give that as --public-url.",
        )
    os.umask(0o077)
    with closing(Hub(settings)) as hub:
        _take_over(hub)
        with _listener(host, port) as listener:
            url = settings.public_url or f"{own}:{listener.getsockname()[1]}"
            config = uvicorn.Config(
                _app(hub, lambda: announce(url, hub.folder)),
                # Paths hold invitations and signed URLs.
                access_log=False,
                log_level="warning",
                server_header=False,
                ws="none",
                # Longer than a client keeps a connection, so that the hub never closes one that is about to be used.
                timeout_keep_alive=30,
                timeout_graceful_shutdown=_SECONDS_TO_WIND_DOWN,
                ssl_certfile=tls and str(tls[0]),
                ssl_keyfile=tls and str(tls[1]),
            )
            try:
                config.load()
            except OSError as error:
                raise InputError(
                    f"--tls cannot be used: {error}.", "Give a certificate and its key, in PEM."
                ) from None
            hub.records.change("INSERT OR REPLACE INTO settings VALUES ('url', ?)", url)
            uvicorn.Server(config).run([listener])
