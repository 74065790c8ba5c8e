"""The phases of a simulation: practice for the skilled player, the sample, and forks at the main choices."""

import math
import time
from collections.abc import Callable, Sequence

from playtroupe.jobs.context import JobContext
from playtroupe.jobs.sampling.dealer import Dealer, Seat
from playtroupe.model.errors import InputError, UsageError
from playtroupe.model.game import Setup
from playtroupe.model.results.balance import CASUAL, SKILLED, Balance
from playtroupe.model.results.events import Noted, Progressed, Sampled
from playtroupe.model.results.findings import Stats
from playtroupe.project.options import Sampling
from playtroupe.simulation import choices, skill
from playtroupe.simulation.records import FORK, PRACTICE, SAMPLE, Batch, Orders, Played, Report
from playtroupe.simulation.sample import Sample

# Shares of the time.
_FOR_PRACTICE, _FOR_FORKS, _TO_FINISH = 0.4, 0.25, 0.25
_PRACTICE_PLAYS = 40 * skill.ROUND
_PLAYS_TO_FIND_A_GROUP, _SECONDS_TO_FIND_A_GROUP, _PLAYS_FOR_A_FORK = 100, 15, 3
_SECONDS_BETWEEN_NEWS, _SECONDS_BETWEEN_FIGURES = 0.1, 1.0


class Sampler:
    def __init__(
        self,
        context: JobContext,
        seats: Sequence[Seat],
        setup: Setup,
        sampling: Sampling,
        live: bool = False,
        on_report: Callable[[Report], None] = lambda _: None,
    ) -> None:
        """`on_report` hears of the current build alone."""
        config = context.pool.game.config
        self._context, self._sampling, self._on_report = context, sampling, on_report
        self.sample = Sample(config.test_plan, sampling.by, bool(sampling.against))
        self._orders = Orders(
            setup,
            sampling.player,
            sampling.most_actions,
            self.sample.groupings,
            context.pool.code.can_be_seen,
            live,
        )
        self._dealer = Dealer(seats, context.cancelled, self._hear, context.log.note)
        self._actions = self._practice = 0
        self._began = self._next_figures = self._next_news = time.monotonic()

    @property
    def stats(self) -> Stats:
        return Stats(self._actions, self.sample.tally.plays, 0, round(time.monotonic() - self._began, 3))

    def balance(self) -> Balance:
        sampling, build = self._sampling, self._context.pool.machine.build
        return self.sample.balance(sampling.player, self._practice, build, sampling.against)

    def _hear(self, report: Report, is_current: bool) -> None:
        self._actions += report.actions
        for fault in report.faults.values():
            raise InputError(
                f"The plan fails at {fault.removesuffix('.')}.", "Correct the plan. The game is not at fault."
            )
        if is_current:
            self._on_report(report)

    def _tell(self, doing: str, done: int, total: int) -> None:
        if (now := time.monotonic()) < self._next_news:
            return
        figures = None
        if self._orders.live and self.sample.tally.plays and now > self._next_figures:
            figures, self._next_figures = self.balance(), now + _SECONDS_BETWEEN_FIGURES
        self._next_news = now + _SECONDS_BETWEEN_NEWS
        self._context.listener(Sampled(doing, done, total, figures))
        self._context.listener(Progressed(self.stats))

    def _practise(self, until: float) -> None:
        """On both builds alike. Two players that had learned apart would differ by chance."""
        learner = skill.Learner()
        for first in range(0, _PRACTICE_PLAYS, skill.ROUND):
            batch, builds = (
                Batch(self._orders, PRACTICE, range(first, first + skill.ROUND)),
                list[tuple[Played, ...]](),
            )
            for each in self._dealer.plays(batch, until, until):
                builds.append(each)
                self._tell("Practising", first + len(builds), _PRACTICE_PLAYS)
            if len(builds) < 2:
                return
            self._practice += len(builds)
            if not first and self.sample.groupings:
                unlearned = skill.deciding_question([each[0] for each in builds], self.sample.groupings[0])
                self._orders = self._orders._replace(unlearned=unlearned)
            for plays in zip(*builds, strict=True):
                learner.learn(plays)
            self._orders = self._orders._replace(weights=learner.weights)

    def _unknown_grouping(self) -> UsageError | None:
        if not self._sampling.by or not self.sample.tally.plays or self.sample.has_groups:
            return None
        names = "; ".join(self.sample.names_seen)
        return UsageError(
            f"No play had a value or a question that {self._sampling.by!r} names.",
            f"Give --by a part of a question, one of its options, or a value's name. Seen so far: {names}",
        )

    def _take_the_sample(self, last_start: float, deadline: float) -> None:
        total, warn_at = self._sampling.plays, time.monotonic() + _SECONDS_TO_FIND_A_GROUP
        for plays in self._dealer.plays(Batch(self._orders, SAMPLE, range(total)), last_start, deadline):
            self.sample.add(*plays)
            if self.sample.tally.plays == _PLAYS_TO_FIND_A_GROUP and (error := self._unknown_grouping()):
                raise error
            # In a slow game, those plays would take many minutes.
            if time.monotonic() > warn_at and (error := self._unknown_grouping()):
                warn_at = math.inf
                self._context.listener(Noted(f"{error.cause} {error.next_step}"))
            self._tell("Playing", self.sample.tally.plays, total)
        if not self._context.cancelled() and (error := self._unknown_grouping()):
            raise error

    def _fork(self, until: float) -> None:
        judge = self.sample.choices
        judge.measure, total = (
            choices.measure_of(self.sample.tally),
            self.sample.tally.plays // _PLAYS_FOR_A_FORK,
        )
        questions = judge.questions()[: total // choices.FORKS_WORTH_MAKING]
        total = min(total, len(questions) * choices.FORKS_OF_A_QUESTION)
        if judge.measure and total and time.monotonic() < until:
            batch = Batch(self._orders, FORK, range(total), questions)
            for done, (fork,) in enumerate(self._dealer.plays(batch, until, until, builds=1), 1):
                judge.add(fork)
                self._tell("Trying each option", done, total)

    def run(self, seconds: float) -> None:
        sampling, end = self._sampling, self._began + seconds
        forks = sampling.choices and sampling.player in (CASUAL, SKILLED) and not sampling.against
        if sampling.player == SKILLED:
            self._practise(self._began + _FOR_PRACTICE * seconds)
        last_start = self._began + (1 - _FOR_FORKS) * seconds if forks else end
        self._take_the_sample(last_start, last_start + _TO_FINISH * seconds)
        if forks:
            self._fork(end)
