"""What passes between the bots and the other players: leads one way, frontiers the other."""

from collections import deque
from queue import SimpleQueue

from playtroupe.model.actions import Resize
from playtroupe.model.replay import Replay
from playtroupe.search.batches import Report

_ACTIONS_TO_BE_STUCK = 2000


def as_lead(life: Replay) -> Replay | None:
    """The bots learn at one size only, so it stops short of a resize."""
    kept = life.actions
    resized = next((index for index, action in enumerate(kept) if isinstance(action, Resize)), len(kept))
    return Replay(life.setup, kept[:resized]) if resized else None


class Exchange:
    def __init__(self) -> None:
        self._leads: deque[Replay] = deque()
        self._places = self._idle_actions = 0
        self._asked = False
        self.frontiers: SimpleQueue[Replay] = SimpleQueue()

    def offer_lead(self, lead: Replay) -> None:
        self._leads.append(lead)

    def take_leads(self) -> tuple[Replay, ...]:
        return (self._leads.popleft(),) if self._leads else ()

    def ask_for_frontier(self) -> None:
        """One is put in `frontiers` the next time that the bots are stuck."""
        self._asked = True

    def wants_frontier(self) -> bool:
        if wanted := self._asked and self._idle_actions >= _ACTIONS_TO_BE_STUCK:
            self._idle_actions = 0
        return wanted

    def take_in(self, report: Report) -> None:
        self._idle_actions = 0 if report.places > self._places else self._idle_actions + report.actions
        self._places = max(self._places, report.places)
        if report.frontier:
            self._asked = False
            self.frontiers.put(report.frontier)
