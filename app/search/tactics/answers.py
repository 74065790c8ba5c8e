"""Numbers to answer with: amounts, the ends of a range, sums, and guesses that close in."""

import operator
import re
from collections.abc import Callable

from playtroupe.model.actions import Text
from playtroupe.perception.hints import number_range
from playtroupe.perception.language import GUESS_HIGHER, GUESS_LOWER
from playtroupe.search import tuning
from playtroupe.search.player import Proposal
from playtroupe.search.state.bot import BotState

FAMILY = "number"
_SMALL_NUMBERS = (1, 2, 1, 3, 2, 4, 5, 10, 6, 7, 8, 9, 20, 50, 100)
_OPERATORS: dict[str, Callable[[int, int], int]] = {
    **dict.fromkeys(("+", "plus"), operator.add),
    **dict.fromkeys(("-", "minus"), operator.sub),
    **dict.fromkeys(("*", "x", "×", "times"), operator.mul),
    **dict.fromkeys(("/", "÷", "divided by"), lambda a, b: a // (b or 1)),
}
_SUM = re.compile(rf"(\d{{1,9}}) +({'|'.join(map(re.escape, _OPERATORS))}) +(\d{{1,9}}) *[=?]")
_USUAL_RANGE = (1, 100)


def _small(bot: BotState) -> int:
    return _SMALL_NUMBERS[int(len(_SMALL_NUMBERS) * bot.chance.random() ** 2)]


def amount(bot: BotState) -> int:
    """For a command. All that the player has of something is a likely one."""
    draw, owned = bot.chance.random(), bot.here.status.values
    if owned and draw < tuning.ALL_OWNED_CHANCE:
        return abs(bot.chance.choice(list(owned.values())))
    return 0 if draw > tuning.SOME_AMOUNT_CHANCE else _small(bot)


class Numbers:
    def __init__(self, bot: BotState) -> None:
        self._bot = bot
        self.begin()

    def begin(self) -> None:
        self.recent: tuple[str, ...] = ()
        self._stated = _USUAL_RANGE
        self._left: tuple[int, int] | None = None

    def follow(self) -> None:
        here = self._bot.here
        lines = [line for line in here.fresh[-6:] if line.numbers]
        if lines:
            self.recent = tuple(number for line in lines for number in line.numbers)
        said = here.reply.prose if here.reply and here.typed.isdecimal() and len(here.typed) < 10 else ""
        higher, lower = bool(said and GUESS_HIGHER.search(said)), bool(said and GUESS_LOWER.search(said))
        if higher != lower:
            (low, high), guess = self._left or self._stated, int(here.typed)
            low, high = (max(low, guess + 1), high) if higher else (low, min(high, guess - 1))
            self._left = (low, high) if low <= high else (low, 2 * low) if higher else None
        elif not here.no_effect and (lines or self._left):
            self._left = None
            self._stated = next(filter(None, (number_range(line.text) for line in lines)), self._stated)

    def worked_out(self) -> Proposal | None:
        """The answer, where the screen settles it."""
        view = self._bot.here.view
        if self._left:
            return Proposal(Text(str(sum(self._left) // 2)), "halves what is left", "halfway", FAMILY)
        for line in (view.question, *view.prose[-1:]):
            if line.numbers and (match := _SUM.search(line.text)):
                result = _OPERATORS[match[2]](int(match[1]), int(match[3]))
                return Proposal(Text(str(result)), "works it out", "the sum", FAMILY)
        return None

    def choose(self) -> Proposal:
        bot, chance, question = self._bot, self._bot.chance, self._bot.here.view.question
        values: dict[str, tuple[float, int]] = {}
        if bounds := number_range(question.text):
            (low, high), reason = bounds, f"answers with a number from {bounds[0]} to {bounds[1]}"
            if high - low < 10:
                values = {
                    str(value): (tuning.WHOLE_RANGE / (1 + high - low), value)
                    for value in range(low, high + 1)
                }
            else:
                values = {"little": (1, low + 1), "some": (2, chance.randint(low, high))}
            values |= {
                "least": (1, low),
                "most": (2, high),
                "too few": (tuning.OUT_OF_RANGE, low - 1),
                "too many": (tuning.OUT_OF_RANGE, high + 1),
            }
        else:
            reason = "answers with a number"
            values = {
                str(value): (tuning.SMALL_NUMBER, value) for value in (_small(bot), _small(bot), _small(bot))
            }
            values |= {"0": (tuning.ZERO, 0), "any number": (tuning.ANY_NUMBER, chance.randrange(1000))}
            if shown := question.numbers + self.recent:
                values["a seen number"] = (tuning.SEEN_NUMBER, int(chance.choice(shown)))
            for name, value in list(bot.here.status.values.items())[:6]:
                values[f"all {name}"] = (tuning.ALL_OWNED, value)
                values[f"over {name}"] = (tuning.MORE_THAN_OWNED, value + 1)
        return bot.pick(
            [
                (prior, Proposal(Text(str(value)), reason, name, FAMILY))
                for name, (prior, value) in values.items()
            ]
        )
