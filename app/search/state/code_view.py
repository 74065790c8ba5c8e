"""What the latest step did inside the game, as the bots read it."""

from collections import Counter
from itertools import islice
from typing import Any, NamedTuple

from playtroupe.model.actions import Action, Text
from playtroupe.model.code.signals import COUNT_BITS, Signals
from playtroupe.model.code.source import Code
from playtroupe.model.observation import Observation
from playtroupe.search import tuning
from playtroupe.search.memory.world import World
from playtroupe.search.state.unreached import Unreached

_NO_SIGNALS = Signals()
_MOST_PATHS = 20_000
# Weighing takes time for every line, so in a large game it waits for more steps.
_LINES_PER_STEP_BETWEEN_WEIGHINGS = 40


class Path(NamedTuple):
    """The code that a step ran."""

    id: int
    branches: tuple[int, ...]
    """The lines in it that had unreached code behind them when it was first met."""


class CodeView:
    def __init__(self, code: Code, aims: frozenset[int], world: World) -> None:
        self.code, self._world = code, world
        world.belongs_to_code(code.fingerprint)
        self.unreached = Unreached(code, aims)
        self.signals = _NO_SIGNALS
        self.path = Path(0, ())
        self.new_hits: list[int] = []
        """Those of the latest step that no worker has met before."""
        self.new_lines: list[int] = []
        self.moved: list[str] = []
        """The variables that it changed, but for those that hold the input or change whatever is done."""
        self.got_on = False
        """One of those has a value that it has not had in this episode."""
        self._values: set[tuple[str, str]] = set()
        self.waited_at = ""
        self.runs: Counter[int] = Counter()
        """By line with code behind it: in how many steps it has run."""
        self._paths: dict[tuple[int, ...], Path] = {}
        self._read = self._steps = self._weighed_at = 0
        self._stale = True
        self._changes: Counter[str] = Counter()
        self._echoes: Counter[str] = Counter()

    @property
    def sees_every_step(self) -> bool:
        return self.code.counts_every_step and bool(self.code.probes)

    def begin(self) -> None:
        """Takes in what the other workers have reached."""
        table = self._world.code
        for key in islice(table, self._read if self._read <= len(table) else 0, None):
            if key.isdigit() and (probe := int(key) >> COUNT_BITS) < len(self.code.probes):
                self._cover(probe)
        self._read, self.signals = len(table), _NO_SIGNALS
        self._values.clear()
        self._weigh()

    def saved(self) -> object:
        return self.signals, self.path, frozenset(self._values)

    def resume(self, saved: Any) -> None:
        self.signals, self.path, values = saved
        self._values, self.moved, self.new_hits, self.new_lines = set(values), [], [], []

    def _cover(self, probe: int) -> list[int]:
        new = [line for line in self.code.probes[probe] if line not in self.unreached.covered]
        self.unreached.covered.update(new)
        self._stale |= bool(new)
        return new

    def _weigh(self) -> None:
        waited = (self._steps - self._weighed_at) * _LINES_PER_STEP_BETWEEN_WEIGHINGS >= len(self.unreached)
        if self._stale and (waited or not self.unreached.pull):
            self.unreached.weigh()
            self._stale, self._weighed_at = False, self._steps

    def follow(self, action: Action | None, seen: Observation, learning: bool) -> None:
        self.waited_at, self.signals = self.signals.waits_at, seen.signals or _NO_SIGNALS
        hits, self.new_hits, self.new_lines = self.signals.hits, [], []
        self._steps += 1
        if (path := self._paths.get(hits)) is None:
            path = self._meet(hits)
        self.path = path
        if self._stale:
            self._weigh()
        if learning:
            self.runs.update(path.branches)
        self._read_variables(action)

    def _meet(self, hits: tuple[int, ...]) -> Path:
        table, probes, unreached = self._world.code, self.code.probes, self.unreached
        self.new_hits = [hit for hit in hits if str(hit) not in table]
        for hit in self.new_hits:
            table.add(str(hit))
            self.new_lines += self._cover(hit >> COUNT_BITS)
        lines = [line for hit in hits for line in probes[hit >> COUNT_BITS]]
        unweighed = (line for line in lines if line in unreached.branching and line not in unreached.pull)
        branches = {*unweighed, *unreached.behind.keys() & lines, *unreached.aims.intersection(lines)}
        if unreached.aims:
            branches |= unreached.branching.intersection(lines)
        if len(self._paths) > _MOST_PATHS:
            self._paths.clear()
        path = self._paths[hits] = Path(hash(hits), tuple(sorted(branches)))
        return path

    def _read_variables(self, action: Action | None) -> None:
        typed = (action.text if isinstance(action, Text) else str(action)).strip().lower()
        self.moved, self.got_on = [], False
        for name in self.signals.changed:
            value = str(self.signals.variables[name]).strip("[] ").replace(",", "").lower().removesuffix(".0")
            if action:
                self._changes[name] += 1
                self._echoes[name] += bool(value) and (
                    value in typed or (len(typed) == 1 and value == str(ord(typed)))
                )
                if not self.is_noise(name):
                    self.moved.append(name)
                    self.got_on |= value != typed and (name, value) not in self._values
            self._values.add((name, value))

    def is_noise(self, name: str) -> bool:
        """It counts turns or time, is random, or only holds what was typed."""
        changes, whole = self._changes[name], name.removesuffix(".length")
        restless = changes > tuning.RESTLESS_VARIABLE * self._steps + tuning.CHANGES_TO_JUDGE_A_VARIABLE
        return restless or self._echoes[whole] > tuning.ECHOING_VARIABLE * self._changes[whole]

    def is_exhausted(self, line: int) -> bool:
        """Nothing that has yet to run lies just behind it, and it is on the way to no aim."""
        unreached = self.unreached
        return not self._stale and line not in (unreached.pull if unreached.aims else unreached.behind)

    def promise(self, lines: tuple[int, ...]) -> float:
        """High for a step that runs a seldom run line with much unreached code behind it."""
        pull, runs = self.unreached.pull, self.runs
        return max(
            (
                pull[line] ** tuning.POWER_OF_PULL * tuning.RUNS.at(runs[line])
                for line in lines
                if line in pull
            ),
            default=0,
        )
