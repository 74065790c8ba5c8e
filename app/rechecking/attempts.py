"""The ways of bringing a bug back in a changed game: its own steps, other seeds, repairs, repeats and a search."""

import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, takewhile
from typing import NamedTuple

from playtroupe.drivers.contract import Driver
from playtroupe.evidence.checkpoints import Checkpoints
from playtroupe.evidence.code_index import CodeIndex, probes_hit
from playtroupe.evidence.marking import code_of, failing_step, marked
from playtroupe.evidence.minimize import Minimizer
from playtroupe.evidence.replaying import Marks, Outcome, Trial, play
from playtroupe.evidence.screens import recorded
from playtroupe.evidence.session import Inside
from playtroupe.evidence.verify import rate_with_other_seeds
from playtroupe.model.actions import Action
from playtroupe.model.code.source import Code
from playtroupe.model.config import Config
from playtroupe.model.observation import Observation
from playtroupe.model.replay import Origin, Replay
from playtroupe.model.results.checks import Standing
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.model.text import last_lines
from playtroupe.oracles.masking import as_title, shape
from playtroupe.oracles.statements import Sources, same_text
from playtroupe.rechecking import repairs, searching
from playtroupe.rechecking.changes import changes
from playtroupe.rechecking.following import Followed, Follower, is_an_ending, says_it_is_over
from playtroupe.rechecking.old_failure import OldFailure
from playtroupe.rechecking.pressure import Pressure
from playtroupe.rechecking.ways import Walk, Walker, Way, way_of

_SEEDS_BEFORE_REPAIRS = 6
_SECONDS_FOR_SEEDS, _SECONDS_FOR_VARIATIONS, _SECONDS_TO_SHRINK = 90, 20, 5
# The last steps are repeated for about a second.
_FEWEST_REPEATS, _MOST_REPEATS = 20, 300
_FOUND_AGAIN = "The old steps miss it now, and a search found it again."


class Recheck(NamedTuple):
    standing: Standing
    """Never `REGRESSED`, which is for the caller to tell."""
    detail: str = ""
    diverged_at: int | None = None
    healed: Replay | None = None
    """The replay as today's game needs it, if that differs."""


class Found(Exception):
    def __init__(self, recheck: Recheck) -> None:
        self.recheck = recheck


class Attempts:
    """Each raises `Found` if it brings the failure back, or reaches the goal."""

    def __init__(self, driver: Driver, config: Config, replay: Replay, inside: bool) -> None:
        self._driver, self._config, self._replay, self._inside = driver, config, replay, inside
        self.index = CodeIndex(code_of(driver, replay) if inside else Code())
        self._expected = replay.expects if isinstance(replay.expects, Symptom) else None
        origin = replay.origin or Origin()
        self.failure = self.pressure = None
        if expected := self._expected:
            self.failure = OldFailure(expected, origin, self.index, config)
            self.pressure = Pressure(expected, origin.stakes or (), failing_step(replay), config)
        self.walker = Walker(driver, config, replay, self.index)
        self._follower = Follower(self.walker, replay, self.failure)
        self.best = self.first = self._follower.follow(way_of(replay), replay.setup)
        self.doubt = ""
        """Why, though it has not come back, it may still be there."""
        self._checkpoints: Marks = Checkpoints(driver, config)

    @property
    def instruments_attach(self) -> bool:
        return not self.index.code.probes or bool(probes_hit(self.first.walk.first))

    def play(self, trial: Trial) -> Outcome:
        return play(self._driver, self._config, trial, None, self._checkpoints)

    def _bring_back(self, found: Replay, how: str, shrink: bool) -> None:
        """Ends the recheck, if a plain replay bears out what was seen."""
        if not (outcome := self.play(Trial(found, frames=True))).reproduced:
            self.doubt = "It showed once more, and then did not replay."
            return
        if self._expected:
            found = replace(found, expects=outcome.symptom, build=outcome.build)
        if shrink and self._expected and self._expected.kind is not Kind.HANG:
            deadline = time.monotonic() + _SECONDS_TO_SHRINK
            smaller = (
                Minimizer(found, self.play, lambda: time.monotonic() < deadline).run(found.setup.size).replay
            )
            if (again := self.play(Trial(smaller, frames=True))).reproduced:
                found, outcome = smaller, again
        healed = marked(
            self._driver, self._config, recorded(found, [outcome], self._config.volatile), self._inside
        )[0]
        if self._expected:
            rate = rate_with_other_seeds(healed, self.play)
            raise Found(Recheck(Standing.STILL_FAILING, how, healed=replace(healed, other_seeds=rate)))
        raise Found(Recheck(Standing.ROUTE_HOLDS, how, healed=healed))

    def _is_elsewhere(self, seen: Observation) -> bool:
        """A compiled game's crashes look alike from outside."""
        failure = self.failure
        known = failure and failure.spans and seen.signals and seen.signals.failures
        return bool(known and failure and not self._replay_has_a_statement and not failure.is_raised_in(seen))

    @property
    def _replay_has_a_statement(self) -> bool:
        return bool(self._expected and self._expected.statement)

    def consider(self, followed: Followed, shrink: bool = False) -> None:
        walk = followed.walk
        if walk.reproduced and self._is_elsewhere(walk.last):
            return
        if self.pressure:
            self.pressure.note(walk)
        if walk.reproduced:
            found = replace(self._replay.unmarked(), setup=walk.setup, actions=walk.actions)
            self._bring_back(
                found,
                "It takes more of the same steps now." if shrink else changes(self._replay, walk),
                shrink,
            )
        elif self.failure:
            self._look_for_a_hidden_failure(walk, self.failure)
        if not walk.reproduced and followed.progress > self.best.progress:
            self.best = followed

    def _look_for_a_hidden_failure(self, walk: Walk, failure: OldFailure) -> None:
        if walk.other and walk.other.statement and not walk.other.swallowed:
            return  # That is another bug, in plain sight.
        last = walk.last
        hidden = failure.hidden(last)
        if hidden and failure.is_raised_in(last):
            raise Found(Recheck(Standing.STILL_FAILING, hidden))
        if failure.sees_errors and failure.spans:
            return
        # From outside it counts only at the step that failed, or at a question that this step now asks.
        its_step = [
            stop.leg.step == failing_step(self._replay)
            and not stop.leg.changed
            and (stop.offered or not stop.leg.mark.chose)
            for stop in walk.stops[-2:]
        ] or [not walk.way]
        if hidden and its_step[-1]:
            raise Found(Recheck(Standing.STILL_FAILING, hidden))
        if any(its_step) and (hidden or (last.exit and walk.stops and not is_an_ending(walk.stops[-1]))):
            self.doubt = (
                f"The game can now end at that step, which may hide the error: {last_words(last.text)}"
            )

    def other_seeds(self, count: int) -> Iterator[Followed]:
        way, setup = self.best.walk.way, self._replay.setup
        deadline = time.monotonic() + _SECONDS_FOR_SEEDS
        for more in range(1, count + 1):
            if time.monotonic() > deadline:
                self.doubt = f"It depends on chance, and there was time for only {more - 1} of {count} seeds."
                return
            yield self._follower.follow(way, replace(setup, seed=setup.seed + more))

    def find_the_way(self) -> None:
        self.consider(self.first)
        if self.best.lost_at is None:
            return
        for followed in self.other_seeds(_SEEDS_BEFORE_REPAIRS):
            self.consider(followed)
            if self.best.lost_at is None:
                return
        for followed in self._follower.repaired(self.best):
            self.consider(followed)
            if followed.lost_at is None and not followed.walk.reproduced:
                break

    def try_variations(self) -> None:
        """An input that was replaced may have been replaced by the wrong one, and the last may lead to a question."""
        walk, failure = self.best.walk, self.failure
        seconds_a_step = min((stop.seen.seconds for stop in walk.stops), default=0.0)
        repeats = max(_FEWEST_REPEATS, min(_MOST_REPEATS, int(1 / max(seconds_a_step, 1e-6))))
        harder = self.pressure.harder_ways(walk) if self.pressure else ()
        deadline = time.monotonic() + _SECONDS_FOR_VARIATIONS
        for way in chain(repairs.repetitions(walk.way, repeats), harder):
            if time.monotonic() + len(way) * seconds_a_step < deadline:
                self._consider_only_a_failure(way, shrink=True)
        ways = [
            way
            for index, leg in enumerate(walk.way[: len(walk.stops)])
            if leg.step and leg.changed
            for way in repairs.replaced_at(walk, index)
        ]
        if walk.stops and failure and not failure.ran(probes_hit(walk.stops[-1].seen)):
            ways += repairs.repairs(walk, len(walk.way) - 1)
        # A wrong verb may well be understood, so these count only if they fail.
        for index in () if self.best.lost_at is None else range(self.best.lost_at, len(walk.way))[:3]:
            ways += repairs.with_other_verbs(self.walker, walk, index)
        for way in takewhile(lambda _: time.monotonic() < deadline, ways):
            self._consider_only_a_failure(way, shrink=False)

    def _consider_only_a_failure(self, way: Way, shrink: bool) -> None:
        walk = self.walker.walk(way, self.best.walk.setup)
        error = self._expected.title.partition(":")[0] if self._expected else ""
        # Other steps may meet another bug, whose failing exit hides nothing.
        if walk.reproduced or not walk.other or error in walk.other.trace:
            self.consider(Followed(walk, 0), shrink)

    def search(self, expected: Symptom, failure: OldFailure) -> None:
        walk, sources = self.best.walk, Sources(self._config.folder, self._config.target)
        legs = len(walk.stops) if self.best.lost_at is None else self.best.lost_at
        last_input = shape(walk.stops[-1].played[-1]) if walk.stops else ""
        met, ends_there = set(), bool(walk.stops and walk.stops[-1].seen.exit)

        def watch(_: Action | None, seen: Observation) -> None:
            self.walker.probes_hit |= (hit := probes_hit(seen))
            if seen.exit and failure.ran(hit) and not says_it_is_over(seen) and not ends_there:
                self.doubt = (
                    f"In a search, the game ended as the line that failed ran: {last_words(seen.text)}"
                )

        for sighting in searching.search(
            self._driver,
            self._config,
            walk,
            legs,
            self.index,
            failure.position,
            watch,
            expected.experiment & {Kind.RULE},
        ):
            seen, found = (
                sighting.symptom,
                replace(sighting.replay, expects=expected, build=self._replay.build),
            )
            if expected.rule_name and seen.same_failure(expected):
                self._bring_back(replace(found, expects=seen), _FOUND_AGAIN, shrink=True)
            if expected.rule_name or seen.signature in met or not sources.same_bug(expected, seen):
                continue
            met.add(seen.signature)
            same_input = (
                shape(found.actions[failing_step(found) - 1] if found.actions else None) == last_input
            )
            if expected.statement and seen.statement:
                is_it = (
                    same_input
                    or failure.position is not None
                    or same_text(expected.statement, seen.statement)
                )
            elif failure.spans and (frames := self.play(Trial(found, inside=Inside.FAILURES)).failures):
                is_it = failure.is_among(frames)
            elif not (
                is_it := same_input
                or bool(expected.site and not expected.is_in_code)
                or " in " in expected.identity
            ):
                self.doubt = f"A search met a failure that may be the same: {seen.title}"
            if is_it:
                self._bring_back(found, _FOUND_AGAIN, shrink=True)


def last_words(screen: str) -> str:
    return as_title(last_lines(screen, 2))
