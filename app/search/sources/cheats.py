"""Cheats as a human tester makes them. Each sets a value that play could reach: others give false errors."""

import re
from collections.abc import Iterator
from functools import lru_cache

from playtroupe.model.actions import Cheat
from playtroupe.model.code.source import Code, file_and_line
from playtroupe.perception.outline import outline_of
from playtroupe.perception.tables import keys_by_variable
from playtroupe.search import tuning
from playtroupe.search.bot import Bot
from playtroupe.search.player import Move
from playtroupe.search.sources.source import Source
from playtroupe.search.steps.step import Step

_HEALTH = re.compile(r"(?:^|[._:]|current|cur|player|enemy)(?:hp|health|hit_?points|lives|life)$")
_SUPPLY = re.compile(r"(?:gold|money|cash|coins?|credits|energy|mana|stamina|ammo|fuel|food)$")
_ENEMY = re.compile(r"enem|monster|boss|foe|opponent")
_A_PRICE = re.compile(r"price|cost|afford|need|requir", re.IGNORECASE)
_SHORT_OF = re.compile(r"([A-Za-z_]\w*)(\[[^\]]*\])?\s*(?:<|>=)")
_EXACT_GAP, _MOST_PEAKS = 8, 5000


def _last_part(name: str) -> str:
    return re.split(r"[.:]", name)[-1]


@lru_cache(maxsize=4096)
def _kind_of(name: str) -> str:
    if _HEALTH.search(name):
        return "enemy" if _ENEMY.search(name) else "supply"
    return "supply" if _SUPPLY.search(name) and not (_ENEMY.search(name) or "max" in name) else ""


class Cheats:
    """It learns from honest play too, so that it can tell whether there is any to make."""

    def __init__(self, code: Code) -> None:
        self._code, self._tables = code, keys_by_variable(code.files)
        self._peaks: dict[str, float] = {}
        self._has_risen: set[str] = set()

    def learn(self, before: Step, step: Step) -> None:
        old, now = before.signals.variables, step.signals.variables
        for name in step.signals.changed if len(self._peaks) < _MOST_PEAKS else ():
            if not isinstance(value := now[name], str | bool):
                if name in old and value > self._peaks.get(name, value):
                    self._has_risen.add(name)
                self._peaks[name] = max(value, self._peaks.get(name, value))

    def at(self, step: Step) -> Iterator[tuple[str, Cheat]]:
        """Each with what it does."""
        for name, value in step.signals.variables.items():
            for keys in self._tables.get(_last_part(name), ()):
                if value in keys and not isinstance(value, bool):
                    yield from (("picks from a table", Cheat(name, key)) for key in keys if key != value)
            if (kind := _kind_of(name)) and not isinstance(value, str | bool):
                if kind == "enemy" and value > 1:
                    yield "weakens an enemy", Cheat(name, 1)
                elif kind == "supply" and 0 <= value < self._peaks.get(name, 0):
                    yield "tops up", Cheat(name, self._peaks[name])
        for _, where, gap in step.signals.distances:
            if gap < 0:
                yield from (("meets a price", each) for each in self._raised(step, where, -gap))

    def _raised(self, step: Step, where: int, gap: int) -> Iterator[Cheat]:
        """Only what play has been seen to gather. A wide gap is known to within a power of two."""
        file, line = file_and_line(where)
        text = outline_of(self._code.files[file]).source(line)
        missing = gap if gap <= _EXACT_GAP else 2 ** (gap - 5)
        for stock, index in _SHORT_OF.findall(text) if missing < 2**30 else ():
            for name in sorted(self._has_risen & step.signals.variables.keys()):
                is_meant = _last_part(name.rpartition(".")[0] if index else name) == stock.lower()
                held = step.signals.variables[name]
                if is_meant and not isinstance(held, str) and (_SUPPLY.search(name) or _A_PRICE.search(text)):
                    yield Cheat(name, held + missing)


class Cheating(Source):
    name, prior, suits_bursts = "cheats", tuning.FAVOUR**2, False

    def __init__(self, bot: Bot, cheats: Cheats) -> None:
        super().__init__(bot)
        self._cheats = cheats

    def offer(self, step: Step) -> Iterator[Move] | None:
        bot = self._bot
        if isinstance(step.action, Cheat) or bot.chance.random() > tuning.SOMETIMES:
            return None
        by_reason: dict[tuple[str, str], list[Cheat]] = {}
        for reason, cheat in self._cheats.at(step):
            by_reason.setdefault((reason, cheat.name), []).append(cheat)
        if not by_reason:
            return None
        reason, name = bot.chance.choice(list(by_reason))
        cheat = min(
            by_reason[reason, name], key=lambda each: (bot.world.counts[str(each)], bot.chance.random())
        )
        bot.world.counts.add(str(cheat))
        return iter([Move(cheat, f"cheats: {reason}")])
