"""A lane whose process is on a Dask worker. Each call is a Dask task, pinned to that worker."""

import asyncio
import itertools
import pickle
import secrets
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, ParamSpec, TypeVar

from playtroupe.model.errors import ToolFault
from playtroupe.workers.cluster import host
from playtroupe.workers.lanes import Lane

P = ParamSpec("P")
T = TypeVar("T")
_POLL_SECONDS = 0.1
_SECONDS_TO_OBEY = 15


def _by_value() -> Callable[..., Any]:
    """The scheduler unpickles each task. A nested function travels whole, so the scheduler needs no Playtroupe."""

    def playtroupe_call(*arguments: Any) -> Any:
        from playtroupe.workers.cluster.host import relay

        return relay(*arguments)

    return playtroupe_call


_RELAY = _by_value()


def in_background(client: Any, start: Callable[[], Awaitable[T]]) -> Future[T]:
    """On its own loop, a client's methods return awaitables. Its blocking forms cannot be given up on."""

    async def awaited() -> T:
        return await start()

    return asyncio.run_coroutine_threadsafe(awaited(), client.loop.asyncio_loop)


class DaskLane(Lane):
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._name = f"playtroupe-lease-{secrets.token_hex(8)}"
        self._lease: Any = None
        self._numbers = itertools.count()
        self._caller = ThreadPoolExecutor(1, "lane")
        self._interrupted_at: float | None = None
        self._lost: ToolFault | None = None

    def submit(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        return self._caller.submit(self._call, (fn, args, kwargs))

    def _call(self, call: tuple[Any, ...]) -> Any:
        if self._lost:
            raise self._lost
        self._interrupted_at = None
        try:
            value, error = self._exchange(next(self._numbers), pickle.dumps(call, pickle.HIGHEST_PROTOCOL))
        except Exception as failure:
            self._lost = failure if isinstance(failure, ToolFault) else self._gone(failure)
            self._lease = None
            raise self._lost from None
        if error:
            raise pickle.loads(error)
        return pickle.loads(value)

    def _gone(self, failure: Exception | None = None) -> ToolFault:
        if self._client.status != "running":
            return ToolFault("The connection to the scheduler was lost.")
        if failure is None or self._lease is None or self._lease.status != "finished":
            return ToolFault("It left the cluster.")
        return ToolFault(f"Dask could not run its batch: {failure!r:.300}")

    def _exchange(self, number: int, call: bytes) -> tuple[bytes, bytes]:
        client, there = self._client, [self._address]
        if self._lease is None:
            leasing = in_background(client, lambda: client.scatter({self._name: True}, workers=there))
            self._lease = self._await(leasing, number)[self._name]
        key = f"playtroupe-{self._name[-16:]}{number:08x}"
        task = client.submit(_RELAY, self._name, number, call, key=key, workers=there)
        try:
            reply: tuple[bytes, bytes] = self._await(in_background(client, task.result), number)
            return reply
        finally:
            task.release()

    def _await(self, pending: Future[T], number: int) -> T:
        """Dask would wait for ever for a pinned task's worker to come back. The lease tells that it has gone."""
        client, asked = self._client, None
        try:
            while not wait([pending], _POLL_SECONDS).done:
                if client.status != "running" or (self._lease and self._lease.status != "finished"):
                    raise self._gone()
                if (since := self._interrupted_at) is not None:
                    if time.monotonic() - since > _SECONDS_TO_OBEY:
                        raise ToolFault("It stopped answering, or was kept busy by other work.")
                    if asked is None or asked.done():
                        asked = self._ask_to_drop(number)
            return pending.result()
        finally:
            pending.cancel()

    def _ask_to_drop(self, number: int) -> Future[Any]:
        """Outside the worker's queue of tasks."""
        client, there = self._client, [self._address]
        return in_background(
            client, lambda: client.run(host.interrupt, self._name, number, workers=there, on_error="ignore")
        )

    def interrupt(self) -> None:
        self._interrupted_at = self._interrupted_at or time.monotonic()

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._caller.shutdown(wait, cancel_futures=cancel_futures)
        if lease := self._lease:
            with suppress(Exception):
                lease.release()
