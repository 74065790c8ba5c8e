"""Answers with what the game compared an earlier answer with."""

from dataclasses import dataclass, field

from playtroupe.model.actions import Action, Key, Text
from playtroupe.model.code.signals import Compared, Comparison
from playtroupe.search import tuning
from playtroupe.search.player import Proposal
from playtroupe.search.state.bot import BotState
from playtroupe.search.state.code_view import CodeView
from playtroupe.search.tactics.line_input import LineInput
from playtroupe.search.tactics.substitution import substitutes
from playtroupe.search.tactics.tactic import Tactic

FAMILY = "operand"
_GAPS_OF_A_BUSY_TEST, _MOST_WORDS = 3, 100_000
_MOST_SITES, _MOST_CANDIDATES, _MOST_PROMPTS = 400, 200, 2000


@dataclass(slots=True)
class _Site:
    """One comparison, as it is met from one prompt."""

    line: int
    tries: dict[Action, int] = field(default_factory=dict)
    untried: list[Action] = field(default_factory=list)
    """The newest is last. Where the answer changes from game to game, only that one is right."""
    latest: list[Action] = field(default_factory=list)
    misses: float = 0
    met_at: int = 0
    reads_input: bool = False
    """It has compared something that only the input can have held, so its matches are no coincidence."""


class Operands(Tactic):
    name = "compared values"

    def __init__(self, bot: BotState, code: CodeView, line: LineInput) -> None:
        self._bot, self._code, self._line = bot, code, line
        self._sites: dict[str, dict[int, _Site]] = {}
        self._words = [word for word, _ in code.code.words if word.isalpha()]
        self._tested: dict[int, list[tuple[str, int]]] = {}
        """A compiled game tests keys and numbers with no call that we could watch, so its source has to name them."""
        for word, where in code.code.words if not code.code.counts_every_step else ():
            if where >= 0:
                self._tested.setdefault(code.unreached.decided_at(where), []).append((word, where))
        self._step = 0
        self._games_own = {word.lower() for word, _ in code.code.words}
        self._gaps: dict[int, set[int]] = {}
        self._chosen: _Site | None = None
        self.begin()

    def begin(self) -> None:
        self._prompt, self._focus, self._chosen = "", -1, None
        self._earlier: list[tuple[str, Action]] = []
        self._step += tuning.STEPS_THAT_A_COMPARISON_IS_FRESH
        if len(self._sites) > _MOST_PROMPTS:
            self._sites.clear()

    def focus(self, line: int) -> None:
        """The episode has come back to where this line ran, and the next move is for it."""
        self._focus = line

    def follow(self) -> None:
        code, action, asked_at = self._code, self._bot.here.action, self._prompt
        self._prompt, self._step = self._bot.prompt, self._step + 1
        if chosen := self._chosen:
            chosen.misses, self._chosen = 0 if code.new_lines else chosen.misses + 1, None
        for site, _, gap in code.signals.distances:
            self._gaps.setdefault(site, set()).add(gap)
        if not isinstance(action, Key | Text):
            return
        for comparison in code.signals.comparisons:
            if not self._is_coincidence(comparison, action):
                self._note(*self._answer_in(comparison, asked_at, action), comparison)
        self._earlier = [(asked_at, action), *self._earlier[:1]]
        for line in code.path.branches if self._tested else ():
            for word, where in self._tested.get(line, ()):
                if code.unreached.is_open(where):
                    value = int(word) if word.isdecimal() and len(word) > 1 else word
                    self._note(asked_at, action, Comparison(-where, line, Compared.EQUAL, "", (value,)))

    def _is_coincidence(self, comparison: Comparison, action: Action) -> bool:
        """A test that sees many numbers of the game's own is bound to see one that is also in the input."""
        whole = action.text.strip() if isinstance(action, Text) else str(comparison.ours)
        busy = len(self._gaps.get(comparison.site, ())) >= _GAPS_OF_A_BUSY_TEST
        return busy and isinstance(comparison.ours, int) and str(comparison.ours) != whole

    def _answer_in(self, comparison: Comparison, prompt: str, action: Action) -> tuple[str, Action]:
        """The latest answer, unless an earlier one is what was compared."""
        ours = str(comparison.ours).strip().lower()
        if isinstance(action, Text) and ours in action.text.lower():
            return prompt, action
        earlier = (
            each
            for each in self._earlier
            if isinstance(each[1], Text) and each[1].text.strip().lower() == ours
        )
        return next(earlier, (prompt, action))

    def _note(self, prompt: str, action: Action, comparison: Comparison) -> None:
        sites = self._sites.setdefault(prompt, {})
        if (site := sites.get(comparison.site)) is None:
            if len(sites) >= _MOST_SITES:
                return
            where = comparison.where
            site = sites[comparison.site] = _Site(
                self._code.unreached.decided_at(where) if where >= 0 else -1
            )
        is_fresh, site.met_at = site.met_at == self._step, self._step
        if isinstance(ours := comparison.ours, int):
            site.reads_input |= len(self._gaps.get(comparison.site, ())) < _GAPS_OF_A_BUSY_TEST
        else:
            site.reads_input |= isinstance(action, Key) or ours.lower() not in self._games_own
        if len(self._games_own) < _MOST_WORDS:
            self._games_own.update(str(each).lower() for each in comparison.theirs)
        if site.misses > tuning.MISSES_TO_DROP_A_COMPARISON and not self._is_open(site):
            return
        found = [
            each for each in substitutes(action, comparison, self._bot.chance, self._words) if each != action
        ]
        site.latest = (site.latest if is_fresh else []) + found
        site.tries.setdefault(action, 1)
        for candidate in found:
            if candidate not in site.tries and len(site.tries) < _MOST_CANDIDATES * (1 + self._is_open(site)):
                site.tries[candidate] = 0
                site.untried.append(candidate)

    def _is_open(self, site: _Site) -> bool:
        unreached = self._code.unreached
        return site.line in unreached.behind or site.line not in unreached.pull

    def _weight(self, site: _Site) -> float:
        unreached, fresh = (
            self._code.unreached,
            self._step - site.met_at < tuning.STEPS_THAT_A_COMPARISON_IS_FRESH,
        )
        if not site.untried and not (fresh and site.latest):
            return 0
        weight = tuning.OPEN_COMPARISON if site.line in unreached.behind else tuning.COMPARISON
        weight *= 1 if site.reads_input else tuning.POSSIBLE_COINCIDENCE
        if unreached.aims:
            weight *= tuning.FAR_FROM_AN_AIM + unreached.pull.get(site.line, 0) ** tuning.POWER_OF_PULL
        weight *= (tuning.FRESH_COMPARISON if fresh else 1) * (1 if site.untried else tuning.TRIED_OPERAND)
        return weight * tuning.MISSES.at(site.misses)

    def propose(self) -> list[Proposal] | None:
        chance, focus, self._focus = self._bot.chance, self._focus, -1
        if not (known := self._sites.get(self._prompt)):
            return None
        sites = [site for site in known.values() if site.line == focus and (site.untried or site.latest)]
        weights = [1.0] * len(sites)
        if not sites:
            weights = [self._weight(site) for site in known.values()]
            if (total := sum(weights)) <= 0 or chance.random() * (total + 1) > total:
                return None
            sites = list(known.values())
        (site,) = chance.choices(sites, weights)
        action = site.untried.pop() if site.untried else chance.choice(site.latest)
        if isinstance(action, Text) != self._line.is_wanted():
            return None
        site.tries[action], self._chosen = site.tries.get(action, 0) + 1, site
        label = action.text if isinstance(action, Text) else str(action)
        return [Proposal(action, "answers with what the code compared its input with", label, FAMILY)]
