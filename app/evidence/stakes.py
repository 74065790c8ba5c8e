"""The numbers that a failure may depend on, such as the gold in hand, and how they stood on the way to it."""

import math
import re
from collections.abc import Iterable, Sequence

from playtroupe.model.actions import Action
from playtroupe.model.observation import Observation
from playtroupe.model.replay import Stake
from playtroupe.model.reports import Conditions
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.oracles.ruling import Ruling
from playtroupe.perception.values import values_on
from playtroupe.perception.view import View

Numbers = dict[str, float]
_MOST_STAKES = 6


def is_of_a_rule(symptom: Symptom) -> bool:
    return symptom.kind is Kind.INVARIANT or (
        symptom.kind is Kind.REPORTED and bool(Conditions.of(symptom).rule)
    )


def numbers_along(
    expected: Symptom, steps: Iterable[tuple[Action | None, Observation, Ruling]]
) -> list[Numbers]:
    """After each step, the latest known value of each number: of a rule's names, or else of all that can be seen."""
    known: list[Numbers] = []
    of_a_rule = is_of_a_rule(expected)
    for action, seen, ruling in steps:
        values = ruling.values
        if not of_a_rule:
            values = {**(seen.signals.variables if seen.signals else {}), **values_on(View(seen, action))}
            values = {**values, **ruling.values}
        numbers = {n: v for n, v in values.items() if not isinstance(v, str | bool) and math.isfinite(v)}
        known.append(known[-1] | numbers if known else numbers)
    return known


def first_values(numbers: Sequence[Numbers]) -> Numbers:
    return {name: value for each in reversed(numbers) for name, value in each.items()}


def _named_in(source: str, numbers: Numbers) -> list[str]:
    words = set(re.findall(r"\w+", source.lower()))
    named = (name for name in numbers if name.removesuffix(".length").rpartition(".")[2] in words)
    return sorted(named, key=lambda name: name.count("."))


def stakes_of(expected: Symptom, numbers: Sequence[Numbers], line: str, function: str) -> tuple[Stake, ...]:
    """`numbers` end with the step that fails. `line` and `function` are its source, if that is known."""
    if len(numbers) < 2:
        return ()
    before, after = numbers[-2:]
    first = first_values(numbers)
    if is_of_a_rule(expected):
        return tuple(Stake(name, first[name], before.get(name), value) for name, value in after.items())
    moved = [name for name in before if not first[name] == before[name] == after[name]]
    likeliest = [*_named_in(line, before), *moved, *(_named_in(function, before) if function else before)]
    return tuple(Stake(name, first[name], before[name]) for name in dict.fromkeys(likeliest))[:_MOST_STAKES]
