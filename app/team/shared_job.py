"""A running job's dealings with the hub. Only a job that the hub pays for depends on it."""

import secrets
import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from typing import Self

from playtroupe.model.errors import CredentialsError, Declined, Interrupted, OverBudget, PlaytroupeError
from playtroupe.model.game import Game
from playtroupe.model.results.events import Acted, Event, Listener, Noted, Progressed
from playtroupe.model.results.findings import Result
from playtroupe.model.results.money import Estimate
from playtroupe.personas.provider import Provider
from playtroupe.remote import wire_jobs as wire
from playtroupe.remote.client import Client
from playtroupe.remote.errors import ApiError
from playtroupe.remote.outbox import Busy, Outbox
from playtroupe.remote.transport import HASTY, Patience
from playtroupe.remote.wire import MODEL
from playtroupe.remote.wire_jobs import BOTS, State
from playtroupe.store.store import Store
from playtroupe.team import briefs, delivery, findings
from playtroupe.team.linking import client_for, link_of, on_disk

BEAT_SECONDS = 2.0
_AT_THE_END = Patience(retries=2, timeout=20)
_BACK_TO_RUNNING = {
    State.QUEUED: (State.RUNNING,),
    State.LAUNCHING: (State.RUNNING,),
    State.INTERRUPTED: (State.LAUNCHING, State.RUNNING),
}


class SharedJob:
    def __init__(
        self,
        game: Game,
        job: str,
        listener: Listener,
        cancel: Callable[[], None],
        should_stop: Callable[[], bool],
    ) -> None:
        self._game, self._job, self._listener, self._cancel = game, job, listener, cancel
        self._should_stop, self._stack = should_stop, ExitStack()
        self._outbox: Outbox | None = None
        self._ended = threading.Event()
        self._actions: Counter[str] = Counter()
        self._notes: list[str] = []
        self._obstacle: PlaytroupeError | None = None
        """Why the hub is not worth asking again in this job."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """A job that raised gets its refund too."""
        with self._stack:
            if not self._ended.is_set() and self._outbox:
                self._ended.set()
                with (
                    suppress(PlaytroupeError, Interrupted),
                    on_disk(self._game),
                    client_for(self._game, HASTY) as hub,
                ):
                    outcome = delivery.stored_outcome(self._game, self._job)
                    delivery.deliver(hub, self._outbox, outcome, delivery.opt_ins(self._game))

    def _note(self, text: str) -> None:
        if text and text not in self._notes:
            self._notes.append(text)
            self._listener(Noted(text))

    def hear(self, event: Event) -> None:
        if isinstance(event, Progressed):
            self._actions[BOTS] = event.stats.actions
        elif isinstance(event, Acted) and event.persona and event.action:
            self._actions[event.role] += 1

    def _register(self, plan: wire.Plan, cents: int, patience: Patience) -> wire.Registration:
        """It is in the outbox first, so that a drain settles it whatever happens next."""
        with on_disk(self._game):
            Store(self._game.project).close()
            self._outbox = self._stack.enter_context(delivery.outbox_of(self._game, self._job))
            self._outbox.note("began")
        order = wire.Order.of(plan, self._job, self._game.config.driver, cents)
        with client_for(self._game, replace(patience, should_stop=self._should_stop)) as hub:
            registration = hub.register(order, secrets.token_hex(16))
        runs = [run.run_id for run in registration.runs]
        threading.Thread(target=self._keep_beating, args=(runs,), name="hub heartbeat", daemon=True).start()
        return registration

    def _take_marks(self, has_personas: bool) -> None:
        """What the team has called intended stays out of this job's exit code."""
        with suppress(PlaytroupeError), client_for(self._game, HASTY) as hub:
            for problem in findings.sync_marks(self._game, hub).problems:
                self._note(problem)
            self._note(briefs.difference_note(self._game, hub) if has_personas else "")

    def join(self, personas: Collection[str]) -> None:
        """For a job that costs the hub nothing. It plays whatever the hub says."""
        try:
            self._register(delivery.free_plan(personas), 0, HASTY)
        except PlaytroupeError as error:
            if not isinstance(error, ApiError) or error.status == 401:
                self._obstacle = error
                return
            if error.status == 0:
                self._note(
                    "The hub could not be reached at the start, so the team's latest marks were not taken."
                )
                return
        self._take_marks(bool(personas))

    def pay(self, estimate: Estimate, personas: Collection[str]) -> dict[str, Provider]:
        """Charges the confirmed price, and gives each player a line to its model through the hub."""
        from playtroupe.personas.anthropic_provider import AnthropicProvider

        players = [wire.Player.of(line) for line in estimate.lines]
        plan = wire.Plan(
            modules=list(dict.fromkeys(player.module for player in players)),
            personas=list(personas),
            players=players,
            budget=wire.Budget(usd_max=estimate.budget_usd),
        )
        registration = self._register(plan, round(estimate.max_usd * 100), Patience())
        self._take_marks(bool(personas))
        url = link_of(self._game).url + MODEL
        return {
            run.run_id: self._stack.enter_context(
                closing(AnthropicProvider(run.playtest_token, url, self._explained))
            )
            for run in registration.runs
            if run.playtest_token
        }

    def _explained(self, code: str, message: str) -> Exception | None:
        if code in ("job_ended", "run_ended"):
            self._cancel()
            return Declined(message)
        if code in ("unauthorized", "forbidden"):
            return CredentialsError(f"The hub refused this run. {message}", "Run: playtroupe hub login")
        if code == "hub_key_refused":
            return CredentialsError(message, "Tell the hub's admin.")
        return OverBudget(message) if code == "budget_exceeded" else None

    def _beat(self, hub: Client, run: str) -> None:
        answer = hub.change_run(self._job, run, wire.RunChange(actions_taken=self._actions[run]))
        if answer.cancel_requested and not self._ended.is_set():
            self._cancel()
        for state in _BACK_TO_RUNNING.get(answer.run.state, ()):
            hub.change_run(self._job, run, wire.RunChange(state=state))

    def _keep_beating(self, runs: list[str]) -> None:
        with suppress(PlaytroupeError), client_for(self._game, HASTY) as hub:
            while not self._ended.is_set():
                try:
                    for run in runs:
                        self._beat(hub, run)
                except ApiError as error:
                    if error.code == "job_deleted":
                        self._cancel()
                    elif error.code == "unauthorized":
                        self._obstacle = error
                        return
                self._ended.wait(BEAT_SECONDS)

    def _hand_over(self, hub: Client, outbox: Outbox, outcome: delivery.Outcome) -> Iterator[str]:
        done = delivery.deliver(hub, outbox, outcome, delivery.opt_ins(self._game))
        if done.job and done.job.state is State.CANCELED and done.job.reason != outcome.how.reason:
            yield f"On the hub: {done.job.reason}"
        yield from done.lines
        earlier = [] if self._should_stop() else delivery.waiting(self._game)
        with suppress(ApiError):  # This job is through, and the others stay in the outbox.
            for job, caught_up in delivery.drain(self._game, hub, earlier):
                if isinstance(caught_up, delivery.Delivered):
                    yield from [f"The earlier job {job} is now on the hub too."] * bool(caught_up.job)
                elif not isinstance(caught_up, Busy):
                    yield f"The earlier job {job} was not shared. {caught_up.cause}"
            yield from findings.sync_marks(self._game, hub).problems

    def finish(self, game: Game, result: Result) -> Result:
        """Returns the result with notes on how sharing it went."""
        self._ended.set()
        try:
            if self._obstacle:
                raise self._obstacle
            if self._outbox:
                patience = replace(_AT_THE_END, should_stop=self._should_stop)
                with on_disk(game), client_for(game, patience) as hub:
                    outcome = delivery.Outcome.of(game, result)
                    for line in self._hand_over(hub, self._outbox, outcome):
                        self._note(line)
        except (PlaytroupeError, Interrupted) as error:
            why = f" {error.cause} {error.next_step}".rstrip() if isinstance(error, PlaytroupeError) else ""
            later = " `playtroupe hub upload` catches up." * (self._job in delivery.waiting(game))
            self._note(f"This job is not shared.{why}{later}")
        return replace(result, notes=(*result.notes, *self._notes))
