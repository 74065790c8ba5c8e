"""Turns what a coding agent plays, in another process, into the events that the Live pane shows."""

from collections.abc import Sequence

from playtroupe.model.actions import Action
from playtroupe.model.game import Game
from playtroupe.model.results.events import Acted
from playtroupe.project import agent_feed
from playtroupe.tui.state.job_state import AGENT


class AgentWatch:
    def __init__(self) -> None:
        self._at, self._step = 0.0, 0

    def news(self, game: Game) -> list[Acted]:
        if not (latest := agent_feed.read(game, self._at)):
            return []
        actions: Sequence[Action | None] = latest.actions_since(self._step) or (None,)
        seen = latest.observation()
        remark = f"Back at step {latest.step}." * (latest.step < self._step)
        is_same = self._at and latest.step == self._step
        self._at, self._step = latest.at, latest.step
        return [] if is_same else [Acted(0, AGENT, "", each, remark, seen, persona=True) for each in actions]
