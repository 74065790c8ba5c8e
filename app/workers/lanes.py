"""A lane is a standard executor with one worker process behind it, which keeps its driver between calls."""

import subprocess
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, ParamSpec, TypeVar

from playtroupe.drivers.process.helpers import start_helper
from playtroupe.model.errors import ToolFault

P = ParamSpec("P")
T = TypeVar("T")


class Lane(Executor):
    def interrupt(self) -> None:
        """Makes the running call raise `Interrupted` soon."""
        raise NotImplementedError


class ProcessLane(Lane):
    """Unlike a ProcessPoolExecutor it never imports the caller's script, and it ends when we are killed."""

    def __init__(self) -> None:
        self._process, link = start_helper("playtroupe.workers.lane_process")
        self._link: Connection[Any, Any] = Connection(link.detach())
        self._sending = threading.Lock()
        self._caller = ThreadPoolExecutor(1, "lane")

    def submit(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        return self._caller.submit(self._call, (fn, args, kwargs))

    def _call(self, call: tuple[Any, ...]) -> Any:
        try:
            with self._sending:
                self._link.send(call)
            value, error = self._link.recv()
        except (EOFError, OSError):
            raise ToolFault(
                f"A Playtroupe worker ended unexpectedly (status {self._process.wait()}); the game is not at fault.",
                "If the machine ran out of memory, pass a lower --workers.",
            ) from None
        if error:
            raise error
        return value

    def interrupt(self) -> None:
        with self._sending, suppress(OSError):
            self._link.send(None)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._caller.shutdown(wait, cancel_futures=cancel_futures)
        self._link.close()
        try:
            self._process.wait(timeout=10)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
