"""Work that must not hold up drawing. It runs in threads, which only post messages."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from textual.message_pump import MessagePump

from playtroupe.model.errors import Interrupted, PlaytroupeError, ToolFault

T = TypeVar("T")
Failed = Callable[[PlaytroupeError], object]


class Stopped(PlaytroupeError):
    """The user cut the work short."""


def post(owner: MessagePump, call: Callable[[], object]) -> None:
    """From any thread. Nothing happens if the owner has gone."""

    def deliver() -> None:
        if owner.is_attached:
            call()

    owner.call_later(deliver)


class Background:
    """Quick tasks run in order in one thread, so that a read sees the writes before it."""

    def __init__(self) -> None:
        self._quick = ThreadPoolExecutor(1, "task")
        self._changed = threading.Condition()
        self._open = 0
        self.closing = False
        """Slow tasks watch this, and end."""

    @property
    def idle(self) -> bool:
        return not self._open

    def run(
        self,
        owner: MessagePump,
        work: Callable[[], T],
        then: Callable[[T], object],
        failed: Failed,
        slow: bool = False,
    ) -> None:
        with self._changed:
            self._open += 1
        if slow:
            threading.Thread(target=self._work, args=(owner, work, then, failed), daemon=True).start()
        else:
            self._quick.submit(self._work, owner, work, then, failed)

    def _work(
        self, owner: MessagePump, work: Callable[[], T], then: Callable[[T], object], failed: Failed
    ) -> None:
        try:
            try:
                value = work()
            except Exception as error:
                problem = _explained(error)
                post(owner, lambda: failed(problem))
            else:
                post(owner, lambda: then(value))
        finally:
            with self._changed:
                self._open -= 1
                self._changed.notify_all()

    def finish(self) -> None:
        """Blocks until every task has ended, and with them their processes."""
        self.closing = True
        with self._changed:
            self._changed.wait_for(lambda: self.idle)


def _explained(error: Exception) -> PlaytroupeError:
    if isinstance(error, PlaytroupeError):
        return error
    if isinstance(error, Interrupted):
        return Stopped("Stopped. Nothing was changed.")
    return ToolFault(f"Playtroupe itself failed: {error!r}", "Please report this.")
