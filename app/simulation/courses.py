"""How plays go: how far they get, where they end, and what their numbers do on the way."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import median, quantiles

from playtroupe.model.replay import Replay
from playtroupe.model.results.balance import CUT_SHORT, DIED, LENGTH, Curve, PlayMap, Point, Share
from playtroupe.perception.language import HEALTH, MEASURES_PROGRESS, MONEY, SCORE
from playtroupe.simulation.estimates import share
from playtroupe.simulation.records import FINISHED, Played, Square
from playtroupe.simulation.tally import count_within
from playtroupe.simulation.watching import is_vital

_CURVES, _MOST_FOLLOWED, _ROWS, _MAPS, _MOST_SQUARES, _FEWEST_IN_A_POINT = 4, 60, 12, 4, 20_000, 5


def shares(counts: Counter[str], total: int) -> list[Share]:
    return [Share(name=name, share=share(count, total)) for name, count in counts.most_common(_ROWS)]


def _kind_of(name: str) -> object:
    words = name.replace(".", " ").replace("_", " ")
    return next((kind for kind in (HEALTH, MONEY, MEASURES_PROGRESS, SCORE) if kind.search(words)), name)


class Courses:
    def __init__(self) -> None:
        self.why_cut_short, self.last_places = Counter[str](), Counter[str]()
        self._stages = defaultdict[str, Counter[int]](Counter)
        self._lost_at = defaultdict[str, Counter[int]](Counter)
        self._finished = 0
        self._values = defaultdict[str, dict[int, list[float]]](dict)
        self._peaks = defaultdict[str, list[float]](list)
        self.outliers: dict[str, tuple[float, Replay]] = {}
        self._visits, self._deaths = Counter[Square](), Counter[Square]()

    def add(self, played: Played) -> None:
        is_lost = played.state == FINISHED and bool(played.values.get(DIED))
        if played.state == CUT_SHORT:
            count_within(self.why_cut_short, played.why)
        if played.state == FINISHED:
            self._finished += 1
            for name, stage in filter(None, (played.stage, (LENGTH, int(played.values[LENGTH])))):
                self._stages[name][stage] += 1
                self._lost_at[name][stage] += is_lost
        if is_lost and played.place:
            count_within(self.last_places, played.place)
        if is_lost and played.last_square:
            self._deaths[played.last_square] += 1
        if len(self._visits) < _MOST_SQUARES:
            self._visits += played.squares
        self._add_numbers(played)

    def _add_numbers(self, played: Played) -> None:
        for action, numbers in played.curves.items():
            for name, value in numbers.items():
                if name in self._values or len(self._values) < _MOST_FOLLOWED:
                    self._values[name].setdefault(action, []).append(value)
        for name in played.peaks.keys() & self._values.keys():
            peak = played.peaks[name]
            if played.curves:
                self._peaks[name].append(peak)
            if played.replay and (name not in self.outliers or peak > self.outliers[name][0]):
                self.outliers[name] = peak, played.replay

    def funnel(self) -> Iterator[Share]:
        """By the game's levels if it shows any, and otherwise by the number of actions."""
        named = [name for name, each in self._stages.items() if name != LENGTH and len(each) > 1]
        name = max(named, key=lambda each: self._stages[each].total(), default=LENGTH)
        ends, lost = self._stages[name], self._lost_at[name]
        if len(ends) < 2:
            return
        low, high = min(ends), max(ends)
        width = -(-(high - low + 1) // _ROWS)
        for start in range(low, high + 1, width):
            reached = sum(count for stage, count in ends.items() if stage >= start)
            here = sum(count for stage, count in lost.items() if start <= stage < start + width)
            yield Share(
                name=f"action {start:,}" if name == LENGTH else f"{name} {start:,}",
                share=share(reached, self._finished),
                remark=f"{here:,} died here" if here else "",
            )

    def _curve(self, name: str) -> Curve | None:
        points = []
        for action, values in sorted(self._values[name].items()):
            if len(values) >= _FEWEST_IN_A_POINT:
                low, *_, high = quantiles(values, n=20, method="inclusive")
                points.append(
                    Point(action=action, count=len(values), low=low, median=median(values), high=high)
                )
        if (
            len({each for point in points for each in (point.low, point.high)}) < 2
            or name not in self.outliers
        ):
            return None
        return Curve(
            name=name, points=points, usual_peak=median(self._peaks[name]), peak=self.outliers[name][0]
        )

    def curves(self) -> list[Curve]:
        """A variable often holds what the screen shows too, so each kind of number gets one curve."""
        names = sorted(
            self._values, key=lambda name: (not is_vital(name), -sum(map(len, self._values[name].values())))
        )
        curves: dict[object, Curve] = {}
        for curve in filter(None, map(self._curve, names)):
            curves.setdefault(_kind_of(curve.name), curve)
            if len(curves) == _CURVES:
                break
        return list(curves.values())

    def maps(self) -> Iterator[PlayMap]:
        def spots(squares: Counter[Square], scene: str) -> list[tuple[int, int, int]]:
            return [(x, y, count) for (name, x, y), count in squares.items() if name == scene]

        for scene, squares in Counter(name for name, *_ in self._visits).most_common(_MAPS):
            if squares > 1:
                yield PlayMap(
                    scene=scene, visits=spots(self._visits, scene), deaths=spots(self._deaths, scene)
                )
