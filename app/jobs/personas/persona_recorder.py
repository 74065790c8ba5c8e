"""What a job does for one persona: passes its play to the prover and the bots, and stores its run."""

import threading
import time
from contextlib import suppress
from dataclasses import replace

from playtroupe.evidence.session import Session
from playtroupe.jobs.context import JobContext
from playtroupe.jobs.exchange import as_lead
from playtroupe.model.actions import Action
from playtroupe.model.errors import Interrupted, StoreError
from playtroupe.model.observation import Observation
from playtroupe.model.replay import Replay
from playtroupe.model.results.events import PlayerState
from playtroupe.model.results.opinions import Claim, Ending, PersonaRun
from playtroupe.model.results.rule_checks import RuleChecks
from playtroupe.oracles.judge import may_be_our_size
from playtroupe.proving.claims import ClaimBook
from playtroupe.search.batches import Sighting
from playtroupe.search.endings import endings_and_secrets
from playtroupe.search.player import Permissions
from playtroupe.store.opinions import Opinions
from playtroupe.workers.pool import POLL_SECONDS

_ACTIONS_BETWEEN_LEADS = 10


class PersonaRecorder:
    def __init__(
        self, context: JobContext, player: str, claims: ClaimBook, answered: threading.Event
    ) -> None:
        self._context, self._player, self._claims, self._answered = context, player, claims, answered
        self._config = context.pool.game.config
        self._permissions = Permissions(self._config)
        self._led: dict[int, int] = {}
        self.goals_seen: set[str] = set()
        self.rule_checks = RuleChecks()

    def should_stop(self) -> bool:
        return self._context.cancelled() or self._context.switches.state(self._player) is PlayerState.STOPPED

    def hold(self) -> None:
        while not self.should_stop():
            if self._context.switches.state(self._player) is not PlayerState.PAUSED:
                return
            time.sleep(POLL_SECONDS)
        raise Interrupted

    def answered(self) -> None:
        self._answered.set()

    def allow(self, action: Action, seen: Observation) -> bool:
        return self._permissions.allow(action, seen)

    def witness(self, session: Session, action: Action | None) -> None:
        seen, prover = session.latest, self._context.prover
        replay = Replay(session.setup, tuple(session.actions))
        for symptom in session.symptoms:
            if seen.size == self._config.size or not may_be_our_size(symptom):
                prover.add(
                    Sighting(
                        symptom,
                        replace(replay, expects=symptom),
                        seen.text,
                        player=self._player.partition(":")[2],
                    )
                )
        self.rule_checks.add(session.take_rule_checks())
        goals = session.goals_met(self._config.goals)
        for goal in (*goals, *endings_and_secrets(seen, replay.actions)):
            self.goals_seen.add(goal.name)
            prover.routes.add(replace(replay, expects=goal))

    def judge(self, claim: Claim) -> Claim:
        return self._claims.add(claim)

    def claims(self) -> list[Claim]:
        return list(self._claims.claims.values())

    def keep(self, run: PersonaRun) -> None:
        context = self._context
        with suppress(StoreError):  # The findings log has said so, or the job's end will.
            Opinions(context.store).save_run(run, context.pool.game, context.job)
        for index, life in enumerate(run.lives):
            over = run.ending is not Ending.PLAYING or index < len(run.lives) - 1
            unled = len(life.actions) - self._led.get(index, len(self._config.opening))
            if unled >= (1 if over else _ACTIONS_BETWEEN_LEADS) and (lead := as_lead(life)):
                self._led[index] = len(life.actions)
                context.exchange.offer_lead(lead)
