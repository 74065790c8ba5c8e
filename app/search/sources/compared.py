"""Answers with what the game compared an earlier answer with."""

from collections import defaultdict, deque

from playtroupe.model.actions import Action, Key, Text
from playtroupe.model.code.signals import Compared, Comparison
from playtroupe.search import tuning
from playtroupe.search.bandit import draw
from playtroupe.search.bot import Bot, label_of, plain
from playtroupe.search.player import Move
from playtroupe.search.sources.source import Source
from playtroupe.search.sources.substitution import substitutes
from playtroupe.search.steps.step import Step

TABLE_KEYS = "table keys"
_MOST_WAITING, _MOST_MET, _LEAST_TABLE = 400, 100_000, 6
Waiting = deque[tuple[Action, Comparison] | Action]


class ComparedValues(Source):
    name, prior, suits_bursts = "compared", tuning.FAVOUR, False

    def __init__(self, bot: Bot) -> None:
        super().__init__(bot)
        self._waiting: dict[str, dict[int, Waiting]] = defaultdict(dict)
        """By prompt and comparison. The newest is last: an answer may change from game to game."""
        self._met: set[object] = set()
        self._words = [word for word, _ in bot.code.code.words if word.isalpha()] if bot.code else []
        self._tested: dict[int, list[Comparison]] = defaultdict(list)
        """What the source of a compiled game tests for at a line, such as the keys of a switch."""
        for word, where in bot.code.code.words if bot.code and not bot.code.code.counts_every_step else ():
            if bot.code and where >= 0:
                line, value = (
                    bot.code.unreached.decided_at(where),
                    int(word) if len(word) > 1 and word.removeprefix("-").isdecimal() else word,
                )
                self._tested[line].append(Comparison(-line, where, Compared.EQUAL, "", (value,)))

    def learn(self, before: Step, move: Move | None, step: Step, gain: float) -> None:
        if not isinstance(action := step.action, Key | Text) or (move and move.is_odd and step.typed):
            return
        if len(self._met) > _MOST_MET:
            self._met, self._waiting = set(), defaultdict(dict)
        head, _, tail = step.typed.partition(" ")
        tested = (
            [each for line in step.path.branches for each in self._tested.get(line, ())]
            if self._tested
            else []
        )
        for comparison in (*step.signals.comparisons, *tested):
            # After another first word, the same comparison makes another command.
            key = (
                before.prompt,
                comparison.site,
                comparison.theirs,
                head if tail and comparison.ours != head else "",
            )
            if key not in self._met:
                self._met.add(key)
                self._note(before.prompt, action, comparison)

    def _note(self, prompt: str, action: Action, comparison: Comparison) -> None:
        waiting = self._waiting[prompt].setdefault(comparison.site, deque(maxlen=_MOST_WAITING))
        waiting.append((action, comparison))
        if len(comparison.theirs) >= _LEAST_TABLE or len(waiting) >= _LEAST_TABLE:
            for word in comparison.theirs:
                if isinstance(word, str) and word.strip() and word.isprintable():
                    self._bot.world.lists.add(TABLE_KEYS, word.strip())

    def offer(self, step: Step) -> list[Move] | None:
        bot, sites = self._bot, self._waiting.get(step.prompt)
        while sites:
            numbers = list(sites)
            site = numbers[draw([bot.at_prompt.rate(f"comparison {each}") for each in numbers], bot.chance)]
            action = self._next(sites[site], step)
            if not sites[site]:
                del sites[site]
            if action:
                return [
                    plain(action, "answers with what the code compared its input with", f"comparison {site}")
                ]
        return None

    def _next(self, waiting: Waiting, step: Step) -> Action | None:
        bot = self._bot
        while waiting:
            if isinstance(item := waiting.pop(), tuple):
                waiting += [each for each in substitutes(*item, bot.chance, self._words) if each != item[0]]
            elif isinstance(item, Text) == step.wants_line and not bot.at_place.has_tried(label_of(item)):
                return item
        return None
