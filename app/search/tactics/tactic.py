"""What every tactic does. To add one, subclass this and put it in the list in `moves.py`."""

from collections.abc import Iterable
from typing import Protocol

from playtroupe.search.player import Proposal


class Tactic(Protocol):
    name: str
    """Its uses and discoveries are counted under this."""
    ends_turn: bool = True
    """Otherwise the tactics after it are asked too, once its moves are made."""

    def propose(self) -> Iterable[Proposal] | None:
        """One move, or a few that belong together. None passes the turn to the next tactic."""

    def begin(self) -> None:
        """A new episode starts."""
        return

    def follow(self) -> None:
        """After every step, also on a route that is only being replayed."""
        return

    def learn(self, proposal: Proposal | None) -> None:
        """After every step that can teach something, whichever tactic chose it."""
        return
