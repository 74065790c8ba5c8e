"""Repeats the moves that brought two compared numbers nearer, until the code behind the comparison runs."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from playtroupe.model.actions import Action
from playtroupe.search import tuning
from playtroupe.search.player import Proposal
from playtroupe.search.state.bot import BotState
from playtroupe.search.state.code_view import CodeView
from playtroupe.search.tactics.tactic import Tactic


class _Lead(NamedTuple):
    site: int
    line: int
    since: int
    """The step at which the comparison was last as far as before."""


class Approach(Tactic):
    name, ends_turn = "nearer comparisons", False

    def __init__(self, bot: BotState, code: CodeView) -> None:
        self._bot, self._code = bot, code
        self._spent: Counter[int] = Counter()
        """By comparison: the steps spent on it without a record."""
        self._records: dict[int, int] = {}
        self.begin()

    def begin(self) -> None:
        self._steps: list[tuple[str, Action]] = []
        self._nearest: dict[int, tuple[int, int]] = {}
        self._leads: list[_Lead] = []
        self._prompt = ""

    def follow(self) -> None:
        code, action = self._code, self._bot.here.action
        if action:
            self._steps.append((self._prompt, action))
        self._prompt, now, self._leads = self._bot.prompt, len(self._steps), []
        for site, where, gap in code.signals.distances:
            before, since = self._nearest.get(site, (None, now))
            if before is None or abs(gap) < before:
                self._nearest[site] = (abs(gap), now)
                if abs(gap) < self._records.get(site, abs(gap) + 1):
                    self._records[site], self._spent[site] = abs(gap), self._spent[site] // 2
                if since < now and (line := code.unreached.decided_at(where)) in code.unreached.behind:
                    self._leads.append(_Lead(site, line, since))

    def propose(self) -> Iterator[Proposal] | None:
        chance, leads, self._leads = self._bot.chance, self._leads, []
        if not leads:
            return None
        lead = chance.choice(leads)
        aims = self._code.unreached
        if aims.aims - aims.covered and aims.pull.get(lead.line, 0) < tuning.REACHED_AIM:
            return None
        if chance.random() > tuning.APPROACH_CHANCE.at(self._spent[lead.site]):
            return None
        first = max(0, len(self._steps) - tuning.LONGEST_APPROACH_ROUND)
        starts = [index for index in range(first, len(self._steps)) if self._steps[index][0] == self._prompt]
        if not starts:
            return None
        # Mostly the last round alone did it. Otherwise all that came since the comparison last moved.
        whole = next((index for index in starts if index >= lead.since), starts[-1])
        return self._repeat(lead, self._steps[chance.choice((starts[-1], starts[-1], whole)) :])

    def _repeat(self, lead: _Lead, steps: list[tuple[str, Action]]) -> Iterator[Proposal]:
        code, began = self._code, len(self._steps)
        while lead.line in code.unreached.behind and len(self._steps) - began < tuning.LONGEST_APPROACH:
            gap, at = self._nearest[lead.site]
            # Above 8, a gap shows only when it has halved.
            rounds_to_wait = tuning.IDLE_APPROACH_ROUNDS + (2 ** min(gap - 7, 7) if gap > 8 else 0)
            if len(self._steps) - at >= rounds_to_wait * len(steps):
                return
            moved = False
            for prompt, action in steps:
                if prompt != self._prompt:
                    return
                self._spent[lead.site] += 1
                yield Proposal(action, "repeats what brought a comparison nearer")
                moved |= bool(code.signals.changed)
            if not moved and self._nearest[lead.site][1] == at:
                return
