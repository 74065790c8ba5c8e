"""A plan's `STATE`, on its way to the agents and back.

Each time that the game waits, an agent that has expressions writes one more row, before those of the variables:
`STATE_ROW`, and then `{"values": {NAME: DATA}, "problems": {NAME: TEXT}}` as JSON.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress

from playtroupe.drivers.instruments.page import FIELD
from playtroupe.model.code.signals import PlanState
from playtroupe.model.secrets import Secrets, is_named_as_secret
from playtroupe.model.text import harmless

STATE_FILE = "state.json"
"""In the lent folder: the expressions, by name."""
STATE_ROW = f"$state{FIELD}"
_LONGEST_PROBLEM, _LONGEST_ROW = 200, 60_000


def _leaves(name: str, value: object) -> Iterator[tuple[str, str | float]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield "", key
            yield from _leaves(key, inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(name, inner)
    elif isinstance(value, str | int | float):
        yield name, value


def _holds_a_secret(name: str, value: object, secrets: Secrets) -> bool:
    texts = []
    for owner, leaf in _leaves(name, value):
        if isinstance(leaf, str):
            texts.append(leaf)
            if is_named_as_secret(owner, leaf):
                return True
        elif secrets and secrets.are_in(leaf):
            return True
    return bool(texts) and secrets.redacted(text := "\n".join(texts)) != text


def screened_state(state: PlanState, earlier: PlanState | None, secrets: Secrets) -> PlanState:
    """A value that holds a secret is left out, since a rule would misjudge any stand-in."""
    known = earlier.values if earlier else {}
    values = {}
    problems = {
        name: harmless(secrets.redacted(why)[:_LONGEST_PROBLEM]) for name, why in state.problems.items()
    }
    for name, value in state.values.items():
        if (name in known and known[name] == value) or not _holds_a_secret(name, value, secrets):
            values[name] = value
        else:
            problems[name] = "its value holds a secret"
    return PlanState(values, problems)


def row_of(values: Mapping[str, object], problems: Mapping[str, str]) -> str:
    """For a driver that has the values itself. It holds them to the agents' limit."""
    sizes = {name: len(json.dumps(value, separators=(",", ":"))) for name, value in values.items()}
    problems = dict(problems)
    while sum(sizes.values()) > _LONGEST_ROW:
        del sizes[name := max(sizes, key=sizes.__getitem__)]
        problems[name] = f"STATE comes to over {_LONGEST_ROW:,} characters, and this is its largest part"
    return STATE_ROW + json.dumps({"values": {name: values[name] for name in sizes}, "problems": problems})


def state_in(row: str) -> PlanState | None:
    """The game may have written anything."""
    with suppress(ValueError, RecursionError):
        match json.loads(row.removeprefix(STATE_ROW)):
            case {"values": dict(values), "problems": dict(problems)}:
                return PlanState(values, {name: str(why) for name, why in problems.items()})
    return None
