"""Buys low and sells high, by menus or by typed commands, and travels in between."""

import re
from collections.abc import Generator, Iterator

from playtroupe.model.actions import Key, Text
from playtroupe.perception.hints import Offer, number_range
from playtroupe.perception.language import ASKS_NUMBER
from playtroupe.search import tuning
from playtroupe.search.player import Proposal
from playtroupe.search.state.bot import BotState
from playtroupe.search.tactics.tactic import Tactic

_PRICE = re.compile(r"\b([a-z]{3,})\b[^\w\n,;|]{1,40}(?:(?:at|for|costs?) \W?)?(\d{1,9})\b")
_MONEY = re.compile(r"gold|cash|money|coins?|credits?|funds|purse|silver|dollars")
_MOVING_ON = re.compile(r"\b(?:travel|sail|fly|go|move|jump|warp|next|wait|rest|sleep)\b", re.IGNORECASE)
_LEAVING = re.compile(r"\b(?:back|stay|cancel|nothing|leave|done)\b", re.IGNORECASE)
_ORDERS = ("{verb} {good} {count}", "{verb} {count} {good}")
_MOST_SALES = 3


class Trading(Tactic):
    name = "trading"

    def __init__(self, bot: BotState) -> None:
        self._bot = bot
        self._highest: dict[str, int] = {}
        self.begin()

    def begin(self) -> None:
        self._prices: dict[str, int] = {}
        self._bought: dict[str, tuple[int, int]] = {}
        """How many of each, and at what price."""

    @property
    def _money(self) -> int | None:
        return next(
            (value for name, value in self._bot.here.status.values.items() if _MONEY.fullmatch(name)), None
        )

    def _option(self, word: str) -> str | None:
        return next((key for key, label in self._bot.here.options if word in label.lower().split()), None)

    def _offers(self, verb: str) -> bool:
        here = self._bot.here
        if here.options:
            return self._option(verb) is not None
        return here.view.seen.reads_lines and verb in self._bot.world.vocabulary["stated"]

    def follow(self) -> None:
        if self._money is not None:
            for line in self._bot.here.fresh:
                listed = ((good, int(price)) for good, price in _PRICE.findall(line.text.lower()))
                self._prices |= {
                    good: price for good, price in listed if price and not _MONEY.fullmatch(good)
                }

    def propose(self) -> Iterator[Proposal] | None:
        bot = self._bot
        if self._money is None or not (self._offers("buy") and self._offers("sell")):
            return None
        chance = tuning.TRADING_CHANCE * bot.success("trading", hope=1)
        return self._tour() if bot.chance.random() < chance else None

    def _say(self, text: str, reason: str) -> Proposal:
        typed = self._bot.here.view.seen.reads_lines or len(text) > 1
        return Proposal(Text(text) if typed else Key(text), reason)

    def _tour(self) -> Iterator[Proposal]:
        bot, before = self._bot, self._money or 0
        for _ in range(bot.chance.choice(tuning.MARKETS_A_TOUR)):
            if not self._offers("buy"):
                break
            for _ in range(min(_MOST_SALES, len(self._bought))):
                if not (yield from self._deal("sell")):
                    break
            yield from self._deal("buy")
            yield from self._move_on()
        bot.record(
            "trading", (self._money or 0) + sum(n * price for n, price in self._bought.values()) > before
        )

    def _choose(self, verb: str) -> tuple[str, int] | None:
        """The good, and how many."""
        prices, bot = self._prices, self._bot
        goods = [good for good in prices if self._option(good) or not bot.here.options]
        self._highest |= {good: max(prices[good], self._highest.get(good, 0)) for good in goods}
        if verb == "sell":
            dear = (good for good in goods if good in self._bought and prices[good] > self._bought[good][1])
            return next(((good, self._bought[good][0]) for good in dear), None)
        cheap = [
            good
            for good in goods
            if prices[good] < self._highest[good] and prices[good] <= (self._money or 0)
        ]
        gain = {
            good: (self._highest[good] / prices[good] - 1) * bot.success(f"buy {good}") ** 2 for good in cheap
        }
        good = max(gain, key=gain.__getitem__, default=None)
        return (good, (self._money or 0) // prices[good]) if good else None

    def _deal(self, verb: str) -> Generator[Proposal, None, bool]:
        bot, here, before = self._bot, self._bot.here, self._money
        reason = "buys low" if verb == "buy" else "sells high"
        if key := self._option(verb):
            yield self._say(key, reason)
        if not (choice := self._choose(verb)):
            if key and (back := next((key for key, label in here.options if _LEAVING.search(label)), None)):
                yield self._say(back, "finds no bargain")
            return False
        (good, count), price = choice, self._prices[choice[0]]
        if key:
            yield self._say(self._option(good) or good, reason)
            if ASKS_NUMBER.search(question := here.view.question.text):
                count = min(count, (number_range(question) or (0, count))[1])
                yield Proposal(Text(str(count)), reason)
        # A refusal may be for want of room, so it asks for less.
        while not key and count and self._money == before:
            form = bot.chance.choices(_ORDERS, [bot.success(each) ** 3 for each in _ORDERS])[0]
            yield Proposal(Text(form.format(verb=verb, good=good, count=count)), reason)
            bot.record(form, self._money != before)
            count //= 2 if self._money == before else 1
        bot.record(f"{verb} {good}", done := self._money != before)
        if done:
            held = self._bought.pop(good, (0, 0))[0] + (count if verb == "buy" else -count)
            self._bought |= {good: (held, price)} if held > 0 else {}
        return done

    def _move_on(self) -> Iterator[Proposal]:
        bot, here, reason = self._bot, self._bot.here, "looks for other prices"
        known = (text for text in bot.world.vocabulary[f"commands {here.room}"] if "#" not in text)
        offers = here.options or [Offer(text, text) for text in known]
        if ways := [key for key, label in offers if _MOVING_ON.search(label)]:
            yield self._say(bot.chance.choice(ways), reason)
        if not self._offers("buy") and (
            ways := [key for key, label in here.options if not _LEAVING.search(label)]
        ):
            yield self._say(bot.chance.choice(ways), reason)
