"""Fixed, still there, or not known. It is called fixed only once every way of bringing it back has failed."""

import math
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from playtroupe.drivers.contract import Driver
from playtroupe.evidence.checkpoints import Checkpoints
from playtroupe.evidence.code_index import CodeIndex, probes_hit
from playtroupe.evidence.marking import code_of, failing_step, marked
from playtroupe.evidence.minimize import Minimizer
from playtroupe.evidence.replaying import Marks, Outcome, Trial, play
from playtroupe.evidence.screens import first_divergence, recorded
from playtroupe.evidence.session import Inside
from playtroupe.evidence.verify import rate_with_other_seeds
from playtroupe.model.actions import Action
from playtroupe.model.code.source import Code
from playtroupe.model.config import Config
from playtroupe.model.game import Clock
from playtroupe.model.observation import Observation
from playtroupe.model.replay import Goal, Rate, Replay
from playtroupe.model.results.checks import Standing
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.model.text import counted, last_lines
from playtroupe.oracles.judge import needs_variables
from playtroupe.oracles.masking import as_title, shape
from playtroupe.oracles.statements import Sources, same_text
from playtroupe.rechecking import repairs
from playtroupe.rechecking.changes import changes, step_name
from playtroupe.rechecking.experiments import BY_HAND, repeat
from playtroupe.rechecking.following import Followed, Follower, is_an_ending, says_it_is_over
from playtroupe.rechecking.old_failure import OldFailure
from playtroupe.rechecking.searching import search
from playtroupe.rechecking.ways import Walk, Walker, Way, way_of

_TRIES_ON_A_RUNNING_CLOCK = 3
_FEWEST_SEEDS, _SEEDS_AT_AN_UNKNOWN_RATE, _MOST_SEEDS, _SEEDS_FOR_A_ROUTE = 4, 40, 200, 20
_SEEDS_BEFORE_REPAIRS = 6
_CHANCE_OF_MISSING_IT = 0.01
_SECONDS_FOR_SEEDS, _SECONDS_FOR_VARIATIONS, _SECONDS_TO_SHRINK = 90, 20, 5


class Recheck(NamedTuple):
    standing: Standing
    """Never `REGRESSED`, which is for the caller to tell."""
    detail: str = ""
    diverged_at: int | None = None
    healed: Replay | None = None
    """The replay as today's game needs it, if that differs."""


class _Found(Exception):
    def __init__(self, recheck: Recheck) -> None:
        self.recheck = recheck


def seeds_needed(rate: Rate | None) -> int:
    """So many that a bug of this rate would show, allowing for a rate that was measured too high."""
    if rate is None:
        return _SEEDS_AT_AN_UNKNOWN_RATE
    if rate.reproduced >= rate.attempts:
        return _FEWEST_SEEDS
    if not rate.reproduced:
        return _MOST_SEEDS
    lowest = rate.reproduced / (rate.attempts + 2) * 0.7
    return min(_MOST_SEEDS, math.ceil(math.log(_CHANCE_OF_MISSING_IT) / math.log(1 - lowest)))


class _Rechecker:
    def __init__(self, driver: Driver, config: Config, replay: Replay, plain: Outcome, inside: bool) -> None:
        self._driver, self._config, self._replay, self._plain, self._inside = (
            driver,
            config,
            replay,
            plain,
            inside,
        )
        self._index = CodeIndex(code_of(driver, replay) if inside else Code())
        self._expected = replay.expects if isinstance(replay.expects, Symptom) else None
        self._failure = (
            OldFailure(self._expected, replay.origin, self._index, config) if self._expected else None
        )
        self._walker = Walker(driver, config, replay, self._index)
        self._follower = Follower(self._walker, replay, self._failure)
        self._best = self._first = self._follower.follow(way_of(replay), replay.setup)
        self._doubt = ""
        self._checkpoints: Marks = Checkpoints(driver, config)

    @property
    def instruments_attach(self) -> bool:
        return not self._index.code.probes or bool(probes_hit(self._first.walk.first))

    def _play(self, trial: Trial) -> Outcome:
        return play(self._driver, self._config, trial, None, self._checkpoints)

    def _bring_back(self, found: Replay, how: str, shrink: bool) -> None:
        """Ends the recheck, if a plain replay bears out what was seen."""
        if not (outcome := self._play(Trial(found, frames=True))).reproduced:
            self._doubt = "It showed once more, and then did not replay."
            return
        if self._expected:
            found = replace(found, expects=outcome.symptom, build=outcome.build)
        if shrink and self._expected and self._expected.kind is not Kind.HANG:
            deadline = time.monotonic() + _SECONDS_TO_SHRINK
            smaller = (
                Minimizer(found, self._play, lambda: time.monotonic() < deadline).run(found.setup.size).replay
            )
            if (again := self._play(Trial(smaller, frames=True))).reproduced:
                found, outcome = smaller, again
        healed = marked(
            self._driver, self._config, recorded(found, [outcome], self._config.volatile), self._inside
        )[0]
        if self._expected:
            rate = rate_with_other_seeds(healed, self._play)
            raise _Found(Recheck(Standing.STILL_FAILING, how, healed=replace(healed, other_seeds=rate)))
        raise _Found(Recheck(Standing.ROUTE_HOLDS, how, healed=healed))

    def _is_elsewhere(self, seen: Observation) -> bool:
        """A compiled game's crashes look alike from outside."""
        failure = self._failure
        known = failure and failure.spans and seen.signals and seen.signals.failures
        return bool(known and failure and not self._replay_has_a_statement and not failure.is_raised_in(seen))

    @property
    def _replay_has_a_statement(self) -> bool:
        return bool(self._expected and self._expected.statement)

    def _consider(self, followed: Followed, shrink: bool = False) -> None:
        walk = followed.walk
        last = walk.stops[-1].seen if walk.stops else walk.first
        if walk.reproduced and self._is_elsewhere(last):
            return
        if walk.reproduced:
            found = replace(self._replay.unmarked(), setup=walk.setup, actions=walk.actions)
            self._bring_back(
                found,
                "It takes more of the same steps now." if shrink else changes(self._replay, walk),
                shrink,
            )
        elif self._failure:
            self._look_for_a_hidden_failure(walk, self._failure)
        if not walk.reproduced and followed.progress > self._best.progress:
            self._best = followed

    def _look_for_a_hidden_failure(self, walk: Walk, failure: OldFailure) -> None:
        last = walk.stops[-1].seen if walk.stops else walk.first
        hidden = failure.hidden(last)
        if hidden and failure.is_raised_in(last):
            raise _Found(Recheck(Standing.STILL_FAILING, hidden))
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
            raise _Found(Recheck(Standing.STILL_FAILING, hidden))
        if any(its_step) and (hidden or (last.exit and walk.stops and not is_an_ending(walk.stops[-1]))):
            self._doubt = (
                f"The game can now end at that step, which may hide the error: {_last_words(last.text)}"
            )

    def _other_seeds(self, count: int) -> Iterator[Followed]:
        way, setup = self._best.walk.way, self._replay.setup
        deadline = time.monotonic() + _SECONDS_FOR_SEEDS
        for more in range(1, count + 1):
            if time.monotonic() > deadline:
                self._doubt = (
                    f"It depends on chance, and there was time for only {more - 1} of {count} seeds."
                )
                return
            yield self._follower.follow(way, replace(setup, seed=setup.seed + more))

    def _find_the_way(self) -> None:
        self._consider(self._first)
        if self._best.lost_at is None:
            return
        for followed in self._other_seeds(_SEEDS_BEFORE_REPAIRS):
            self._consider(followed)
            if self._best.lost_at is None:
                return
        for followed in self._follower.repaired(self._best):
            self._consider(followed)
            if followed.lost_at is None and not followed.walk.reproduced:
                break

    def _try_variations(self) -> None:
        """An input that was replaced may have been replaced by the wrong one, and the last may lead to a question."""
        walk, failure = self._best.walk, self._failure
        ways = [*repairs.repetitions(walk.way)]
        deadline = time.monotonic() + _SECONDS_FOR_VARIATIONS
        for way in takewhile(lambda _: time.monotonic() < deadline, ways):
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
        for index in () if self._best.lost_at is None else range(self._best.lost_at, len(walk.way))[:3]:
            ways += repairs.with_other_verbs(self._walker, walk, index)
        for way in takewhile(lambda _: time.monotonic() < deadline, ways):
            self._consider_only_a_failure(way, shrink=False)

    def _consider_only_a_failure(self, way: Way, shrink: bool) -> None:
        walk = self._walker.walk(way, self._best.walk.setup)
        error = self._expected.title.partition(":")[0] if self._expected else ""
        # Other steps may meet another bug, whose failing exit hides nothing.
        if walk.reproduced or not walk.other or error in walk.other.trace:
            self._consider(Followed(walk, 0), shrink)

    def _search(self, expected: Symptom, failure: OldFailure) -> None:
        walk, sources = self._best.walk, Sources(self._config.folder, self._config.target)
        legs = len(walk.stops) if self._best.lost_at is None else self._best.lost_at
        last_input = shape(walk.stops[-1].played[-1]) if walk.stops else ""
        met, ends_there = set(), bool(walk.stops and walk.stops[-1].seen.exit)

        def watch(_: Action | None, seen: Observation) -> None:
            self._walker.probes_hit |= (hit := probes_hit(seen))
            if seen.exit and failure.ran(hit) and not says_it_is_over(seen) and not ends_there:
                self._doubt = (
                    f"In a search, the game ended as the line that failed ran: {_last_words(seen.text)}"
                )

        for sighting in search(self._driver, self._config, walk, legs, self._index, failure.position, watch):
            seen, found = (
                sighting.symptom,
                replace(sighting.replay, expects=expected, build=self._replay.build),
            )
            if seen.signature in met or not sources.same_bug(expected, seen):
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
            elif failure.spans and (frames := self._play(Trial(found, inside=Inside.FAILURES)).failures):
                is_it = failure.is_among(frames)
            elif not (
                is_it := same_input
                or bool(expected.site and not expected.is_in_code)
                or " in " in expected.identity
            ):
                self._doubt = f"A search met a failure that may be the same: {seen.title}"
            if is_it:
                self._bring_back(
                    found, "The old steps miss it now, and a search found it again.", shrink=True
                )

    def _astray(self) -> Recheck:
        walk, lost_at = self._first.walk, self._first.lost_at
        if self._best.progress > self._first.progress:
            walk, lost_at = self._best.walk, self._best.lost_at
        standing = Standing.NOT_JUDGED if self._expected else Standing.ROUTE_BROKEN
        leg = walk.way[min(lost_at or 0, len(walk.way) - 1)] if walk.way else None
        step = max((each.step for each in walk.way[: (lost_at or 0) + 1]), default=0)
        stop = walk.stops[-1] if walk.stops else None
        if stop and stop.seen.over and len(walk.stops) - 1 == lost_at:
            why = f": {stop.symptom.title}" if stop.symptom else "."
            return Recheck(standing, f"The game now ends at {step_name(self._replay, step)}{why}", step)
        if not self._expected and lost_at == len(walk.way) - 1:
            return Recheck(standing, "Its goal does not show at the end.")
        was = leg and (f"chose “{leg.mark.chose}”" if leg.mark.chose else leg.saw and f"showed “{leg.saw}”")
        where = f"{step_name(self._replay, step)}{f', where it once {was}' if was else ''}"
        return Recheck(
            standing, f"The game now goes another way from {where}, and the way was not found again.", step
        )

    def _same_chances(self) -> bool:
        """The screens show what the seed decides, and are as they were. The random numbers then are too."""
        frames, replay = self._plain.frames[: failing_step(self._replay)], self._replay
        before = replace(replay, hashes=replay.hashes[: len(frames)])
        if not before.hashes or first_divergence(before, frames, self._config.volatile):
            return False
        other = replace(replay, setup=replace(replay.setup, seed=replay.setup.seed + 1))
        return bool(
            first_divergence(before, self._play(Trial(other, frames=True)).frames, self._config.volatile)
        )

    def _of_a_finding(self, expected: Symptom, failure: OldFailure) -> Recheck:
        self._find_the_way()
        walk, rate = self._best.walk, self._replay.other_seeds
        other = walk.other
        at_the_end = self._best.lost_at in (None, len(walk.way) - 1) and len(walk.stops) == len(walk.way)
        its_own_step = not walk.stops or walk.stops[-1].offered or not walk.way[-1].mark.chose
        if (
            other
            and not other.is_suspicion
            and at_the_end
            and its_own_step
            and walk.setup == self._replay.setup
        ):
            return Recheck(Standing.STILL_FAILING, f"It now fails in another way: {other.title}")
        rare = rate is not None and not rate.reproduced and not self._same_chances()
        seeds = seeds_needed(rate) if rare or rate is None or rate.reproduced else _SEEDS_FOR_A_ROUTE
        for followed in self._other_seeds(seeds):
            self._consider(followed)
        if expected.kind is not Kind.REPORTED:  # By another way, its quote may be rightly shown.
            self._try_variations()
            self._search(expected, failure)
        if self._best.lost_at is not None:
            return self._astray()
        walk = self._best.walk
        if needs_variables(expected) and expected.identity not in walk.checked_rules:
            self._doubt = "The variables that the rule names could not be read."
        held = failure.ran(self._walker.probes_hit)
        if not self._replay.fixed and failure.position is not None and not held:
            self._doubt = f"The line that failed did not run, though its steps were taken. {BY_HAND}"
        if not self._replay.fixed and rare and not failure.has_changed:
            self._doubt = f"It is too rare to rule out, and the random numbers may have changed. {BY_HAND}"
        if self._doubt:
            return Recheck(Standing.NOT_JUDGED, self._doubt)
        evidence = (
            "The code that failed ran again and held" if held or failure.spans else "The same way was taken"
        )
        others = counted(seeds, "other seed")
        tried = (
            f"{others} did not bring"
            if expected.kind is Kind.REPORTED
            else f"neither {others} nor a search brought"
        )
        detail = f"{evidence}, and {tried} it back."
        return Recheck(Standing.FIXED, f"{detail} {changes(self._replay, walk)}".strip())

    def run(self) -> Recheck:
        try:
            if self._expected and self._failure:
                return self._of_a_finding(self._expected, self._failure)
            self._find_the_way()
            for followed in self._other_seeds(_SEEDS_FOR_A_ROUTE):
                self._consider(followed)
        except _Found as found:
            return found.recheck
        return self._astray()


def _last_words(screen: str) -> str:
    return as_title(last_lines(screen, 2))


def _failed_start(replay: Replay, plain: Outcome) -> str:
    """What the game says, if it now ends before it takes any input."""
    if len(plain.frames) > 1 or not replay.actions:
        return ""
    if not plain.screen.strip():
        return "it ends at once, and shows nothing"
    return (
        plain.symptom.title.removeprefix("Fails to start: ") if plain.symptom else (_last_words(plain.screen))
    )


def recheck(driver: Driver, config: Config, replay: Replay, inside: bool = True) -> Recheck:
    """Without `inside`, no instruments are used."""
    is_route = isinstance(replay.expects, Goal)
    for _ in range(1 if replay.setup.clock is Clock.VIRTUAL else _TRIES_ON_A_RUNNING_CLOCK):
        if (plain := play(driver, config, Trial(replay, frames=True))).reproduced:
            return Recheck(Standing.ROUTE_HOLDS if is_route else Standing.STILL_FAILING)
    if error := _failed_start(replay, plain):
        standing = Standing.ROUTE_BROKEN if is_route else Standing.NOT_JUDGED
        return Recheck(standing, f"The game no longer starts: {error}", 0)
    # A softlock is told by its way, as a failure is.
    if isinstance(expected := replay.expects, Symptom) and expected.experiment - {Kind.SOFTLOCK}:
        return Recheck(*repeat(driver, config, replay, expected, plain))
    rechecker = _Rechecker(driver, config, replay, plain, inside)
    return (
        rechecker if rechecker.instruments_attach else _Rechecker(driver, config, replay, plain, False)
    ).run()
