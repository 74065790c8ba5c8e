"""Background work in order of urgency."""

import itertools
import threading
from collections.abc import Callable
from enum import IntEnum
from queue import PriorityQueue

from playtroupe.model.errors import Interrupted, PlaytroupeError


class Urgency(IntEnum):
    VERIFY, SHRINK, CONTROL, SHRINK_MORE, LAST = range(5)


class ProofQueue:
    """A task may queue others. One that is interrupted is simply dropped."""

    def __init__(self, report: Callable[[str], None]) -> None:
        self._report = report
        self._queue: PriorityQueue[tuple[Urgency, int, int, Callable[[], object] | None]] = PriorityQueue()
        self._order = itertools.count()
        self._threads: list[threading.Thread] = []
        self._failure: Exception | None = None
        self.add_threads(1)

    def add_threads(self, count: int) -> None:
        for _ in range(count):
            self._threads.append(threading.Thread(target=self._work, daemon=True))
            self._threads[-1].start()

    def put(self, urgency: Urgency, task: Callable[[], object] | None, size: int = 0) -> None:
        self._queue.put((urgency, size, next(self._order), task))

    def _work(self) -> None:
        while task := self._queue.get()[-1]:
            try:
                task()
            except Interrupted:
                pass
            except PlaytroupeError as error:
                self._report(f"A proof could not be finished: {error.cause}")
            except Exception as error:
                self._failure = error
            finally:
                self._queue.task_done()

    def finish(self) -> None:
        self._queue.join()
        for _ in self._threads:
            self.put(Urgency.LAST, None)
        if self._failure:
            raise self._failure
