"""The states of a job and of each player's run in it, and the moves between them."""

from collections.abc import Mapping
from enum import StrEnum


class State(StrEnum):
    CHECKING = "checking"
    PLAYING = "playing"
    PAUSED = "paused"
    PROVING = "proving"
    FINISHED = "finished"
    CANCELLED = "cancelled"
    FAILED = "failed"
    INTERRUPTED = "interrupted"
    """Its process died. Nothing writes this at the time: it is read off a heartbeat that has stopped."""
    RESUMED = "resumed"
    """Another job has taken over what was left of it."""


Machine = Mapping[State | None, frozenset[State]]
_CUT_SHORT = frozenset({State.CANCELLED, State.FAILED, State.INTERRUPTED})

JOB: Machine = {
    None: frozenset({State.CHECKING}),
    State.CHECKING: _CUT_SHORT | {State.PLAYING, State.PROVING},
    State.PLAYING: _CUT_SHORT | {State.PROVING},
    State.PROVING: _CUT_SHORT | {State.FINISHED},
    # A job can finish with personas that the budget or the model cut short.
    **dict.fromkeys((*_CUT_SHORT, State.FINISHED), frozenset({State.RESUMED})),
}
RUN: Machine = {
    None: frozenset({State.PLAYING}),
    State.PLAYING: _CUT_SHORT | {State.PAUSED, State.FINISHED},
    State.PAUSED: _CUT_SHORT | {State.PLAYING, State.FINISHED},
}
LIVE = frozenset({State.CHECKING, State.PLAYING, State.PAUSED, State.PROVING})


def leading_to(machine: Machine, state: State) -> list[State | None]:
    return [source for source, targets in machine.items() if state in targets]
