"""Fixed, still there, or not known. It is called fixed only once every way of bringing it back has failed."""

import math
from dataclasses import replace

from playtroupe.drivers.contract import Driver
from playtroupe.evidence.marking import failing_step
from playtroupe.evidence.replaying import Outcome, Trial, play
from playtroupe.evidence.screens import first_divergence
from playtroupe.evidence.stakes import is_of_a_rule
from playtroupe.model.config import Config
from playtroupe.model.game import Clock
from playtroupe.model.replay import Goal, Origin, Rate, Replay
from playtroupe.model.results.checks import Standing
from playtroupe.model.symptoms import FAILS_TO_START, Kind, Symptom
from playtroupe.model.text import counted
from playtroupe.oracles.game_files import GameFiles
from playtroupe.oracles.plan.failures import DOES_NOT_APPLY
from playtroupe.oracles.ruling import Answer, Ruling
from playtroupe.oracles.suspicions import is_trap
from playtroupe.rechecking import repairs
from playtroupe.rechecking.attempts import Attempts, Found, Recheck, last_words
from playtroupe.rechecking.changes import changes, step_name
from playtroupe.rechecking.experiments import by_hand, repeat
from playtroupe.rechecking.old_failure import OldFailure
from playtroupe.rechecking.quotes import ruling_on_a_quote, ruling_on_silence

_TRIES_ON_A_RUNNING_CLOCK = 3
_FEWEST_SEEDS, _SEEDS_AT_AN_UNKNOWN_RATE, _MOST_SEEDS, _SEEDS_FOR_A_ROUTE = 4, 40, 200, 20
_CHANCE_OF_MISSING_IT = 0.01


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
    def __init__(self, attempts: Attempts, config: Config, replay: Replay, plain: Outcome) -> None:
        self._attempts, self._config, self._replay, self._plain = attempts, config, replay, plain
        self._expected = replay.expects if isinstance(replay.expects, Symptom) else None
        self._origin = replay.origin or Origin()

    def _astray(self) -> Recheck:
        walk, lost_at = self._attempts.first.walk, self._attempts.first.lost_at
        if self._attempts.best.progress > self._attempts.first.progress:
            walk, lost_at = self._attempts.best.walk, self._attempts.best.lost_at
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

    def _looks_as_it_did(self) -> bool:
        """Up to the step that failed."""
        frames, replay = self._plain.frames[: failing_step(self._replay)], self._replay
        before = replace(replay, hashes=replay.hashes[: len(frames)])
        return bool(before.hashes) and not first_divergence(before, frames, self._config.volatile)

    def _same_chances(self) -> bool:
        """The screens show what the seed decides, and are as they were. The random numbers then are too."""
        if not self._looks_as_it_did():
            return False
        replay = self._replay
        before = replace(replay, hashes=replay.hashes[: failing_step(replay)])
        other = replace(replay, setup=replace(replay.setup, seed=replay.setup.seed + 1))
        return bool(
            first_divergence(
                before, self._attempts.play(Trial(other, frames=True)).frames, self._config.volatile
            )
        )

    def _ruling(self, expected: Symptom) -> Ruling:
        """The oracle's answer at the step that failed. A refusal may not show a rule's values, and a look may."""
        walk = self._attempts.best.walk
        if walk.ruling.answer is Answer.NOT_CHECKED and is_of_a_rule(expected):
            for longer in (self._attempts.walker.walk(way, walk.setup) for way in repairs.with_a_look(walk)):
                if (
                    longer.ruling.answer is Answer.HELD
                    and longer.actions[: len(walk.actions)] == walk.actions
                ):
                    return longer.ruling
        return walk.ruling

    def _lack_of_evidence(self, expected: Symptom, ruling: Ruling) -> str:
        """Why the step shows no fix, though the bug does not show either."""
        attempts = self._attempts
        if ruling.answer is Answer.HELD and expected.kind is Kind.REPORTED:
            files = GameFiles(self._config.folder)
            ruling = ruling_on_a_quote(expected, self._origin, attempts.best.walk.last, attempts.index, files)
        if ruling.why == DOES_NOT_APPLY:
            ruling = ruling_on_silence(self._origin, attempts.best.walk, GameFiles(self._config.folder))
        if ruling.answer is Answer.BROKEN and ruling.why:
            raise Found(Recheck(Standing.STILL_FAILING, ruling.why))
        if ruling.answer is not Answer.HELD:
            return ruling.why or "It may still show at that step."
        if attempts.failure and attempts.failure.is_swallowed_in(attempts.best.walk.last):
            return "The line that failed still raises its error, and a handler for all errors now takes it."
        return attempts.pressure.shortfall(attempts.best.walk) if attempts.pressure else ""

    def _first_doubts(self, expected: Symptom, failure: OldFailure, rare: bool) -> str:
        """What stands against calling it fixed for the first time. Once it has been, these no longer count."""
        if failure.position is not None and not failure.ran(self._attempts.walker.probes_hit):
            return "The line that failed did not run, though its steps were taken."
        if rare and not failure.has_changed:
            return "It is too rare to rule out, and the random numbers may have changed."
        by_numbers = is_of_a_rule(expected) or expected.kind is Kind.REPORTED
        if by_numbers and self._origin.stakes is None and not self._looks_as_it_did():
            return (
                "The screens before that step have changed, and its file does not say how the numbers stood."
            )
        return ""

    def _verdict(self, expected: Symptom, failure: OldFailure, rare: bool, seeds: int) -> Recheck:
        """Once nothing has brought it back."""
        replay, ruling = self._replay, self._ruling(expected)
        is_unchecked = expected.rule_name and ruling.why != DOES_NOT_APPLY
        if ruling.answer is not Answer.HELD and (is_of_a_rule(expected) or is_unchecked):
            # No mark excuses this: without its rule, the file could never fail again.
            return Recheck(Standing.NOT_JUDGED, ruling.why or "Its rule may still be broken.")
        gap = "" if replay.is_vouched_for else self._lack_of_evidence(expected, ruling)
        if not (gap or replay.fixed):
            gap = self._first_doubts(expected, failure, rare)
        if gap or self._attempts.doubt:
            return Recheck(Standing.NOT_JUDGED, f"{gap} {by_hand(replay)}" if gap else self._attempts.doubt)
        if ruling.why == DOES_NOT_APPLY:
            evidence = "The game no longer does what its rule objected to"
        elif is_of_a_rule(expected) or expected.rule_name:
            evidence = "Its rule was checked again and held"
        elif replay.is_vouched_for:
            evidence = "It is marked as fixed, the same way was taken"
        elif failure.is_raised_in(self._attempts.best.walk.last):
            evidence = "The game now handles the error and plays on"
        else:
            evidence = (
                "The code that failed ran again and held" if failure.spans else "The same way was taken"
            )
        others = counted(seeds, "other seed")
        tried = (
            f"{others} did not bring"
            if expected.kind is Kind.REPORTED
            else f"neither {others} nor a search brought"
        )
        detail = f"{evidence}, and {tried} it back. {changes(replay, self._attempts.best.walk)}"
        return Recheck(Standing.FIXED, detail.strip())

    def _of_a_finding(self, expected: Symptom, failure: OldFailure) -> Recheck:
        self._attempts.find_the_way()
        walk, rate = self._attempts.best.walk, self._replay.other_seeds
        other = walk.other
        at_the_end = self._attempts.best.lost_at in (None, len(walk.way) - 1) and len(walk.stops) == len(
            walk.way
        )
        its_own_step = not walk.stops or walk.stops[-1].offered or not walk.way[-1].mark.chose
        if at_the_end and (doubted := walk.ruling.symptom) and not walk.reproduced:
            return Recheck(Standing.STILL_FAILING, f"It now shows as: {doubted.title}")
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
        for followed in self._attempts.other_seeds(seeds):
            self._attempts.consider(followed)
        if expected.kind is not Kind.REPORTED:  # By another way, its quote may be rightly shown.
            self._attempts.try_variations()
            self._attempts.search(expected, failure)
        if self._attempts.best.lost_at is not None:
            return self._astray()
        return self._verdict(expected, failure, rare, seeds)

    def run(self) -> Recheck:
        try:
            if self._expected and self._attempts.failure:
                return self._of_a_finding(self._expected, self._attempts.failure)
            self._attempts.find_the_way()
            for followed in self._attempts.other_seeds(_SEEDS_FOR_A_ROUTE):
                self._attempts.consider(followed)
        except Found as found:
            return found.recheck
        return self._astray()


def _failed_start(replay: Replay, plain: Outcome) -> str:
    """What the game says, if it now ends before it takes any input."""
    if len(plain.frames) > 1 or not replay.actions:
        return ""
    if not plain.screen.strip():
        return "it ends at once, and shows nothing"
    return plain.symptom.title.removeprefix(FAILS_TO_START) if plain.symptom else (last_words(plain.screen))


def recheck(driver: Driver, config: Config, replay: Replay, inside: bool = True) -> Recheck:
    """Without `inside`, no instruments are used."""
    is_route = isinstance(replay.expects, Goal)
    if isinstance(replay.expects, Symptom) and is_trap(replay.expects) and replay.build != driver.build():
        # Its steps lead to the same screen whether or not that has been given a way out.
        if replay.fixed:
            return Recheck(Standing.FIXED, "It is marked as fixed. Only a whole run can bring it back.")
        return Recheck(
            Standing.NOT_JUDGED, f"Only a whole run can tell whether there is a way out. {by_hand(replay)}"
        )
    for _ in range(1 if replay.setup.clock is Clock.VIRTUAL else _TRIES_ON_A_RUNNING_CLOCK):
        if (plain := play(driver, config, Trial(replay, frames=True))).reproduced:
            return Recheck(Standing.ROUTE_HOLDS if is_route else Standing.STILL_FAILING)
    if error := _failed_start(replay, plain):
        standing = Standing.ROUTE_BROKEN if is_route else Standing.NOT_JUDGED
        return Recheck(standing, f"The game no longer starts: {error}", 0)
    # A softlock is told by its way, as a failure is.
    if isinstance(expected := replay.expects, Symptom) and expected.experiment - {Kind.SOFTLOCK, Kind.RULE}:
        return Recheck(*repeat(driver, config, replay, expected, plain))
    attempts = Attempts(driver, config, replay, inside)
    if not attempts.instruments_attach:
        attempts = Attempts(driver, config, replay, inside=False)
    return _Rechecker(attempts, config, replay, plain).run()
