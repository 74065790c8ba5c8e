"""Plays whole games in a worker. A play depends only on its number, so any worker gives the same one."""

import random
import time
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import replace

from playtroupe.drivers.contract import FULL_PATIENCE, Driver, Episode, StartsWarm
from playtroupe.evidence.checkpoints import Checkpoints
from playtroupe.evidence.session import Inside, Session
from playtroupe.model.actions import Action
from playtroupe.model.config import Config
from playtroupe.model.errors import Interrupted
from playtroupe.model.game import Setup
from playtroupe.model.observation import Activity
from playtroupe.model.replay import Replay
from playtroupe.model.results.balance import CASUAL, CRASHED, CUT_SHORT, SKILLED
from playtroupe.model.results.events import Acted
from playtroupe.model.results.rule_checks import RuleChecks
from playtroupe.model.secret_names import types_a_secret
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.oracles.plan.rules import count
from playtroupe.oracles.plan.scripts import follow
from playtroupe.search.batches import Sighting
from playtroupe.search.player import Permissions
from playtroupe.simulation import skill
from playtroupe.simulation.records import (
    FORK,
    PLAYS_IN_DETAIL,
    PRACTICE,
    SAMPLE,
    Batch,
    Played,
    Question,
    Report,
    seed_of,
)
from playtroupe.simulation.watching import Watcher

_STUCK_STEPS, _STUCK_STEPS_IN_A_WINDOW, _STEPS_BEFORE_LEAVING = 100, 40, 30
_SECONDS_BETWEEN_SAMPLES, _MOST_PEAKS = 0.1, 300
_FIRST_CHECKS, _PLAYS_BETWEEN_CHECKS = 8, 50
_FATAL = (
    *(Kind.CRASH, Kind.EXCEPTION, Kind.HANG, Kind.OUTPUT_FLOOD),
    *(Kind.RESOURCE_LIMIT, Kind.STARTUP_FAILURE, Kind.OUT_OF_WORLD),
)


class _Play:
    """One game, or the rest of one, with whoever makes its moves."""

    def __init__(
        self, config: Config, batch: Batch, session: Session, watcher: Watcher, chance: random.Random
    ):
        self._config, self._batch, self._permissions = config, batch, Permissions(config)
        self.session, self.watcher, self._chance = session, watcher, chance
        self.symptoms: dict[str, tuple[Symptom, int, str]] = {}
        """By signature, each with the step and the screen at which it first showed."""
        self.checks = RuleChecks()
        self._has_left = False
        self.course = 0
        """A hash of all its screens."""

    def take_in(self, action: Action | None) -> None:
        session = self.session
        self.watcher.see(action, session)
        self.course = hash((self.course, session.latest.text))
        for each in (*session.symptoms, *session.suspicions):
            self.symptoms.setdefault(each.signature, (each, len(session.actions), session.latest.text))

    def _allows(self, action: Action) -> bool:
        session = self.session
        return self._permissions.allow(action, session.latest) and not types_a_secret(
            session.actions, action, self._config.secrets
        )

    def _one_move(self) -> tuple[Action, ...]:
        watcher, orders = self.watcher, self._batch.orders
        moves = {label: inputs for label, inputs in watcher.offer.moves.items() if self._allows(inputs[0])}
        if not moves and self._permissions.only:
            moves = {str(each): (each,) for each in self._permissions.only}
        if not moves or (watcher.idle >= _STEPS_BEFORE_LEAVING and not self.session.latest.surface):
            # A shop may be left by an option that reads like quitting.
            ways_out = [inputs for inputs in watcher.offer.ways_out.values() if self._allows(inputs[0])]
            if ways_out or not moves:
                self._has_left = True
                return self._chance.choice(ways_out) if ways_out else ()
        self._has_left &= "yes" in moves  # It may ask whether the player is sure.
        labels = list(moves)
        if self.session.latest.surface:
            # Its steps are costly, and it shows plainly when a move has done nothing.
            labels = [each for each in labels if each not in watcher.in_vain] or labels
        if orders.player == SKILLED:
            return moves[skill.choose(watcher, labels, orders, self._chance, self._batch.purpose == PRACTICE)]
        return moves[self._chance.choice(labels)]

    def moves(self) -> Generator[Action, None, None]:
        """A player of the plan is asked again whenever it returns. If it made no move, the casual player makes one."""
        name = self._batch.orders.player
        yield from self._config.opening[len(self.session.actions) :]
        while not self.checks.faults:
            made = len(self.session.actions)
            if name not in (CASUAL, SKILLED) and (moment := self.session.moment):
                seed = self._chance.getrandbits(48)
                ending = yield from follow(name, moment, lambda: self.session.moment, seed)
                count(self.checks, ending.reply, moment.process.plan.name)
            if len(self.session.actions) == made:
                if not (inputs := self._one_move()):
                    return
                yield from inputs

    def why_it_stops(self) -> tuple[str, str] | None:
        """The play's state and the reason, unless it goes on."""
        session, watcher = self.session, self.watcher
        seen = session.latest
        if session.probe:
            return None
        if seen.activity is not Activity.READY and any(each.kind in _FATAL for each in session.symptoms):
            return CRASHED, ""
        if watcher.is_over:
            had_to_leave = self._has_left and seen.exit
            return (CUT_SHORT, "only leaving the game was left") if had_to_leave else ("", "")
        if seen.over:
            return CUT_SHORT, "the game stopped answering"
        if watcher.idle >= (_STUCK_STEPS_IN_A_WINDOW if seen.surface else _STUCK_STEPS):
            where = watcher.offer.question or watcher.played.place
            return CUT_SHORT, f"no move led on from “{where}”" if where else "no move led on"
        if watcher.actions >= self._batch.orders.most_actions:
            return CUT_SHORT, f"it was still going after {watcher.actions:,} actions"
        return None

    def steps(self) -> Iterator[Action]:
        """Plays to the end. Each action has been played when it is given."""
        with closing(self.moves()) as moves:
            while not (stop := self.why_it_stops()):
                if not (action := self.session.probe or next(moves, None)) or not self.session.takes(action):
                    stop = CUT_SHORT, "the player had no move"
                    break
                self.session.act(action, draws=False)
                self.take_in(action)
                yield action
        if stop[0]:
            self.watcher.is_over = False
            self.watcher.played.state, self.watcher.played.why = stop


class Simulator:
    def __init__(self, driver: Driver, config: Config, inside: bool) -> None:
        self._config = config
        # With a list of keys, no oracle tries them all to look for a softlock. Ordinary play would not.
        launch = config.model_copy(update={"keys": ()})
        watching = frozenset({Kind.RULE} if config.test_plan else ())
        seen = Inside.SIGNALS if inside else Inside.NOTHING
        self._checkpoints = Checkpoints[bool](driver, launch, seen, watching, pictures=False, rehearses=True)
        self._driver, self._launch, self._inside, self._watching = driver, launch, seen, watching
        self._peaks: dict[str, float] = {}
        self._report, self._next_sample = Report(), 0.0
        self._sightings: dict[str, Sighting] = {}
        self._warm = driver if isinstance(driver, StartsWarm) else None
        self._warm_plays = 0

    def run(self, batch: Batch) -> Report:
        report = self._report = Report()
        self._sightings = {}
        with suppress(Interrupted):
            for number in batch.numbers:
                report.plays.append(
                    self._fork(batch, number) if batch.purpose == FORK else self._play(batch, number)
                )
        report.sightings = list(self._sightings.values())
        return report

    def _begin(self, batch: Batch, number: int, session: Session) -> _Play:
        chance = random.Random(f"moves {session.setup.seed}")
        watcher = Watcher(self._config, chance, batch.purpose == SAMPLE and number < PLAYS_IN_DETAIL)
        play = _Play(self._config, batch, session, watcher, chance)
        play.take_in(None)
        return play

    def _show(self, batch: Batch, play: _Play, action: Action) -> None:
        self._report.actions += 1
        if batch.orders.live and (now := time.monotonic()) >= self._next_sample:
            self._next_sample = now + _SECONDS_BETWEEN_SAMPLES
            seen = replace(play.session.latest, printed="", signals=None)
            doing = {SAMPLE: "plays", PRACTICE: "practises", FORK: "tries each option"}[batch.purpose]
            self._report.steps.append(Acted(0, batch.orders.player, "play whole games", action, doing, seen))

    def _to_the_end(self, batch: Batch, play: _Play) -> _Play:
        for action in play.steps():
            self._show(batch, play, action)
        return play

    def _record(self, batch: Batch, play: _Play) -> Played:
        session, played = play.session, play.watcher.finish(batch.orders.groupings)
        self._report.faults |= play.checks.faults | session.take_rule_checks().faults
        self._report.notes.update(session.latest.notes)
        for signature, (symptom, length, screen) in play.symptoms.items():
            known = self._sightings.get(signature)
            if not known or length < len(known.replay.actions):
                replay = Replay(session.setup, tuple(session.actions[:length]), symptom)
                self._sightings[signature] = Sighting(symptom, replay, screen, known.count if known else 0)
            self._sightings[signature].count += 1
        played.symptoms = tuple(replace(each, trace="") for each, *_ in play.symptoms.values())
        played.has_cheated = session.has_cheated
        return played

    def _session(self, setup: Setup, episode: Episode | None = None) -> Session:
        return Session(
            self._driver, self._launch, setup, inside=self._inside, episode=episode, draws=False,
            watching=self._watching, pictures=False, rehearses=True,
        )  # fmt: skip

    def _replays(self, play: _Play) -> bool:
        with self._session(play.session.setup) as fresh:
            course = hash((0, fresh.latest.text))
            for action in play.session.actions:
                if fresh.takes(action):
                    course = hash((course, fresh.act(action, draws=False).text))
        return course == play.course

    def _play_warm(self, batch: Batch, number: int, setup: Setup) -> _Play | None:
        """Some are played again from a fresh launch. If one then differs, there are no more."""
        if not (self._warm and (episode := self._warm.start_warm(setup, self._inside is Inside.SIGNALS))):
            return None
        with self._session(setup, episode) as session:
            play = self._to_the_end(batch, self._begin(batch, number, session))
        self._warm_plays += 1
        is_due = self._warm_plays <= _FIRST_CHECKS or not self._warm_plays % _PLAYS_BETWEEN_CHECKS
        if is_due and not self._replays(play):
            self._warm = None
        return play if self._warm else None

    def _play(self, batch: Batch, number: int) -> Played:
        setup = replace(batch.orders.setup, seed=seed_of(batch.orders.setup.seed, batch.purpose, number))
        if not (play := self._play_warm(batch, number, setup)):
            with self._session(setup) as session:
                play = self._to_the_end(batch, self._begin(batch, number, session))
        played = self._record(batch, play)
        for name, peak in played.peaks.items() if batch.purpose == SAMPLE else ():
            is_new = name not in self._peaks and len(self._peaks) < _MOST_PEAKS
            if is_new or peak > self._peaks.get(name, peak):
                self._peaks[name], played.replay = peak, Replay(setup, tuple(play.session.actions))
        return played

    def _fork(self, batch: Batch, number: int) -> Played:
        """Plays until one of the questions comes up, and then plays on from there once for each option."""
        setup = replace(batch.orders.setup, seed=seed_of(batch.orders.setup.seed, FORK, number))
        question = batch.questions[number % len(batch.questions)]
        with self._checkpoints.start(setup, (), FULL_PATIENCE)[0] as session:
            trunk = self._begin(batch, number, session)
            if not self._reach(batch, trunk, question):
                return Played()
            self._checkpoints.keep(session, lambda: True)
            way = tuple(session.actions)
        branches = {}
        for label, inputs in trunk.watcher.offer.moves.items():
            with self._checkpoints.start(setup, way, FULL_PATIENCE)[0] as session:
                for action in way[len(session.actions) :]:
                    if session.takes(action):
                        session.act(action, draws=False)
                chance = random.Random(f"fork {setup.seed}")
                play = _Play(self._config, batch, session, trunk.watcher.copy(chance), chance)
                for action in inputs:
                    if not session.takes(action):
                        return Played()
                    session.act(action, draws=False)
                    play.take_in(action)
                branches[label] = self._record(batch, self._to_the_end(batch, play))
        return Played(branches=(question, branches))

    def _reach(self, batch: Batch, play: _Play, question: Question) -> bool:
        def is_there() -> bool:
            has_begun = len(play.session.actions) >= len(self._config.opening)
            return has_begun and play.watcher.offer.identity == question and not play.why_it_stops()

        if is_there():
            return True
        for action in play.steps():
            self._show(batch, play, action)
            if is_there():
                return True
        return False
