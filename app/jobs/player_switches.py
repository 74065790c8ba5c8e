"""Pauses, resumes and stops the players of a running job, from any thread."""

import threading
from collections.abc import Iterable

from playtroupe.model.results.events import Listener, PlayerChanged, PlayerState


class PlayerSwitches:
    """Players are named as in events: `bot:mapper`, `persona:fresh-eyes`. No name means all of them."""

    def __init__(self, listener: Listener = lambda _: None) -> None:
        self._listener = listener
        self._lock = threading.RLock()
        self._states: dict[str, PlayerState] = {}
        self._newcomers = PlayerState.PLAYING

    def enrol(self, players: Iterable[str]) -> None:
        """What all of them were told holds for those who come later."""
        with self._lock:
            for player in players:
                self._set(player, self._newcomers, only_from=(None,))

    def state(self, player: str) -> PlayerState:
        return self._states.get(player, PlayerState.PLAYING)

    def pause(self, player: str | None = None) -> None:
        self._set(player, PlayerState.PAUSED, only_from=(PlayerState.PLAYING,))

    def resume(self, player: str | None = None) -> None:
        self._set(player, PlayerState.PLAYING, only_from=(PlayerState.PAUSED,))

    def stop(self, player: str | None = None) -> None:
        """Unlike cancelling the job, this lets what was found be proven."""
        self._set(player, PlayerState.STOPPED, only_from=(PlayerState.PLAYING, PlayerState.PAUSED))

    def finish(self, player: str, detail: str = "") -> None:
        self._set(player, PlayerState.FINISHED, (PlayerState.PLAYING, PlayerState.PAUSED), detail)

    def _set(
        self,
        player: str | None,
        state: PlayerState,
        only_from: tuple[PlayerState | None, ...],
        detail: str = "",
    ) -> None:
        with self._lock:
            if player is None and self._newcomers in only_from:
                self._newcomers = state
            for name in list(self._states) if player is None else [player]:
                if self._states.get(name) in only_from:
                    self._states[name] = state
                    self._listener(PlayerChanged(name, state, detail))
