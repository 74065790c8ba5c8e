"""Tells when findings with different signatures are one bug, by what their shrunk inputs share."""

from playtroupe.model.actions import Text
from playtroupe.model.replay import Replay
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.oracles.masking import OVERLONG, shape

_MEMORY_FAULTS = frozenset({"SIGSEGV", "SIGBUS", "SIGABRT", "SIGILL"})


def _overflow_prompt(replay: Replay) -> tuple[int, bool] | None:
    """How long the over-long input has to be, and whether the game fails on it at once."""
    for index, action in enumerate(replay.actions):
        if isinstance(action, Text) and len(action.text) >= OVERLONG:
            return len(action.text), index == len(replay.actions) - 1
    return None


def same_cause(one: Replay, other: Replay) -> bool:
    first, second = one.expects, other.expects
    if not (isinstance(first, Symptom) and isinstance(second, Symptom)) or first.kind is not second.kind:
        return False
    if first.signature == second.signature:
        return True
    if first.kind is Kind.CRASH and {first.identity, second.identity} <= _MEMORY_FAULTS:
        # An overflow damages memory, and the game falls wherever it next uses it.
        if _overflow_prompt(one) and _overflow_prompt(other):
            return True
    if first.site or second.site or first.identity != second.identity:
        return False
    # The same way in, and then a different last key.
    last = 2 if first.kind is Kind.HANG else 1
    way_in = [shape(action) for action in one.actions[:-last]]
    return bool(way_in) and way_in == [shape(action) for action in other.actions[:-last]]
