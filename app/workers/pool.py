"""The workers of one job, and the replays that are handed to whichever is free."""

import secrets
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from queue import Empty, SimpleQueue
from types import TracebackType
from typing import Any, Self, TypeVar

from playtroupe.evidence.replaying import Outcome, Trial
from playtroupe.model.code.source import Code
from playtroupe.model.errors import Interrupted, LaunchError, PlaytroupeError
from playtroupe.model.game import Game
from playtroupe.workers import worker
from playtroupe.workers.lanes import Lane, ProcessLane

T = TypeVar("T")
POLL_SECONDS = 0.05
_SPARE_WORKERS = 2


class Worker:
    """The executor has to run its calls in order, in one process."""

    def __init__(
        self,
        executor: Executor,
        game: Game,
        remote: str = "",
        opening: Callable[[str, Game], worker.Machine] = worker.open_seat,
    ) -> None:
        self._executor, self._seat = executor, secrets.token_hex(8)
        self.remote = remote
        """The name of the cluster's worker that it is on. Such a one only plays, and play can go on without it."""
        self.lost = False
        self.opened = self.submit(opening, game)

    def submit(self, call: Callable[..., T], *arguments: Any) -> Future[T]:
        return self._executor.submit(call, self._seat, *arguments)

    def interrupt(self) -> None:
        if isinstance(self._executor, Lane):
            self._executor.interrupt()

    def result(self, future: Future[T], should_stop: Callable[[], bool]) -> T:
        while not wait([future], POLL_SECONDS).done:
            if should_stop():
                self.interrupt()
        return future.result()

    def begin_closing(self) -> Future[int | None]:
        self.interrupt()
        return self.submit(worker.close_seat)

    def shut_down(self) -> None:
        self._executor.shutdown()


def go_on_without(failed: Worker, error: PlaytroupeError, workers: Sequence[Worker]) -> str:
    """Returns what to tell the user. Raises if play cannot do without it."""
    if not failed.remote:
        raise error
    failed.lost = True
    if all(each.lost for each in workers):
        raise LaunchError(
            f"The cluster has no player left. The last was on worker {failed.remote}. {error.cause}",
            error.next_step or "The game is not at fault. See the logs of the scheduler and its workers.",
        )
    return f"Worker {failed.remote} was lost, and its batch with it. {error.cause} The others played on."


class Pool:
    def __init__(
        self, game: Game, should_stop: Callable[[], bool], new_executor: Callable[[], Executor] = ProcessLane
    ) -> None:
        self.game, self.should_stop, self._new_executor = game, should_stop, new_executor
        self._workers: list[Worker] = []
        self._free: SimpleQueue[Worker] = SimpleQueue()
        self._spares = threading.Semaphore(_SPARE_WORKERS)
        self.side_by_side = True
        """Whether a quorum may take several workers at once."""
        self.processes_left: int | None = 0
        self.code = Code()
        """What the job's instruments can see of the game."""

    def start_worker(self) -> Worker:
        return self.add(Worker(self._new_executor(), self.game))

    def add(self, new: Worker) -> Worker:
        """It is closed with the pool."""
        self._workers.append(new)
        return new

    @property
    def machine(self) -> worker.Machine:
        """Raises if the game cannot be launched here."""
        if not self._workers:
            self.release(self.start_worker())
        return self._workers[0].opened.result()

    def release(self, done: Worker) -> None:
        """The worker is free for replays. Those run on this machine, where the user will repeat them."""
        if not done.remote:
            self._free.put(done)

    def _borrow(self) -> Worker:
        if self._free.empty() and self._spares.acquire(blocking=False):
            spare = self.start_worker()
            spare.opened.result()
            return spare
        while not self.should_stop():
            try:
                return self._free.get(timeout=POLL_SECONDS)
            except Empty:
                continue
        raise Interrupted

    def replay(self, trial: Trial) -> Outcome:
        return self.call(worker.replay, trial)

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """On whichever worker is free."""
        if self.should_stop():
            raise Interrupted
        borrowed = self._borrow()
        try:
            return borrowed.result(borrowed.submit(function, *arguments), self.should_stop)
        finally:
            self.release(borrowed)

    def replay_all(self, trials: Sequence[Trial]) -> list[Outcome]:
        """Side by side only when they turn out slow, since a new worker costs more than a quick replay."""
        if len(trials) == 1 or not self.side_by_side:
            return [self.replay(trial) for trial in trials]
        with ThreadPoolExecutor(len(trials)) as threads:
            first = threads.submit(self.replay, trials[0])
            rest = map if wait([first], 0.5).done else threads.map
            others = list(rest(self.replay, trials[1:]))
            return [first.result(), *others]

    def count_left(self, left: int | None) -> None:
        self.processes_left = (
            None if left is None or self.processes_left is None else self.processes_left + left
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        for each, closing in [(each, each.begin_closing()) for each in self._workers]:
            try:
                left = each.result(closing, lambda: True)
            except (PlaytroupeError, Interrupted):
                left = None
            self.count_left(left)
            each.shut_down()
