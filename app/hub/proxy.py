"""The model proxy: a run's token goes in, the team's key goes out, and the reply is metered as it passes."""

import asyncio
import json
import time
from collections.abc import AsyncIterator

import httpx
from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from playtroupe.hub.access import TheHub, authenticated
from playtroupe.hub.context import Hub
from playtroupe.hub.meter import Meter, Reservation
from playtroupe.model.results.money import Usage
from playtroupe.model.secrets import redacted
from playtroupe.personas.keys import workspace_headers
from playtroupe.personas.metering import StreamMeter, maybe_billed, most_tokens
from playtroupe.remote.errors import ApiError
from playtroupe.remote.wire import MODEL, WRITE

router = APIRouter()
_TIMEOUT = httpx.Timeout(300, connect=10, pool=10)
_SECONDS_TO_WAIT_FOR_ROOM, _POLL_SECONDS = 120, 0.1
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)


class Upstream:
    """A reply is read to its end even if the caller has gone, since only its end says what it cost."""

    def __init__(self, hub: Hub) -> None:
        self._meter, self._key, self._url = Meter(hub.records), hub.settings.key, hub.settings.upstream
        self._workspace = workspace_headers()
        encrypted = self._url.startswith("https:")
        self._http = httpx.AsyncClient(
            timeout=_TIMEOUT,
            # On a connection that the other side has just closed, nobody could say if a request was billed.
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
            follow_redirects=False,
            trust_env=encrypted,
            verify=encrypted,
        )
        self._tasks: set[asyncio.Task[None]] = set()

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._http.aclose()

    async def ask(self, body: bytes, reservation: Reservation) -> Response:
        head: asyncio.Future[Response | ApiError] = asyncio.get_running_loop().create_future()
        self._tasks.add(task := asyncio.create_task(self._relay(body, reservation, head)))
        task.add_done_callback(self._tasks.discard)
        if isinstance(answer := await asyncio.shield(head), ApiError):
            raise answer
        return answer

    async def _relay(
        self, body: bytes, reservation: Reservation, head: "asyncio.Future[Response | ApiError]"
    ) -> None:
        """The cost is settled before the caller hears the end, so their next request finds the room."""
        chunks: asyncio.Queue[bytes | None] = asyncio.Queue()
        meter, last = StreamMeter(), b""
        usage: Usage | None = None
        failure: Response | ApiError = ApiError(
            502, "upstream_lost", "The hub lost its connection to the model."
        )
        headers = {"anthropic-version": "2023-06-01", "content-type": "application/json"} | self._workspace
        headers |= {"x-api-key": self._key} if self._key else {}

        async def passed_on() -> AsyncIterator[bytes]:
            while (chunk := await chunks.get()) is not None:
                yield chunk

        try:
            async with self._http.stream(
                "POST", f"{self._url}/v1/messages", content=body, headers=headers
            ) as reply:
                if reply.status_code != 200:
                    usage = None if maybe_billed(reply.status_code) else Usage()
                    failure = self._refusal(reply, await reply.aread())
                    return
                head.set_result(StreamingResponse(passed_on(), media_type="text/event-stream"))
                async for chunk in reply.aiter_bytes():
                    meter.feed(chunk)
                    if meter.ended:
                        usage, last = meter.usage, chunk + b"\n"
                        break
                    chunks.put_nowait(chunk)
        except _NEVER_SENT:
            usage, failure = Usage(), ApiError(503, "upstream_unreachable", "The hub cannot reach the model.")
        except httpx.HTTPError:
            pass
        finally:
            try:
                await run_in_threadpool(self._meter.settle, reservation, usage)
            finally:
                chunks.put_nowait(last)
                chunks.put_nowait(None)
                if not head.done():
                    head.set_result(failure)

    def _refusal(self, reply: httpx.Response, body: bytes) -> Response | ApiError:
        if reply.status_code in (401, 403):
            return ApiError(424, "hub_key_refused", "The model's server refused the hub's key.")
        if reply.status_code < 400:
            return ApiError(
                424, "upstream_misplaced", f"The hub's upstream answered with {reply.status_code}."
            )
        headers = {name: reply.headers[name] for name in ("retry-after",) if name in reply.headers}
        text = redacted(body.decode(errors="replace"), self._key)
        return Response(text, reply.status_code, headers, media_type="application/json")


@router.post(f"{MODEL}/v1/messages")
async def messages(request: Request, hub: TheHub) -> Response:
    caller = await run_in_threadpool(authenticated, request, hub, "run")
    if caller.run is None or WRITE not in caller.scopes:
        raise ApiError(403, "forbidden", f"{caller.user} may no longer run jobs in this game.")
    try:
        document = json.loads(await request.body())
        prompt, reply = most_tokens(document)
        # Written afresh, so that what is sent is what was measured.
        body = json.dumps(document, allow_nan=False).encode()
    except (ValueError, RecursionError) as error:
        raise ApiError(400, "invalid_request", f"The hub cannot meter this request: {error}.") from None
    meter, deadline = Meter(hub.records), time.monotonic() + _SECONDS_TO_WAIT_FOR_ROOM
    while not (
        held := await run_in_threadpool(meter.reserve, caller.run, document.get("model"), prompt, reply)
    ):
        await asyncio.sleep(_POLL_SECONDS)
        if time.monotonic() > deadline or await request.is_disconnected():
            raise ApiError(
                429, "budget_reserved", "Other requests hold the rest of the budget.", retry_after=1
            )
    upstream: Upstream = request.app.state.upstream
    return await upstream.ask(body, held)
