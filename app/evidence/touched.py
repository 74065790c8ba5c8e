"""What one step did inside the game, in a form for people."""

from collections.abc import Mapping
from itertools import groupby
from typing import NamedTuple

from playtroupe.model.code.signals import COUNT_BITS, Signals
from playtroupe.model.code.source import Code, file_and_line
from playtroupe.model.expressions import Value

_MOST_VARIABLES, _MOST_FILES, _MOST_SPANS = 30, 8, 12


class Touched(NamedTuple):
    variables: tuple[tuple[str, Value | None, Value], ...] = ()
    """Each with what it was and what it is."""
    code: tuple[str, ...] = ()
    """Such as `shop.py:12-14, 30`."""


def _spans(lines: list[int], runnable: tuple[int, ...]) -> str:
    """Lines with nothing between them that could have run are one span."""
    ran = set(lines)
    within = (line for line in runnable if lines[0] <= line <= lines[-1])
    runs = [list(run) for did, run in groupby(within, ran.__contains__) if did]
    spans = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    return ", ".join(spans[:_MOST_SPANS] + ["…"] * (len(spans) > _MOST_SPANS))


def touched(signals: Signals | None, before: Mapping[str, Value], code: Code) -> Touched:
    if not signals:
        return Touched()
    changes = ((name, before.get(name), signals.variables[name]) for name in signals.changed)
    probes = {hit >> COUNT_BITS for hit in signals.hits}
    places = sorted({file_and_line(where) for probe in probes for where in code.probes[probe]})
    files = [
        (code.files[file], [line for _, line in group])
        for file, group in groupby(places, lambda each: each[0])
    ]
    return Touched(
        tuple(each for each in changes if each[1] != each[2])[:_MOST_VARIABLES],
        tuple(f"{file.path}:{_spans(lines, file.lines)}" for file, lines in files[:_MOST_FILES]),
    )
