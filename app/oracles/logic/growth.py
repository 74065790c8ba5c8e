"""Nodes, elements or memory that grow each time that the game comes back to the same state."""

from playtroupe.model.actions import Wait
from playtroupe.model.config import Launch
from playtroupe.model.observation import MEMORY_WAIT_MS, Observation
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.oracles.oracle import Oracle, Step
from playtroupe.oracles.reading import suspicion

RETURNS = 8
_LEAST_GROWTH, _MOST_STATES = 100, 500
# Particles and sounds are gone by then.
_SETTLE = Wait(10_000)
WEIGHING = Wait(MEMORY_WAIT_MS)
_LEAST_KB = 1024


def _state(seen: Observation) -> int:
    return hash((seen.text, len(seen.controls), seen.scene and (seen.scene.name, len(seen.scene.things))))


def has_grown(earlier: Observation, later: Observation) -> bool:
    more_memory = (later.memory_kb or 0) - (earlier.memory_kb or 0) >= _LEAST_KB
    return more_memory or any(count > earlier.counts.get(name, 0) for name, count in later.counts.items())


class Growth(Oracle):
    def __init__(self, launch: Launch) -> None:
        self._runs: dict[tuple[int, str], tuple[int, ...]] = {}
        """By state and count: its values at the latest returns, for as long as they have risen."""
        self._suspect: tuple[str, tuple[int, ...]] | None = None
        self._judged: set[str] = set()

    def examine(self, step: Step) -> list[Symptom]:
        seen, suspect, self._suspect, self.probe = step.seen, self._suspect, None, None
        if not (seen.counts and seen.scene):
            return []
        if suspect and step.action == _SETTLE and seen.counts.get(suspect[0], 0) >= suspect[1][-1]:
            name, run = suspect
            title = f"The game's {name} grow in number each time that it comes back to the same screen."
            grown = f"{run[0]:,} grew to {run[-1]:,} over {len(run) - 1} returns"
            return [suspicion(Kind.LEAK, "growth", name, title, f"About {run[0]:,} {name}", grown)]
        state = _state(seen)
        self._runs = {} if len(self._runs) > _MOST_STATES else self._runs
        for name, count in seen.counts.items():
            run = self._runs.get((state, name), ())
            if not (run and count == run[-1] and seen.text == step.before.text):  # It has been away.
                run = (*run, count) if run and count > run[-1] else (count,)
            self._runs[state, name] = run = run[-4 * RETURNS :]
            steady = len(run) > RETURNS and run[-1] - run[len(run) // 2] >= (run[-1] - run[0]) / 4
            if steady and run[-1] - run[0] >= _LEAST_GROWTH and name not in self._judged and not self.probe:
                self._judged.add(name)
                self._suspect, self.probe = (name, run), _SETTLE
        step.reading.tested.add(Kind.LEAK)
        return []


class MemoryGrowth(Oracle):
    """Caches fill early on, so it takes two stretches of returns, and the second may not add much less."""

    def __init__(self, launch: Launch) -> None:
        self._state = self._returns = 0
        self._sizes: tuple[int, ...] = ()
        self._count = 0

    def examine(self, step: Step) -> list[Symptom]:
        seen = step.seen
        is_back = bool(self._sizes) and _state(seen) == self._state
        if step.action != WEIGHING or seen.memory_kb is None:
            self._returns += is_back
            return []
        sizes = (
            (*self._sizes[-2:], seen.memory_kb)
            if is_back and self._returns >= RETURNS // 2
            else (seen.memory_kb,)
        )
        self._state, self._sizes, self._returns = _state(seen), sizes, 0
        # Where nodes pile up too, they are the cause.
        before, self._count = self._count, sum(seen.counts.values())
        if len(sizes) < 3 or self._count - before >= _LEAST_GROWTH / 2:
            return []
        step.reading.tested.add(test := f"{Kind.LEAK} memory")
        first, second = sizes[1] - sizes[0], sizes[2] - sizes[1]
        if min(first, second) < _LEAST_KB or second < first / 2:
            return []
        title = "The game holds more memory each time that it comes back to the same screen."
        shown = [f"{each / 1024:.0f} MB" for each in sizes]
        grown = f"{shown[0]} grew to {shown[1]}, and then to {shown[2]}"
        return [suspicion(Kind.LEAK, "growth", "memory", title, f"About {shown[0]}", grown, test)]
