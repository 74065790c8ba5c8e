"""The game as a script sees it."""

import re
from collections.abc import Callable
from typing import Any

from playtroupe.plan.steps import History, State, Step


class Stuck(Exception):
    """The game does not offer what a script asks for, or has ended. The script stops there, and that is no fault."""


Player = Callable[[str, Any], tuple[Step, list[str]]]
"""Plays one request, and gives the step that it led to, with the labels on offer there."""


class Game:
    def __init__(self, step: Step, options: list[str], player: Player) -> None:
        self.step, self.options, self._player = step, options, player

    def _play(self, how: str, *inputs: object) -> Step:
        for each in inputs:
            self.step, self.options = self._player(how, each)
        return self.step

    def act(self, *inputs: str | int | dict[str, Any]) -> Step:
        """Each is a line, a control's name or a key's name, whichever the game takes. A table is as in a replay."""
        return self._play("act", *(each if isinstance(each, dict) else str(each) for each in inputs))

    def choose(self, *labels: str) -> Step:
        """Picks the option, menu item or control whose label has this regular expression in it."""
        for pattern in labels:
            label = next((each for each in self.options if re.search(pattern, each, re.IGNORECASE)), None)
            if label is None:
                raise Stuck(
                    f"nothing on offer matches {pattern!r}: {', '.join(self.options) or 'no options'}"
                )
            self._play("choose", label)
        return self.step

    def press(self, *keys: str) -> Step:
        return self._play("act", *({"key": str(each)} for each in keys))

    def wait(self, ms: int) -> Step:
        return self._play("act", {"wait": int(ms)})

    def relaunch(self) -> Step:
        """Closes the game, and starts it again with the files that it wrote."""
        return self._play("act", {"relaunch": True})

    def set(self, variable: str, value: str | float) -> Step:
        """A cheat. What is found after one is only a suspicion, unless it also shows without it."""
        return self._play("act", {"set": variable, "to": value})

    def draw(self, share: float) -> Step:
        """A cheat: the next random draw falls there, from 0 for its lowest value to 1 for its highest."""
        return self._play("act", {"draw": share})

    def says(self, pattern: str) -> re.Match[str] | None:
        return self.step.says(pattern)

    def shows(self, pattern: str) -> re.Match[str] | None:
        return self.step.after.shows(pattern)

    @property
    def state(self) -> State:
        return self.step.after

    @property
    def screen(self) -> str:
        return self.step.screen

    @property
    def said(self) -> str:
        return self.step.said

    @property
    def asking(self) -> str:
        return self.step.asking

    @property
    def over(self) -> bool:
        return bool(self.step.over)

    @property
    def history(self) -> History:
        return self.step.history
