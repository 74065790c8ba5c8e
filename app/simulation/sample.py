"""All the plays of one simulation, from which its `Balance` is made."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from playtroupe.model.plan import Bound, Plan
from playtroupe.model.results.balance import (
    CUT_SHORT,
    DIED,
    ENDING,
    WON,
    Balance,
    BoundResult,
    Figure,
    Share,
)
from playtroupe.model.symptoms import Symptom
from playtroupe.model.text import counted
from playtroupe.simulation.choices import Choices
from playtroupe.simulation.comparing import Comparison
from playtroupe.simulation.courses import Courses, shares
from playtroupe.simulation.records import FINISHED, Played
from playtroupe.simulation.tally import EVERYONE, THE_CUT, UNKNOWN, Tally, values_of

_MOST_SYMPTOMS, _MOST_NAMED, _MOST_PASSED, _FIRST_PLAYS = 500, 30, 500, 100


def _judged(bound: Bound, group: str, figure: Figure | None) -> BoundResult:
    result = BoundResult(
        name=bound.figure, group=group, low=bound.low, high=bound.high, figure=figure, verdict="not measured"
    )
    if figure and figure.low is not None and figure.high is not None:
        low = figure.low if bound.low is None else bound.low
        high = figure.high if bound.high is None else bound.high
        if (bound.low is not None and figure.high < low) or (bound.high is not None and figure.low > high):
            result.verdict = "outside"
        else:
            result.verdict = "inside" if low <= figure.low and figure.high <= high else "unsure"
    return result


class Sample:
    def __init__(self, plan: Plan | None, by: str, compares: bool) -> None:
        self._by, self._bounds = by, plan.bounds if plan else ()
        self._planned = {*plan.state, *(each.name for each in plan.of_kind("goal"))} if plan else set()
        self.groupings = tuple(dict.fromkeys(filter(None, (by, *(each.by for each in self._bounds)))))
        self._compares, self._passed = compares, set[str]()
        self._first: list[tuple[Played, Played | None]] = []
        """They are kept, since a later play may show that one of them was stuck."""
        self._clear()

    def _clear(self) -> None:
        self.tally, self.courses, self.choices = Tally(self.groupings), Courses(), Choices()
        self.comparison = Comparison(self.tally, self.groupings) if self._compares else None
        self.symptoms: dict[str, Symptom] = {}
        self.meetings = Counter[frozenset[str]]()
        """How many plays met just those symptoms. Several may turn out to be one finding."""
        self.names_seen: dict[str, None] = {}
        """What the plays could be grouped by."""
        self._stale, self._outcomes = Counter[str](), dict[str, str]()
        self._has_cheated = False

    def add(self, played: Played, old: Played | None = None) -> None:
        new = played.passed - self._passed if len(self._passed) < _MOST_PASSED else frozenset()
        self._passed |= new
        if self.tally.plays < _FIRST_PLAYS:
            if any(new & each.stalled_at for pair in self._first for each in pair if each):
                self._clear()
                for pair in self._first:
                    self._count(*pair)
            self._first.append((played, old))
        self._count(played, old)

    def _unless_stuck(self, played: Played) -> Played:
        """Words that other plays have gone on from, such as those after a fight, end no play."""
        if not (played.stalled_at and played.stalled_at <= self._passed):
            return played
        values = {name: value for name, value in played.values.items() if name not in (WON, DIED, ENDING)}
        why = f"no move led on from “{min(played.stalled_at)}”"
        return replace(played, state=CUT_SHORT, why=why, values=values)

    def _count(self, played: Played, old: Played | None) -> None:
        played, old = self._unless_stuck(played), old and self._unless_stuck(old)
        self.tally.add(played)
        self.courses.add(played)
        self.choices.note(played)
        if self.comparison and old:
            self.comparison.add(old, played)
        if len(self.symptoms) < _MOST_SYMPTOMS:
            self.symptoms |= {each.signature: each for each in played.symptoms}
        if met := self.symptoms.keys() & {each.signature for each in played.symptoms}:
            self.meetings[frozenset(met)] += 1
        if len(self.names_seen) < _MOST_NAMED:
            self.names_seen |= dict.fromkeys((*played.variables, *played.picks, *values_of(played)))
        self._has_cheated |= played.has_cheated
        if played.state == FINISHED:
            self._stale.update(played.stale)
            if (ending := str(played.values[ENDING])) in self.tally.groups[EVERYONE].texts.get(ENDING, ()):
                outcome = next((name for name in (WON, DIED) if played.values.get(name)), "")
                self._outcomes[ending] = outcome if self._outcomes.get(ending, outcome) == outcome else ""

    @property
    def has_groups(self) -> bool:
        return any(name != UNKNOWN for _, name in self.tally.keys_by(self._by))

    def _endings(self) -> list[Share]:
        texts = self.tally.groups[EVERYONE].texts.get(ENDING, Counter())
        endings = shares(texts, texts.total())
        for each in endings:
            each.remark = self._outcomes.get(each.name, "")
        return endings

    def _bound_results(self) -> Iterator[BoundResult]:
        tally = self.tally
        for bound in self._bounds:
            keys = [key for key in tally.keys_by(bound.by) if key[1] != UNKNOWN]
            is_unknown = bound.figure in {WON, DIED} - self._planned and tally.is_unknown(bound.figure)
            for key in keys:
                mean = None if is_unknown else tally.groups[key].mean(bound.figure)
                yield _judged(bound, key[1], mean.figure() if mean else None)
            if not keys:
                yield _judged(bound, f"by {bound.by}", None)

    def _remarks(self) -> Iterator[str]:
        if (unclear := self.tally.unclear_endings) and not self._planned & {WON, DIED}:
            yield (
                f"{counted(unclear, 'play')} ended with words that tell neither of a win nor of a death. "
                "To say what counts, give the test plan a goal or a value named won, and one named died."
            )
        for name, count in self._stale.items():
            yield f"In {counted(count, 'play')}, {name} could not be read at the very end, so its last value counts."
        for name in sorted(self._planned - {each.partition(".")[0] for each in self.tally.names}):
            yield f"The plan's {name} never had a value."
        if self._has_cheated:
            yield "The player cheated, so these figures are not those of the game as it stands."

    def balance(self, player: str, practice: int, build: str, against: str) -> Balance:
        tally, courses = self.tally, self.courses
        names, states = tally.shown(EVERYONE, self._planned), tally.groups[EVERYONE].states
        # Within a group, the share of its own name says nothing.
        within = [name for name in names if not name.casefold().startswith(f"{self._by.casefold()} = ")]
        return Balance(
            player=player,
            practice=practice,
            plays=tally.plays,
            build=build,
            by=self._by,
            overall=tally.group(EVERYONE, names),
            groups=[tally.group(key, within) for key in tally.keys_by(self._by)],
            at_the_cut=tally.figures(THE_CUT, tally.shown(THE_CUT, self._planned))
            if states[CUT_SHORT]
            else {},
            cut_short=shares(courses.why_cut_short, tally.plays),
            endings=self._endings(),
            funnel=list(courses.funnel()),
            last_places=shares(courses.last_places, states[FINISHED]),
            maps=list(courses.maps()),
            curves=courses.curves(),
            choices=list(self.choices.judged()),
            against=against,
            changes=self.comparison.changes(self._by, self._planned) if self.comparison else [],
            bounds=list(self._bound_results()),
            remarks=list(self._remarks()),
        )
