"""Background work in order of urgency."""

import itertools
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from enum import IntEnum
from queue import Empty, PriorityQueue

from playtroupe.model.errors import Interrupted, PlaytroupeError

# While the bots play, what can wait is only done if proofs have taken less than this share of each player's time.
_FAIR_SHARE, _HEAD_START_SECONDS = 0.2, 2
_SECONDS_BETWEEN_LOOKS = 0.5


class Urgency(IntEnum):
    VERIFY, SHRINK, CONTROL, SHRINK_MORE, LAST = range(5)


class ProofQueue:
    """A task may queue others. One that is interrupted is simply dropped."""

    def __init__(self, report: Callable[[str], None], players: int = 1) -> None:
        self._report, self._share = report, _FAIR_SHARE * players
        self._queue: PriorityQueue[tuple[Urgency, int, int, Callable[[], object] | None]] = PriorityQueue()
        self._order = itertools.count()
        self._threads: list[threading.Thread] = []
        self._failure: Exception | None = None
        self._began, self._worked = time.monotonic(), 0.0
        self._put_off: deque[tuple[Urgency, Callable[[], object]]] = deque()
        self._lock, self._finishing = threading.Lock(), False
        self.add_threads(1)

    def add_threads(self, count: int) -> None:
        for _ in range(count):
            self._threads.append(threading.Thread(target=self._work, daemon=True))
            self._threads[-1].start()

    def put(self, urgency: Urgency, task: Callable[[], object] | None, size: int = 0) -> None:
        self._queue.put((urgency, size, next(self._order), task))

    @property
    def has_time(self) -> bool:
        """Whether play is over, or has had its share."""
        allowed = _HEAD_START_SECONDS + self._share * (time.monotonic() - self._began)
        return self._finishing or self._worked < allowed

    def put_off(self, urgency: Urgency, task: Callable[[], object]) -> None:
        """Until the queue `has_time`."""
        with self._lock:
            if self._finishing:
                self.put(urgency, task)
            else:
                self._put_off.append((urgency, task))

    def _next(self) -> Callable[[], object] | None:
        while True:
            with self._lock:
                if self._put_off and self.has_time:
                    self.put(*self._put_off.popleft())
            with suppress(Empty):
                return self._queue.get(timeout=_SECONDS_BETWEEN_LOOKS)[-1]

    def _work(self) -> None:
        while task := self._next():
            began = time.monotonic()
            try:
                task()
            except Interrupted:
                pass
            except PlaytroupeError as error:
                self._report(f"A proof could not be finished: {error.cause}")
            except Exception as error:
                self._failure = error
            finally:
                self._worked += time.monotonic() - began
                self._queue.task_done()

    def end_of_play(self) -> None:
        with self._lock:
            self._finishing = True
            while self._put_off:
                self.put(*self._put_off.popleft())

    def finish(self) -> None:
        self.end_of_play()
        self._queue.join()
        for _ in self._threads:
            self.put(Urgency.LAST, None)
        if self._failure:
            raise self._failure
