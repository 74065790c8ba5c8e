"""Hands numbered plays to the workers, and gives them back in order."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field

from playtroupe.model.errors import PlaytroupeError
from playtroupe.simulation.records import Batch, Played, Report
from playtroupe.workers import worker
from playtroupe.workers.pool import POLL_SECONDS, Worker, go_on_without

_BATCH_SECONDS, _LARGEST_BATCH = 0.4, 100
Seat = Sequence[Worker]
"""A worker for each build. They take turns, so a seat keeps one core busy."""


@dataclass
class _Deal:
    seat: Seat
    numbers: range
    began: float = field(default_factory=time.monotonic)
    plays: list[list[Played]] = field(default_factory=list)
    """Of each build that has had its turn."""


class Dealer:
    def __init__(
        self,
        seats: Sequence[Seat],
        cancelled: Callable[[], bool],
        on_report: Callable[[Report, bool], None],
        note: Callable[[str], None],
    ) -> None:
        """`on_report` is also told whether the report is of the current build."""
        self._seats, self._cancelled, self._on_report, self._note = seats, cancelled, on_report, note
        self._seconds_a_play: dict[str, float] = {}

    def _size(self, purpose: str, left: int) -> int:
        fitting = int(_BATCH_SECONDS / self._seconds_a_play.get(purpose, _BATCH_SECONDS))
        return max(1, min(fitting, _LARGEST_BATCH, left // len(self._seats)))

    def plays(
        self, batch: Batch, last_start: float, deadline: float, builds: int = 2
    ) -> Iterator[tuple[Played, ...]]:
        """Of each build. No play begins after `last_start`, and those under way at `deadline` are dropped.

        It ends at the first number that is missing, since a sample of only the plays that ended in time would favour
        short ones.
        """
        waiting, done = deque([batch.numbers]), dict[int, tuple[Played, ...]]()
        running: dict[Future[Report], _Deal] = {}
        wanted = batch.numbers.start

        def submit(deal: _Deal) -> None:
            turn = deal.seat[len(deal.plays)]
            running[turn.submit(worker.simulate, batch._replace(numbers=deal.numbers))] = deal

        try:
            while True:
                now, busy = time.monotonic(), [deal.seat[0] for deal in running.values()]
                is_late = self._cancelled() or now > deadline
                for seat in (
                    self._seats if not is_late and (now < last_start or not (wanted or done or busy)) else ()
                ):
                    if waiting and not (seat[0] in busy or seat[0].lost):
                        numbers = waiting.popleft()
                        size = self._size(batch.purpose, len(numbers))
                        if numbers[size:]:
                            waiting.appendleft(numbers[size:])
                        submit(_Deal(seat[:builds], numbers[:size]))
                if not running:
                    return
                for deal in running.values() if is_late else ():
                    deal.seat[len(deal.plays)].interrupt()
                for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                    deal = running.pop(future)
                    if not self._take(future, deal):
                        waiting.appendleft(deal.numbers)
                    elif len(deal.plays) < len(deal.seat) and not is_late:
                        submit(deal)
                    elif len(deal.plays) == len(deal.seat):
                        done.update(zip(deal.numbers, zip(*deal.plays, strict=False), strict=False))
                        self._seconds_a_play[batch.purpose] = (time.monotonic() - deal.began) / len(
                            deal.numbers
                        )
                while wanted in done:
                    yield done.pop(wanted)
                    wanted += 1
        finally:
            for deal in running.values():
                deal.seat[len(deal.plays)].interrupt()
            wait(running)

    def _take(self, future: Future[Report], deal: _Deal) -> bool:
        try:
            report = future.result()
        except PlaytroupeError as error:
            self._note(go_on_without(deal.seat[0], error, [seat[0] for seat in self._seats]))
            return False
        self._on_report(report, not deal.plays)
        deal.plays.append(report.plays)
        return True
