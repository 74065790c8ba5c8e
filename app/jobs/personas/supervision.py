"""Asks a model for plans where the bots are stuck, and hands them to the bots. Only their oracles judge."""

from collections.abc import Callable
from contextlib import suppress
from queue import Empty

from playtroupe.evidence.replaying import Trial
from playtroupe.jobs.context import JobContext
from playtroupe.model.observation import Observation
from playtroupe.model.replay import Replay
from playtroupe.personas import supervisor
from playtroupe.personas.counsel import Counsel
from playtroupe.personas.prompts import Briefing
from playtroupe.personas.tools import Mistake
from playtroupe.search.player import Permissions
from playtroupe.workers.pool import POLL_SECONDS


def supervise(
    context: JobContext, briefing: Briefing, counsel: Counsel, bots_done: Callable[[], bool]
) -> None:
    permissions = Permissions(briefing.config)
    for _ in range(supervisor.CONSULTATIONS):
        context.exchange.ask_for_frontier()
        frontier = None
        while frontier is None:
            if bots_done():
                return
            with suppress(Empty):
                frontier = context.exchange.frontiers.get(timeout=POLL_SECONDS)
        screens = [frame.text for frame in context.pool.replay(Trial(frontier, frames=True)).frames]
        with suppress(Mistake):
            for plan in supervisor.propose(briefing, screens, counsel):
                if all(permissions.allow(action, Observation(screens[-1])) for action in plan):
                    context.exchange.offer_lead(Replay(frontier.setup, (*frontier.actions, *plan)))
