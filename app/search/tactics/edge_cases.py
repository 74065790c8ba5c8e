"""Edge cases: the inputs and sizes that developers forget."""

import string

from playtroupe.model.actions import Key, Resize, Text, Wait
from playtroupe.model.size import SMALLEST, Size
from playtroupe.search import tuning
from playtroupe.search.player import EDGE_CASE, Proposal
from playtroupe.search.state.bot import BotState
from playtroupe.search.tactics.tactic import Tactic

_TEXTS = {
    "an empty answer": "",
    "a very long answer": "A" * 4000,
    "zero": "0",
    "a negative number": "-1",
    "a long answer": "A" * 300,
    "a number too large for 32 bits": "2147483648",
    "a huge number": "9" * 30,
    "a large number": "9999",
    "text that is not ASCII": "é漢🙂²",
    "a word where a number may belong": "abc",
    "a fraction": "1.5",
    "only a space": " ",
    "format codes": "%s%s%s%n{0}{x}",
    "quotes and a backslash": "'\"\\",
    "many words": "a " * 150,
}
_KEYS = (
    "é",
    "漢",
    "F1",
    "F5",
    "F12",
    "Delete",
    "Backspace",
    "Home",
    "End",
    "PageUp",
    "PageDown",
    "Shift+Tab",
    "Alt+x",
    "Ctrl+a",
    "Ctrl+l",
    "Ctrl+Space",
)
_WAITS = (1, 250, 2000, 10_000)


def odd_size(usual: Size, turn: int) -> Size:
    """They come in turn, and one row short comes most often: layouts are made to fit exactly."""
    cols, rows = usual
    sizes = (
        *((cols, rows - 1), (cols // 2, rows // 2), (cols - 1, rows), (20, 8), (cols, rows - 1)),
        *((cols + 52, rows + 26), (cols, rows // 2), (cols // 2, rows), (8, 4), (300, 100)),
    )
    return Size(*(max(SMALLEST, side) for side in sizes[turn % len(sizes)]))


def odd_line(bot: BotState, lead: str = "") -> Proposal:
    """`lead` is a word that the game is known to take arguments after."""
    candidates = [
        (
            1.0,
            Proposal(Text(f"{lead} {text}" if lead else text), f"tries {name}", f"{lead} {name}", EDGE_CASE),
        )
        for name, text in _TEXTS.items()
    ]
    return bot.pick(candidates)


def has_untried_line(bot: BotState) -> bool:
    return any(not bot.world.tries[f"{bot.here.place}  {name}"] for name in _TEXTS)


class OddKeys(Tactic):
    name = "odd keys"

    def __init__(self, bot: BotState, usual: Size) -> None:
        self._bot, self._usual = bot, usual

    def propose(self) -> list[Proposal] | None:
        bot = self._bot
        if bot.here.view.has_map and bot.chance.random() < tuning.COUNT_CHANCE:
            return self._with_a_count()
        due = bot.chance.random() < bot.role.edge_cases * tuning.ODD_KEY_SHARE
        return (
            [self._choose()]
            if due and bot.world.seen[bot.here.place] > tuning.VISITS_BEFORE_ODD_KEYS
            else None
        )

    def _with_a_count(self) -> list[Proposal]:
        """On a map, a digit often repeats the next key, and a capital often runs."""
        bot = self._bot
        letters = string.ascii_lowercase
        (letter,) = bot.chance.choices(
            letters, [bot.success(f"map {each}") * bot.survival(each) for each in letters]
        )
        names = bot.chance.choice("23456789"), bot.chance.choice((letter, letter.upper()))
        return [Proposal(Key(name), "gives a key a count") for name in names]

    def _choose(self) -> Proposal:
        bot, chance, usual = self._bot, self._bot.chance, self._usual
        draw = chance.random()
        if draw < tuning.RESIZE_CHANCE and bot.role.edge_cases > tuning.EDGE_CASES_TO_RESIZE:
            size = usual if bot.here.view.seen.size != usual else odd_size(usual, chance.randrange(100))
            return Proposal(Resize(size), "resizes the window", "resize", EDGE_CASE)
        if draw < tuning.ODD_WAIT_CHANCE and bot.here.view.seen.timer_ms is not None:
            return Proposal(Wait(chance.choice(_WAITS)), "tries the timing", "odd wait", EDGE_CASE)
        name = chance.choice(_KEYS)
        return Proposal(Key(name), "presses a key that few games expect", name, EDGE_CASE)
