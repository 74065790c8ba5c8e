"""Types the text that is shown, in a game that shows each key as it comes. It makes slips, and mends them."""

from collections.abc import Iterator

from playtroupe.model.actions import Key, Text
from playtroupe.search import tuning
from playtroupe.search.player import Proposal
from playtroupe.search.state.bot import BotState
from playtroupe.search.tactics.tactic import Tactic

_BACKSPACE = Key("Backspace")
_SHORTEST_TEXT, _MOST_ERASED, _ECHOES_TO_BELIEVE = 8, 90, 4
_REASON = "types the text that is shown"


class Typist(Tactic):
    name = "typing"

    def __init__(self, bot: BotState) -> None:
        self._bot, self._echoed = bot, False

    def learn(self, proposal: Proposal | None) -> None:
        here = self._bot.here
        self._echoed = False
        key = here.action.name if isinstance(here.action, Key) else ""
        if len(key) == 1 and key.isalnum() and not (here.no_effect or here.view.transcript):
            before, after = here.before.seen.text, here.view.seen.text
            self._echoed = after.count(key) > before.count(key) and len(after) - len(before) < 4
            self._bot.record("typing", self._echoed)

    def propose(self) -> Iterator[Proposal] | None:
        bot, here = self._bot, self._bot.here
        believed = bot.world.habits["worked typing"] >= _ECHOES_TO_BELIEVE and bot.success("typing") > 0.5
        if (
            not (believed and self._echoed)
            or here.view.transcript
            or here.view.menu
            or bot.chance.random() > tuning.TYPING_CHANCE
        ):
            return None
        return self._copy()

    def _erase(self, count: int) -> Iterator[Proposal]:
        for _ in range(count):
            yield Proposal(_BACKSPACE, "rubs out what it typed")
            if self._bot.here.no_effect:
                return

    def _copy(self) -> Iterator[Proposal]:
        chance = self._bot.chance
        yield from self._erase(_MOST_ERASED)
        if not (
            shown := [line.prose for line in self._bot.here.view.prose if len(line.prose) >= _SHORTEST_TEXT]
        ):
            return
        text = chance.choices(shown, [len(each) ** 2 for each in shown])[0]
        at = chance.choice((0, len(text) // 2, len(text) - 1))
        # A wrong letter, or one and then typing on, even past the end.
        slip = chance.choice(("", "#", f"#{text[at + 1 :][:4]}", f"#{text[at + 1 :]}##"))
        yield Proposal(Text(text[:at] + slip, enter=False), _REASON)
        yield from self._erase(len(slip))
        yield Proposal(Text(text[at:], enter=False), _REASON)
