"""Leaves an agent's latest step for the TUI, and its runs for the Timeline and the bots."""

from contextlib import closing, suppress

from playtroupe.model.errors import StoreError
from playtroupe.model.game import Game
from playtroupe.model.observation import Observation
from playtroupe.model.replay import Replay
from playtroupe.model.results.runs import AGENT_PLAYER
from playtroupe.project import agent_feed
from playtroupe.store.runs import Runs
from playtroupe.store.store import Store

_MOST_BRANCHES = 50


class Journal:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._branches: list[Replay] = []
        Store(game.project).close()

    def show(self, way: Replay, seen: Observation) -> None:
        agent_feed.write(self._game, way, seen)

    def leave(self, way: Replay) -> None:
        """It is stored later, so that a rewind never waits for the disk."""
        self._branches = [*self._branches[-_MOST_BRANCHES:], way]

    def store(self, way: Replay) -> None:
        branches, self._branches = [*self._branches, way], []
        with suppress(StoreError), closing(Store(self._game.project)) as store:
            for each in branches:
                if each.actions:
                    Runs(store, self._game).go_on(each, AGENT_PLAYER, f"up to {each.actions[-1]}")
