"""What the player has and is, by the status lines seen so far in an episode."""

import math
from collections.abc import Iterable

from playtroupe.perception.lines import Line

_MOST_NAMES = 80
_STEPS_PER_DOUBLING = 5


def magnitude(value: int) -> int:
    """Exact for small values, and coarser as they grow, so that no counter is new for ever."""
    if value < 0:
        return -1
    return value if value < 10 else int(math.log2(value / 10) * _STEPS_PER_DOUBLING) + 10


class StatusValues:
    def __init__(self) -> None:
        self.values: dict[str, int] = {}
        self.moved: dict[str, int] = {}
        """What the last step changed, and by how much."""
        self.wealth = 0
        """Grows with everything that the player has, and most with the first of each."""
        self.text = ""
        self._lines: list[Line] = []

    def read(self, lines: Iterable[Line]) -> None:
        self.moved = {}
        before, self._lines = self._lines, [line for line in lines if line.readings]
        if self._lines == before:
            return
        shown: dict[str, int] = {}
        for line in reversed(self._lines):
            for name, value in line.readings:
                # Two fighters both have health. The one nearer the prompt keeps the plain name.
                shown[f"{line.template[:8]} {name}" if name in shown and "/" not in name else name] = value
        if lists := tuple(name for name in shown if name[-1] == "/"):
            shown = {name: 0 for name in self.values if name.startswith(lists)} | shown
        self.take(shown)

    def take(self, shown: dict[str, int]) -> None:
        values, changed = self.values, False
        for name, value in shown.items():
            if (old := values.get(name)) != value and (old is not None or len(values) < _MOST_NAMES):
                values[name], changed = value, True
                self.moved[name] = value - (old or 0)
                self.wealth += max(0, value).bit_length() - max(0, old or 0).bit_length()
        if changed:
            self.text = str(values)
