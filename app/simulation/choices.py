"""Judges the options of a question, from forks in which each was played from the same point."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import permutations
from typing import Literal

from playtroupe.model.results.balance import DIED, LENGTH, WON, Choice, Option
from playtroupe.simulation.estimates import Mean, Pairs, difference
from playtroupe.simulation.records import FINISHED, Played, Question
from playtroupe.simulation.tally import EVERYONE, Tally, values_of

MOST_QUESTIONS, FORKS_WORTH_MAKING, FORKS_OF_A_QUESTION = 6, 30, 100
_MOST_COUNTED, _FEWEST_FORKS = 500, 10
SURVIVED = "survived"


def measure_of(tally: Tally) -> str:
    """What tells a better play from a worse one in this game, if anything does."""
    numbers = tally.groups[EVERYONE].numbers
    varying = [name for name in (WON, "score", DIED) if name in numbers and numbers[name].squares]
    if varying:
        return SURVIVED if varying[0] == DIED else varying[0]
    return LENGTH if DIED in numbers and numbers[DIED].mean == 1 else ""


class _Forks:
    def __init__(self) -> None:
        self.means = defaultdict[str, Mean](Mean)
        self.pairs = defaultdict[tuple[str, str], Pairs](Pairs)
        self.paid: set[str] = set()
        """The options that have done better than another."""

    def add(self, results: dict[str, float]) -> None:
        for label, result in results.items():
            self.means[label].add(result)
            if result > min(results.values()):
                self.paid.add(label)
        for one, other in permutations(results, 2):
            self.pairs[one, other].add(results[one], results[other])

    def verdict(self, label: str, tests: int) -> Literal["", "always wins", "best", "worse", "never pays"]:
        own = self.means[label]
        gaps = [
            difference(self.means[each], own, self.pairs[each, label]) for each in self.means if each != label
        ]
        sure = [gap.size for gap in gaps if gap.is_more_than_noise(tests)]
        if any(size < 0 for size in sure):
            return "worse" if label in self.paid else "never pays"
        if sure and own.is_share and own.mean > 1 - 1e-9:
            return "always wins"
        return "best" if len(sure) == len(gaps) else ""


class Choices:
    def __init__(self) -> None:
        self._met = Counter[Question]()
        self._forks = defaultdict[Question, _Forks](_Forks)
        self.measure = ""

    def note(self, played: Played) -> None:
        self._met.update(
            each for each in played.questions if each in self._met or len(self._met) < _MOST_COUNTED
        )

    def questions(self) -> tuple[Question, ...]:
        """Those that most plays meet."""
        return tuple(question for question, _ in self._met.most_common(MOST_QUESTIONS))

    def _result(self, played: Played) -> float | None:
        value = values_of(played).get(DIED if self.measure == SURVIVED else self.measure)
        if played.state != FINISHED or value is None or isinstance(value, str):
            return None
        return not value if self.measure == SURVIVED else value

    def add(self, fork: Played) -> None:
        if fork.branches:
            question, branches = fork.branches
            results = {
                label: result
                for label, each in branches.items()
                if (result := self._result(each)) is not None
            }
            if len(results) == len(branches):
                self._forks[question].add(results)

    def judged(self) -> Iterator[Choice]:
        enough = {
            question: forks
            for question in self.questions()
            if (forks := self._forks[question]).means
            and min(m.count for m in forks.means.values()) >= _FEWEST_FORKS
        }
        tests = sum(len(forks.pairs) // 2 for forks in enough.values())
        for question, forks in enough.items():
            options = [
                Option(label=label, figure=mean.figure(), verdict=forks.verdict(label, tests))
                for label, mean in forks.means.items()
            ]
            yield Choice(question=question[0], measure=self.measure, options=options)
