"""The numbers that a step changed: on the screen, in the game's variables and in its memory."""

import math
from collections import Counter
from collections.abc import Mapping

from playtroupe.model.code.signals import Signals
from playtroupe.model.expressions import Value
from playtroupe.perception.lines import Line
from playtroupe.perception.score import Score, told_in
from playtroupe.perception.view import View
from playtroupe.search import tuning
from playtroupe.search.tables import RecentSet
from playtroupe.search.words.common import NAMES

_MOST_COUNTERS, _MOST_NAMES, _LARGEST = 80, 20_000, 1e18


def magnitude(value: float) -> int:
    """Exact for small values, and coarser as they grow, so that no counter is new for ever."""
    if not abs(value) < _LARGEST:
        return -2
    if value < 10:
        return max(-1, int(value))
    return int(math.log2(value / 10) * tuning.VALUES_PER_DOUBLING) + 10


def counters_changed(
    lines: list[Line], state: Mapping[str, Value], known: Mapping[str, int]
) -> dict[str, int]:
    shown: dict[str, int] = {}
    for line in reversed(lines):
        for name, value in line.readings:
            # Two fighters both have health. The one nearer the prompt keeps the plain name.
            shown[f"{line.template[:8]} {name}" if name in shown and "/" not in name else name] = value
    for name, held in state.items():
        if not isinstance(held, str) and abs(held) < _LARGEST:
            shown[name] = int(held)
    has_room = len(known) < _MOST_COUNTERS
    return {
        name: value for name, value in shown.items() if known.get(name, None if has_room else value) != value
    }


def score_of(view: View, signals: Signals, before: Score | None) -> Score | None:
    for line in (*view.prose, view.question):
        if line.score:
            return line.score
    if view.transcript and view.prose and (told := told_in(" ".join(line.text for line in view.prose[:4]))):
        return told
    if before and before.words:
        return None
    for name in signals.changed:
        if name.rpartition(".")[2] == "score" and not isinstance(value := signals.variables[name], str):
            return Score(int(value), "") if abs(value) < _LARGEST else None
    return None


def _is_echo(value: Value, typed: str) -> bool:
    text = str(value).strip("[] ").replace(",", "").lower().removesuffix(".0")
    return bool(text) and (text in typed.lower() or (len(typed) == 1 and text == str(ord(typed))))


class Noise:
    """Learns which variables count turns or time, are random, or only hold what was typed."""

    def __init__(self) -> None:
        self._steps = 0
        self._changes: Counter[str] = Counter()
        self._echoes: Counter[str] = Counter()
        self._moved_by_nonsense: set[str] = set()
        self._causes = RecentSet()

    def without(self, signals: Signals, typed: str, was_refused: bool) -> dict[str, Value]:
        """The step's changes, less the noise. So is whatever changes when nonsense is typed."""
        if len(self._changes) > _MOST_NAMES:
            self._steps, self._changes, self._echoes = 0, Counter(), Counter()
            self._moved_by_nonsense.clear()
        self._steps += 1
        changed: dict[str, Value] = {}
        changes, echoes, most = self._changes, self._echoes, tuning.RESTLESS * self._steps + tuning.TOURNAMENT
        for name, value in (*((name, signals.variables[name]) for name in signals.changed), *signals.memory):
            changes[name] += 1
            if changes[name] > most:
                continue
            if typed in NAMES and was_refused:
                self._moved_by_nonsense.add(name)
            # A move may change a variable and say nothing of it.
            may_be_noise = name[0] == "@" or name in self._moved_by_nonsense
            if (was_refused and may_be_noise) or (name[0] != "@" and _is_echo(value, typed)):
                echoes[name] += 1
            # A buffer that fills up changes another word each time, whatever is typed.
            is_repeatable = name[0] != "@" or not self._causes.add(hash((name, typed)))
            if is_repeatable and echoes[name] <= tuning.SOMETIMES * changes[name]:
                changed[name] = value
        return changed
