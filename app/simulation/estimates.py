"""Means with their intervals, and tests of a difference. Each takes the same memory however many plays it counts."""

import math
from dataclasses import dataclass
from statistics import NormalDist

from playtroupe.model.results.balance import Figure

RISK = 0.05
_FEWEST_TO_TEST = 10


def critical_value(risk: float, count: int) -> float:
    """Of Student's t, both tails together, for a mean of so many values (Abramowitz and Stegun 26.7.5)."""
    p, freedom = 1 - risk / 2, count - 1
    if freedom == 1:
        return math.tan(math.pi * (p - 0.5))
    if freedom == 2:
        return (2 * p - 1) / math.sqrt(2 * p * (1 - p))
    z = NormalDist().inv_cdf(p)
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return sum(term / freedom**power for power, term in enumerate(terms))


def share(hits: int, count: int) -> Figure:
    """With Wilson's interval, which also holds near 0 and 1."""
    z = NormalDist().inv_cdf(1 - RISK / 2)
    middle = (hits + z * z / 2) / (count + z * z)
    half = z * math.sqrt(hits * (count - hits) / count + z * z / 4) / (count + z * z)
    low, high = middle - half if hits else 0, middle + half if hits < count else 1
    return Figure(mean=hits / count, low=low, high=high, count=count, is_share=True)


@dataclass(slots=True)
class Mean:
    count: int = 0
    mean: float = 0.0
    squares: float = 0.0
    """The sum of the squared distances from the mean."""
    is_binary: bool = True
    is_share: bool = True
    """Each value was true or false. A number may also be only 0 or 1, and is still no percentage."""

    @staticmethod
    def of_share(hits: int, count: int) -> "Mean":
        return Mean(count, hits / count, hits * (count - hits) / count)

    def add(self, value: float) -> None:
        self.count += 1
        distance = value - self.mean
        self.mean += distance / self.count
        self.squares += distance * (value - self.mean)
        self.is_binary &= value in (0, 1)
        self.is_share &= isinstance(value, bool)

    @property
    def variance(self) -> float:
        """Of the mean."""
        return self.squares / self.count / (self.count - 1)

    def figure(self) -> Figure:
        if self.is_share or (self.is_binary and self.squares):
            counted = share(round(self.mean * self.count), self.count)
            return counted.model_copy(update={"is_share": self.is_share})
        if self.count == 1:
            return Figure(mean=self.mean, low=None, high=None, count=1, is_share=False)
        half = critical_value(RISK, self.count) * math.sqrt(self.variance)
        low, high = self.mean - half, self.mean + half
        return Figure(mean=self.mean, low=low, high=high, count=self.count, is_share=False)


@dataclass(slots=True)
class Pairs:
    """Of the seeds that gave a value on both sides. Luck that the two sides share is no noise in their difference."""

    count: int = 0
    first: float = 0.0
    second: float = 0.0
    products: float = 0.0

    def add(self, first: float, second: float) -> None:
        self.count += 1
        distance = first - self.first
        self.first += distance / self.count
        self.second += (second - self.second) / self.count
        self.products += distance * (second - self.second)


@dataclass(frozen=True, slots=True)
class Difference:
    size: float
    error: float
    count: int
    is_share: bool

    def is_more_than_noise(self, tests: int) -> bool:
        """Of so many tests, all together are wrong with a chance of `RISK` at most."""
        if self.count < _FEWEST_TO_TEST or math.isclose(self.size, 0, abs_tol=1e-9):
            return False
        return abs(self.size) > critical_value(RISK / tests, self.count) * self.error

    def figure(self) -> Figure:
        half = critical_value(RISK, self.count) * self.error
        low, high = self.size - half, self.size + half
        return Figure(mean=self.size, low=low, high=high, count=self.count, is_share=self.is_share)


def difference(first: Mean, second: Mean, pairs: Pairs) -> Difference:
    """The second less the first. Each needs two values or more."""
    shared = pairs.products + pairs.count * (pairs.first - first.mean) * (pairs.second - second.mean)
    covariance = shared / math.sqrt(first.count * (first.count - 1) * second.count * (second.count - 1))
    error = math.sqrt(max(0.0, first.variance + second.variance - 2 * covariance))
    is_share = first.is_share and second.is_share
    return Difference(second.mean - first.mean, error, min(first.count, second.count), is_share)
