"""Tells a game that thinks over its moves from one that has hung."""

import re

SLOW_ANSWER_SECONDS = 0.4
_KEYS_THAT_SHOW_A_HABIT = 3
_SECONDS_OF_HANG_PER_THOUGHT = 5


def _form(trigger: str) -> str:
    return re.sub(r"[a-z]", "a", re.sub(r"\d", "0", trigger))


class Thoughts:
    """The slow steps of one job that came to an answer, by the shape of their input."""

    def __init__(self) -> None:
        self._triggers: set[str] = set()
        self.longest = 0.0

    def note(self, trigger: str, seconds: float) -> None:
        self._triggers = self._triggers | {trigger}
        self.longest = max(self.longest, seconds)

    def patience(self, usual: float) -> float:
        return max(usual, _SECONDS_OF_HANG_PER_THOUGHT * self.longest)

    def explain(self, trigger: str) -> bool:
        """Moves like this one have been thought over before. A search has no upper bound, so no wait settles it."""
        alike = [other for other in self._triggers if _form(other) == _form(trigger)]
        is_square = _form(trigger) == "a0"
        return trigger in alike or len(alike) >= (1 if is_square else _KEYS_THAT_SHOW_A_HABIT)
