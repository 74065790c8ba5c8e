"""Verifies, shrinks and keeps the routes to goals."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from playtroupe.evidence.replaying import Trial
from playtroupe.evidence.verify import verify
from playtroupe.model.replay import BEST_SCORE, Goal, Replay
from playtroupe.model.results.findings import Route, Status
from playtroupe.proving import proof
from playtroupe.proving.findings_log import FindingsLog
from playtroupe.proving.proof_queue import ProofQueue, Urgency
from playtroupe.workers.pool import Pool

_SHRINK_SECONDS, _SECONDS_TO_VERIFY = 16, 5


class RouteKeeper:
    def __init__(
        self, pool: Pool, log: FindingsLog, queue: ProofQueue, seconds_left: Callable[[], float]
    ) -> None:
        self._pool, self._log, self._queue, self._seconds_left = pool, log, queue, seconds_left
        self._last_tried: dict[str, int] = {}
        self._minimal: list[Replay] = []
        self.failed: set[str] = set()
        """Goals that were met in this job, by a route that did not replay."""

    def add(self, replay: Replay) -> None:
        """A goal's first route is kept, and then any that is much shorter than the last one tried."""
        goal = replay.expects
        assert isinstance(goal, Goal)
        if 2 * len(replay.actions) < self._last_tried.get(goal.name, 10**9):
            self._last_tried[goal.name] = len(replay.actions)
            self._queue.put(Urgency.VERIFY, partial(self._verify, goal, replay, shrink=True))

    def try_again(self, routes: list[Replay]) -> None:
        """Earlier jobs' routes, unless their goal has since been given another pattern."""
        goals, clocks = self._pool.game.config.goals, self._pool.machine.clocks
        for route in (route for route in routes if route.setup.clock in clocks):
            goal = route.expects
            # The bots remember their best score, and offer its route again.
            if (
                isinstance(goal, Goal)
                and goal.name != BEST_SCORE
                and goals.get(goal.name, goal.pattern) == goal.pattern
                and (not goal.in_plan or goal.name in self._pool.game.config.goal_names)
            ):
                self._queue.put(Urgency.VERIFY, partial(self._verify, goal, route, shrink=False))

    def _verify(self, goal: Goal, replay: Replay, shrink: bool) -> None:
        known = self._log.routes.get(goal.name)
        if known and len(known.replay.actions) <= len(replay.actions):
            return
        verdict = verify(replay, self._pool.game.config, self._pool.replay_all)
        if verdict.status is Status.VERIFIED:
            self._log.put_route(Route(goal.name, verdict.replay))
            if shrink:
                # A finding's further turns have no size, and so go first.
                self._queue.put(Urgency.SHRINK_MORE, partial(self._shrink, goal), len(replay.actions))
        elif not known and goal.name in self._last_tried:
            self._last_tried.pop(goal.name, None)
            self.failed.add(goal.name)

    def _shared(self, goal: Goal) -> Replay | None:
        """A win is often a goal, an ending and a secret at once, and needs shrinking only once."""
        for minimal in tuple(self._minimal):
            outcome = self._pool.replay(Trial(candidate := replace(minimal, expects=goal)))
            if outcome.reproduced and outcome.actions == minimal.actions:
                return candidate
        return None

    def _shrink(self, goal: Goal) -> None:
        if (replay := self._shared(goal)) is None:
            seconds = min(_SHRINK_SECONDS, self._seconds_left() - _SECONDS_TO_VERIFY)
            replay, finished = proof.shrunk(
                self._log.routes[goal.name].replay, self._pool, seconds, lambda _: None
            )
            self._minimal += [replay] * finished
        self._verify(goal, replay, shrink=False)
