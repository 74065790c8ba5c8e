"""Keeps a running job's states, heartbeat and operation log, from its events."""

import threading
import time
from contextlib import suppress

from playtroupe.model.errors import PlaytroupeError, StoreError
from playtroupe.model.results.events import Event, PhaseBegan, PlayerChanged, PlayerState
from playtroupe.model.results.findings import Result, Stop
from playtroupe.model.results.states import LIVE, State
from playtroupe.store.operations import log_operation
from playtroupe.store.states import HEARTBEAT_SECONDS, States
from playtroupe.store.store import Store

_OF_PLAYERS = {
    PlayerState.PLAYING: State.PLAYING,
    PlayerState.PAUSED: State.PAUSED,
    PlayerState.STOPPED: State.CANCELLED,
    PlayerState.FINISHED: State.FINISHED,
}


class Heartbeat:
    def __init__(self, store: Store, job: str, began: float) -> None:
        self._store, self._states, self._job = store, States(store), job
        self._since = {"": began}
        self._current: dict[str, State] = {}
        self._ended = threading.Event()
        self._move(State.CHECKING)
        self._heart = threading.Thread(target=self._beat, name="heartbeat", daemon=True)
        self._heart.start()

    def _beat(self) -> None:
        while not self._ended.wait(HEARTBEAT_SECONDS):
            with suppress(StoreError):
                self._states.beat(self._job)

    def _move(self, state: State, player: str = "", code: str = "") -> None:
        now, left = time.monotonic(), self._current.get(player)
        with suppress(StoreError):
            self._states.move(self._job, state, player)
        if left:
            outcome = code or ("" if state in LIVE else state)
            log_operation(
                self._store.folder, self._job, left, now - self._since[player], player=player, code=outcome
            )
            self._since[player] = now
        self._since.setdefault(player, now)
        self._current[player] = state

    def hear(self, event: Event) -> None:
        if isinstance(event, PhaseBegan):
            self._move(State(event.phase.value))
        elif isinstance(event, PlayerChanged):
            self._move(_OF_PLAYERS[event.state], event.player)

    def end(self, outcome: Result | BaseException) -> None:
        self._ended.set()
        self._heart.join()
        if isinstance(outcome, Result):
            state = {Stop.CANCELLED: State.CANCELLED, Stop.FAILED: State.FAILED}.get(
                outcome.stop, State.FINISHED
            )
            self._move(state, code=f"exit {outcome.exit_code}")
        else:
            self._move(
                State.FAILED,
                code=type(outcome).__name__ if isinstance(outcome, PlaytroupeError) else "ToolFault",
            )
