"""What `playtroupe_plan.py` imports. This package also runs a plan, in the sandbox, on the standard library alone."""

from collections.abc import Callable
from typing import Any, TypeVar, overload

from playtroupe.plan.game import Game, Stuck
from playtroupe.plan.steps import State, Step

__all__ = ["Game", "State", "Step", "Stuck", "goal", "player", "progress", "rule", "script"]
F = TypeVar("F", bound=Callable[..., Any])
KIND = "playtroupe_kind"
"""The attribute that marks a function as a part of the plan."""


class _Decorator:
    """Its options are read from the plan's text."""

    def __init__(self, kind: str) -> None:
        self._kind = kind

    @overload
    def __call__(self, function: F, /) -> F: ...

    @overload
    def __call__(self, /, *, proposed: str = "", anywhere: bool = False) -> Callable[[F], F]: ...

    def __call__(self, function: Any = None, /, *, proposed: str = "", anywhere: bool = False) -> Any:
        if anywhere and self._kind != "script":
            raise TypeError("only a script takes anywhere")
        if function is None:
            return self
        if not callable(function):
            raise TypeError(f"write @{self._kind} with no arguments, above a function")
        setattr(function, KIND, self._kind)
        return function


rule = _Decorator("rule")
"""Marks a function of one step that asserts what must hold there."""
goal = _Decorator("goal")
"""Marks a function of one step that is true where play should be able to get."""
progress = _Decorator("progress")
"""Marks a function of one step that gives a number to raise, or a cell to spread over."""
script = _Decorator("script")
"""Marks a function that plays the game."""
player = _Decorator("player")
"""Marks a function that makes the moves of a simulated player."""
