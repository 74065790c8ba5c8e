"""What a job does for one persona: passes its play to the prover and the bots, and stores its run."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from playtroupe.evidence.session import Session
from playtroupe.jobs.claims import ClaimBook
from playtroupe.jobs.controls import Controls
from playtroupe.jobs.crew import POLL_SECONDS, Crew
from playtroupe.jobs.exchange import Exchange
from playtroupe.jobs.ledger import Ledger
from playtroupe.jobs.prover import Prover
from playtroupe.model.actions import Action, Resize
from playtroupe.model.errors import Interrupted, StoreError
from playtroupe.model.events import Listener, PlayerState
from playtroupe.model.observation import Observation
from playtroupe.model.opinions import Claim, Ending, PersonaRun
from playtroupe.model.patterns import matches
from playtroupe.model.replay import Goal, Replay
from playtroupe.oracles.judge import may_be_our_size
from playtroupe.search.batches import Sighting
from playtroupe.search.endings import endings_and_secrets
from playtroupe.search.player import Permissions
from playtroupe.store.opinions import Opinions
from playtroupe.store.store import Store

_ACTIONS_BETWEEN_LEADS = 10


@dataclass(frozen=True, slots=True)
class Venue:
    """The parts of a running job that all of its players share."""

    job: str
    crew: Crew
    store: Store
    ledger: Ledger
    prover: Prover
    controls: Controls
    exchange: Exchange
    listener: Listener
    cancelled: Callable[[], bool]


def as_lead(life: Replay) -> Replay | None:
    """The bots learn at one size only, so it stops short of a resize."""
    kept = life.actions
    resized = next((index for index, action in enumerate(kept) if isinstance(action, Resize)), len(kept))
    return Replay(life.setup, kept[:resized]) if resized else None


class PersonaBackstage:
    def __init__(self, venue: Venue, player: str, claims: ClaimBook, answered: threading.Event) -> None:
        self._venue, self._player, self._claims, self._answered = venue, player, claims, answered
        self._config = venue.crew.game.config
        self._permissions = Permissions(self._config)
        self._led: dict[int, int] = {}
        self.goals_seen: set[str] = set()
        self.checked_invariants: set[str] = set()

    def should_stop(self) -> bool:
        return self._venue.cancelled() or self._venue.controls.state(self._player) is PlayerState.STOPPED

    def hold(self) -> None:
        while not self.should_stop():
            if self._venue.controls.state(self._player) is not PlayerState.PAUSED:
                return
            time.sleep(POLL_SECONDS)
        raise Interrupted

    def answered(self) -> None:
        self._answered.set()

    def allow(self, action: Action, seen: Observation) -> bool:
        return self._permissions.allow(action, seen)

    def witness(self, session: Session, action: Action | None) -> None:
        seen, prover = session.latest, self._venue.prover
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
        self.checked_invariants |= session.checked_invariants
        goals = [Goal(*goal) for goal in self._config.goals.items() if matches(goal[1], seen.text)]
        for goal in (*goals, *endings_and_secrets(seen, action)):
            self.goals_seen.add(goal.name)
            prover.routes.add(replace(replay, expects=goal))

    def judge(self, claim: Claim) -> Claim:
        return self._claims.add(claim)

    def keep(self, run: PersonaRun) -> None:
        venue = self._venue
        with suppress(StoreError):  # The ledger has said so, or the job's end will.
            Opinions(venue.store).save_run(run, venue.crew.game, venue.job)
        for index, life in enumerate(run.lives):
            over = run.ending is not Ending.PLAYING or index < len(run.lives) - 1
            unled = len(life.actions) - self._led.get(index, len(self._config.opening))
            if unled >= (1 if over else _ACTIONS_BETWEEN_LEADS) and (lead := as_lead(life)):
                self._led[index] = len(life.actions)
                venue.exchange.offer_lead(lead)
