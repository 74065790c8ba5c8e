"""What the screen offers: options, answers, hinted keys and the items of a menu."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from playtroupe.model.actions import ENTER, Click, Key, Text
from playtroupe.perception.lines import Line, template_of
from playtroupe.search import tuning
from playtroupe.search.bot import Bot, label_of, plain
from playtroupe.search.player import Move
from playtroupe.search.sources.source import Source
from playtroupe.search.steps.step import Step
from playtroupe.search.world import KEYS

Candidates = Iterator[tuple[float, Move]]
_MOST_OFFERS, _LONGEST_MENU = 60, 24
_SHOWS_A_VALUE = re.compile(r"[\[<:=#◀◄]|\b(?:on|off|yes|no)$", re.IGNORECASE)
_HIGHLIGHT_KEYS = {1: ("Down", "j", "s", "Tab"), -1: ("Up", "k", "w")}


@lru_cache(maxsize=4096)
def _option(key: str, label: str, as_line: bool) -> Move:
    return Move(Text(key) if as_line else Key(key), f"chooses “{label}”", template_of(label), control=label)


@lru_cache(maxsize=4096)
def _answer(word: str, as_line: bool) -> Move:
    return plain(Text(word) if as_line else Key(word), "gives an answer that the game offered")


@lru_cache(maxsize=4096)
def _hints(line: Line, has_checkboxes: bool) -> tuple[tuple[str, Move], ...]:
    """Each with what it is said to do. A ticked box names no control."""
    moves = []
    for hint in line.key_hints:
        if hint not in line.stated_controls and (line.readings or hint.key in "|-=*"):
            continue  # It is a number on a status line, or part of a frame.
        is_stated = hint in line.stated_controls and not (has_checkboxes and hint.key in ("x", "X"))
        key, reason = Key(hint.key), f"follows the hint “{hint.label or line.prose[:50]}”"
        moves.append((hint.label, Move(key, reason, label_of(key), control=hint.label if is_stated else "")))
    return tuple(moves)


class Offered(Source):
    name, prior = "offered", 2 * tuning.FAVOUR

    def learn(self, before: Step, move: Move | None, step: Step, gain: float) -> None:
        lists = self._bot.world.lists
        for line in step.said if gain else ():
            if not step.wants_line:
                for hint in line.key_hints:
                    lists.add(KEYS, hint.key)
            elif step.prompt == before.prompt and not (line.options or line.readings):
                # A refusal or a page of help lists what the prompt takes.
                for answer in line.answers:
                    if answer not in step.typed.lower():
                        lists.add(f"answers {step.prompt}", answer)

    def offer(self, step: Step) -> list[Move] | None:
        return self._bot.pick(
            list(self._answers(step) if step.wants_line else self._keys(step))[:_MOST_OFFERS]
        )

    def _answers(self, step: Step) -> Candidates:
        bot, view = self._bot, step.view
        for key, label in step.options:
            yield bot.taste(label), _option(key, label, True)
        if view.paging:
            yield 1, _answer("", True)
        if view.asks_yes_or_no:
            yield from ((1, _answer(word, True)) for word in ("y", "n", "yes", "no"))
        prior = tuning.SLIGHT if step.options else 1.0
        for word in view.question.answers:
            yield prior * bot.taste(word), _answer(word, True)

    def _keys(self, step: Step) -> Candidates:
        bot, view = self._bot, step.view
        if not step.seen.takes_keys:
            return
        if view.paging:
            yield from ((tuning.FAVOUR, _answer(key, False)) for key in ("Space", "Enter"))
        if view.asks_yes_or_no:
            yield from ((tuning.FAVOUR, _answer(key, False)) for key in "yn")
        chosen = {key for key, _ in step.options}
        for key, label in step.options:
            if len(key) == 1 and not (view.has_checkboxes and key in ("x", "X")):
                yield bot.taste(label), _option(key, label, False)
        for line in (*view.prose, view.question):
            for label, move in _hints(line, view.has_checkboxes) if line.key_hints else ():
                if move.label[1:] not in chosen:
                    # Of "R" and "r", the capital is a second guess.
                    is_capital = len(move.label) == 2 and move.label[1].isupper()
                    yield bot.taste(label) * (tuning.MINOR if is_capital else 1), move


class Menus(Source):
    """Moves a menu's highlight to an item, and presses Enter or changes its value."""

    name, prior, suits_bursts = "menus", tuning.FAVOUR**2, False

    def __init__(self, bot: Bot) -> None:
        super().__init__(bot)
        self._keys = dict(_HIGHLIGHT_KEYS)
        """For each way, the key that last worked comes first."""

    def offer(self, step: Step) -> Iterable[Move] | None:
        if step.wants_line or not step.view.menu:
            return None
        candidates = []
        for item in step.view.menu.items:
            candidates.append((self._bot.taste(item), Move(ENTER, f"chooses “{item}”", item, (item,), item)))
            for key in ("Right", "Left") if _SHOWS_A_VALUE.search(item) else ():
                candidates.append((1.0, Move(Key(key), f"changes “{item}”", f"{item} {key}", (item,))))
        return (each for move in self._bot.pick(candidates) or () for each in self._reach(move))

    def _reach(self, wanted: Move) -> Iterator[Move]:
        (item,) = wanted.parts
        for _ in range(_LONGEST_MENU):
            if not (menu := self._bot.step.view.menu) or item not in menu.items:
                return
            if not (distance := menu.items.index(item) - menu.selected):
                yield wanted._replace(parts=())
                return
            way = 1 if distance > 0 else -1
            yield Move(Key(self._keys[way][0]), f"moves to “{item}”")
            after = self._bot.step.view.menu
            if not after or (after.selected - menu.selected) * way <= 0:
                self._keys[way] = (*self._keys[way][1:], self._keys[way][0])
                return


class ClicksOnText(Source):
    name = "clicks on text"

    def offer(self, step: Step) -> list[Move] | None:
        if not step.seen.takes_clicks or step.seen.surface:
            return None
        chance, candidates = self._bot.chance, []
        rows = [(y, line.text) for y, line in enumerate(step.view.lines) if line.text] or [(0, "x")]
        for y, text in chance.choices(rows, k=tuning.TRIES):
            x = chance.choice([x for x, character in enumerate(text) if character != " "])
            click = Click(x, y, "right" if chance.random() < tuning.SELDOM else "left")
            candidates.append((1.0, Move(click, "clicks on something shown", f"click {x // 4},{y}")))
        return self._bot.pick(candidates)
