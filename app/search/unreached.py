"""How much code that has never run lies behind each line that has."""

from collections import defaultdict

from playtroupe.model.code.source import Code, file_and_line, position
from playtroupe.perception.outline import Outline
from playtroupe.search import tuning

_CALL_DEPTH, _MOST_CALLERS = 4, 30


class Unreached:
    def __init__(self, code: Code, aims: frozenset[int], hints: frozenset[int] = frozenset()) -> None:
        """`hints` draw play less than `aims` do, and only until they have run."""
        self.aims, self.hints = aims, hints
        self.covered: set[int] = set()
        self.behind: dict[int, float] = {}
        """By covered line: the weight of the unreached lines that it alone stands before."""
        self.pull: dict[int, float] = {}
        """The same, with a share of what is behind the lines and calls that it leads to."""
        self._outlines = [Outline(file) for file in code.files]
        self._after: dict[int, tuple[int, bool]] = {}
        """The line that runs before each, and whether that is a branch. The last line comes first."""
        self._callers: dict[int, list[int]] = {}
        entries: dict[str, list[int]] = defaultdict(list)
        for number, outline in enumerate(self._outlines):
            for line, shape in outline.lines.items():
                if shape.after:
                    self._after[position(number, line)] = (
                        position(number, shape.after),
                        bool(shape.opened_by),
                    )
                elif shape.owner:
                    *owners, name = shape.owner.name.split(".")
                    entries[owners[-1] if name == "__init__" and owners else name].append(
                        position(number, line)
                    )
                    self._callers[position(number, line)] = []
        for number, outline in enumerate(self._outlines):
            for line in outline.lines:
                for entry in (each for name in outline.names_used(line) for each in entries.get(name, ())):
                    if len(self._callers[entry]) < _MOST_CALLERS:
                        self._callers[entry].append(position(number, line))
        self._after = dict(reversed(self._after.items()))
        self._lines = [
            position(number, line) for number, file in enumerate(code.files) for line in file.lines
        ]
        self.branching = {before for before, opens in self._after.values() if opens}

    def __len__(self) -> int:
        return len(self._lines)

    def decided_at(self, where: int) -> int:
        """The line that runs for a place in the source. For a `case` that is no code, the one that picks it."""
        file, line = file_and_line(where)
        outline = self._outlines[file]
        following = outline.lines.get(outline.at_or_after(line))
        is_label = (
            line not in outline.lines and following and outline.source(line).lstrip().startswith("case")
        )
        return position(file, following.after if following and is_label else outline.at_or_before(line))

    def is_open(self, where: int) -> bool:
        """Whether the code at or just after a place has yet to run."""
        file, line = file_and_line(where)
        outline = self._outlines[file]
        return any(position(file, outline.at_or_after(each)) not in self.covered for each in (line, line + 1))

    def weigh(self) -> None:
        covered, aims = self.covered, self.aims
        usual = tuning.SLIGHT if aims - covered else 1.0
        weights = {line: usual for line in self._lines if line not in covered}
        weights |= dict.fromkeys(self.hints - covered, usual * tuning.PULL_OF_AN_AIM * tuning.SELDOM)
        weights |= dict.fromkeys(aims - covered, tuning.PULL_OF_AN_AIM)
        self.behind = self._spread(weights, through_covered=False)
        # An aim that has run is still where a new bug is likeliest.
        self.pull = self._spread(
            weights | dict.fromkeys(aims & covered, tuning.PULL_OF_AN_AIM * tuning.SLIGHT),
            through_covered=True,
        )

    def _spread(self, weights: dict[int, float], through_covered: bool) -> dict[int, float]:
        """Weight flows from each line to the one before it, and from a function's start to its callers."""
        covered = self.covered
        total: dict[int, float] = defaultdict(float)
        flowing = defaultdict(float, weights)
        for _ in range(_CALL_DEPTH):
            for line, (before, opens) in self._after.items():
                if line in flowing and (through_covered or line not in covered):
                    flowing[before] += flowing[line] * (
                        tuning.PULL_PER_BRANCH if opens and line in covered else 1
                    )
            called: dict[int, float] = defaultdict(float)
            for line, weight in flowing.items():
                if line in covered:
                    total[line] += weight
                if (callers := self._callers.get(line)) and (through_covered or line not in covered):
                    for caller in callers:
                        called[caller] += (
                            weight * (tuning.PULL_PER_BRANCH if line in covered else 1) / len(callers)
                        )
            flowing = defaultdict(float, called)
        return dict(total)
