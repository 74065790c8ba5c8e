"""The skilled player. It learns from practice on other seeds, and only from what the screen shows.

Each move has a weight beside each thing that may be on the screen, such as a question or a low health. After a round of
practice, the weights move towards what the better plays did (the policy gradient method, with AdaGrad's step sizes).
"""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean, pstdev

from playtroupe.model.results.balance import DIED, WON
from playtroupe.perception.lines import template_of
from playtroupe.simulation.records import FINISHED, Orders, Played, Weights
from playtroupe.simulation.watching import Watcher, is_vital

ROUND = 24
_STEP, _MOST_WEIGHTS, _MOST_COUNTERS, _LARGEST_EXACT = 0.25, 60_000, 6, 30
# Once practice is over, it leans harder on what it has learned.
_CONFIDENCE = 2.0


def _sights(watcher: Watcher, unlearned: str) -> list[str]:
    played = watcher.played
    sights = ["", template_of(watcher.offer.question), f"as {played.picks.get(unlearned)}"]
    sights += [line.template for line in watcher.said if not (line.options or line.readings)][-2:]
    for name in sorted(played.counters, key=lambda each: not is_vital(each))[:_MOST_COUNTERS]:
        value = played.counters[name]
        sights.append(f"{name} about {round(2 * math.log2(max(0, value) + 1))}")
        if abs(value) <= _LARGEST_EXACT:
            sights.append(f"{name} {value}")
    return list(dict.fromkeys(sights))


def choose(watcher: Watcher, labels: list[str], orders: Orders, chance: random.Random, learns: bool) -> str:
    question = template_of(watcher.offer.question) or " / ".join(watcher.offer.moves)
    if len(labels) == 1 or (orders.unlearned and question.startswith(orders.unlearned)) or watcher.is_idle:
        return chance.choice(labels)
    sights, weights = _sights(watcher, orders.unlearned), orders.weights or {}
    scores = [sum(weights.get((label, sight), 0.0) for sight in sights) for label in labels]
    best, confidence = max(scores), 1.0 if learns else _CONFIDENCE
    odds = [math.exp(confidence * (score - best)) for score in scores]
    (chosen,) = chance.choices(labels, odds)
    if learns:
        gradient, total = watcher.played.gradient, sum(odds)
        for label, each in zip(labels, odds, strict=True):
            for sight in sights:
                gradient[label, sight] = gradient.get((label, sight), 0.0) + (label == chosen) - each / total
    return chosen


def _standardised(values: Sequence[float]) -> list[float]:
    mean, spread = fmean(values), pstdev(values)
    return [(each - mean) / spread if spread else 0.0 for each in values]


def _headway(played: Played) -> float:
    if (score := played.values.get("score", played.counters.get("score"))) is not None and not isinstance(
        score, str
    ):
        return score
    return played.stage[1] if played.stage else played.lines_heard


def _rewards(plays: Sequence[Played]) -> list[float]:
    """A win counts most. While there are few, so does getting further. Stalling is no better than dying."""
    wins = [bool(each.values.get(WON)) for each in plays]
    outcomes = [
        won - 0.2 * (bool(each.values.get(DIED)) or each.state != FINISHED)
        for won, each in zip(wins, plays, strict=True)
    ]
    weight = 0.3 * max(0.0, 1 - 5 * fmean(wins)) if len(set(wins)) > 1 else 0.3
    headway = _standardised([_headway(each) for each in plays])
    return _standardised([a + weight * b for a, b in zip(outcomes, headway, strict=True)])


def deciding_question(plays: Sequence[Played], by: str) -> str:
    """The first one whose answer tells a play's group."""
    grouped = [each for each in plays if by in each.groups]
    for question in dict.fromkeys(question for each in grouped for question in each.picks):
        met = Counter((each.picks[question], each.groups[by]) for each in grouped if question in each.picks)
        answers, groups = ({pair[side] for pair in met} for side in (0, 1))
        if len(met) == len(answers) and len(groups) > 1 and met.total() > len(grouped) / 2:
            return question
    return ""


class Learner:
    def __init__(self) -> None:
        self._weights: dict[tuple[str, str], float] = {}
        self._squares: dict[tuple[str, str], float] = {}

    @property
    def weights(self) -> Weights:
        return dict(self._weights)

    def learn(self, plays: Sequence[Played]) -> None:
        sums, squares = defaultdict[tuple[str, str], float](float), self._squares
        for played, reward in zip(plays, _rewards(plays), strict=True):
            for key, slope in played.gradient.items():
                if key in squares or len(squares) < _MOST_WEIGHTS:
                    sums[key] += reward * slope
                    squares[key] = squares.get(key, 1.0) + (reward * slope) ** 2
        for key, total in sums.items():
            self._weights[key] = self._weights.get(key, 0.0) + _STEP * total / math.sqrt(squares[key])
