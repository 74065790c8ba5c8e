"""Tokens, prices and estimates."""

import math
from dataclasses import dataclass
from typing import NamedTuple


class Usage(NamedTuple):
    """Tokens, by the rate at which they are billed."""

    input: float = 0
    output: float = 0
    cache_write: float = 0
    cache_read: float = 0

    @property
    def prompt(self) -> float:
        return self.input + self.cache_write + self.cache_read

    def plus(self, other: "Usage") -> "Usage":
        return Usage(*(ours + theirs for ours, theirs in zip(self, other, strict=True)))

    def times(self, factor: float) -> "Usage":
        return Usage(*(tokens * factor for tokens in self))


NO_USAGE = Usage()


class Charge(NamedTuple):
    """One request to a model."""

    player: str
    model: str
    usage: Usage
    usd: float
    known: bool
    """False when the outcome is unknown, and the worst case was counted."""


class Ceiling(NamedTuple):
    """The most that a player can ask of its model. Tokens are for each request."""

    requests: int = 0
    prompt_tokens: float = 0
    reply_tokens: float = 0


NO_CEILING = Ceiling()


@dataclass(frozen=True, slots=True)
class EstimateLine:
    name: str
    """`bots`, a persona's name, `supervisor` or `summary`."""
    model: str = ""
    expected_usd: float = 0.0
    max_usd: float = 0.0
    basis: str = "free"
    tokens: Usage = NO_USAGE
    ceiling: Ceiling = NO_CEILING


@dataclass(frozen=True, slots=True)
class Estimate:
    lines: tuple[EstimateLine, ...]
    budget_usd: float | None = None
    server: str = ""
    """Where requests go, if not to Anthropic."""
    notes: tuple[str, ...] = ()
    hub_pays: bool = False
    """It comes out of a hub's allowance, which is kept in whole cents."""
    balance_usd: float | None = None
    """What is left of that allowance, if the hub said."""

    @property
    def uses_a_model(self) -> bool:
        return any(line.model for line in self.lines)

    @property
    def max_usd(self) -> float:
        """The hard cap."""
        most = round(sum(line.max_usd for line in self.lines), 6)
        if self.hub_pays:
            return price_in_cents(most, self.budget_usd) / 100
        return most if self.budget_usd is None else min(most, self.budget_usd)

    @property
    def expected_usd(self) -> float:
        return min(self.max_usd, round(sum(line.expected_usd for line in self.lines), 6))

    def same_price(self, other: "Estimate") -> bool:
        def terms(estimate: Estimate) -> object:
            players = [(line.name, line.model) for line in estimate.lines]
            return dollars(estimate.expected_usd), estimate.max_usd, estimate.server, players

        return terms(self) == terms(other)


def price_in_cents(most_usd: float, budget_usd: float | None) -> int:
    """Rounded up, but never past the budget."""
    cents = math.ceil(round(most_usd * 100, 4))
    return cents if budget_usd is None or budget_usd * 100 > cents else math.floor(round(budget_usd * 100, 4))


def in_dollars(cents: int) -> str:
    return f"{'-' * (cents < 0)}${abs(cents) / 100:,.2f}"


def dollars(usd: float) -> str:
    """Rounded up, so that a cap never reads as less than it is."""
    places = 2 if usd >= 1 or not usd else 3 if usd >= 0.001 else 4
    return f"${math.ceil(round(usd * 10**places, 6)) / 10**places:,.{places}f}"
