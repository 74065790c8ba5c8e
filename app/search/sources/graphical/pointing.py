"""Clicks on what a scene shows, and drags one thing onto another."""

import math
from collections import Counter, deque

from playtroupe.model.actions import Click, Drag, Use
from playtroupe.model.observation import Observation
from playtroupe.perception.buttons import kind_of
from playtroupe.perception.lines import template_of
from playtroupe.search import tuning
from playtroupe.search.bot import Bot
from playtroupe.search.player import Move
from playtroupe.search.sources.source import Source
from playtroupe.search.steps.step import Step

Target = tuple[str, tuple[int, int]]


def _click(target: Target) -> Move:
    name, (x, y) = target
    return Move(Click(x, y), f"clicks on “{name}”", f"click on {template_of(name)}")


def is_open(seen: Observation, x: int, y: int) -> bool:
    """A click on a button is the button's move. A large control may be a board, on which the place matters."""
    assert seen.surface
    largest = seen.surface.cols * seen.surface.rows * tuning.SELDOM
    boxes = (each.box for each in seen.controls if each.box and each.box.width * each.box.height < largest)
    return not any(0 <= x - box.x <= box.width and 0 <= y - box.y <= box.height for box in boxes)


def _drag(source: Target, target: Target) -> Move:
    """A target needs a few frames to notice what is over it."""
    what, where = kind_of(source[0]), kind_of(target[0])
    drag, reason = (
        Drag(*source[1], *target[1], hold_ms=tuning.HOLD_MS),
        f"drags “{source[0]}” to “{target[0]}”",
    )
    return Move(drag, reason, f"drag {what} to {where}", (f"drag {what}", f"drag to {where}"))


class Pointing(Source):
    name, prior = "pointing", tuning.FAVOUR**2

    def offer(self, step: Step) -> list[Move] | None:
        bot, seen, pick = self._bot, step.seen, self._bot.chance.choice
        if not (seen.scene and seen.surface and seen.takes_clicks) or seen.scene.pointer_locked:
            return None
        things = [(each.name, each.at) for each in seen.scene.things if each.at]
        controls = [
            (each.name, each.box.centre) for each in seen.controls if each.box and min(each.box.centre) >= 0
        ]
        spot = bot.chance.randrange(seen.surface.cols), bot.chance.randrange(seen.surface.rows * 2 // 3)
        anywhere, candidates = [("an open place", spot)], []
        for _ in range(2 * tuning.TOURNAMENT if things or controls else 0):
            if things:
                candidates.append((1.0, _click(pick(things))))
            source = pick(controls or things)
            target = pick(pick([things or anywhere, things or controls, controls or things, anywhere]))
            if source != target:
                drag = _drag(source, target)
                candidates.append((math.prod(bot.at_prompt.rate(part) for part in drag.parts) ** 0.25, drag))
        return bot.pick(candidates)


class Dragging(Source):
    """A control that does nothing when it is clicked may be a card, which wants to be dropped somewhere."""

    name, prior = "dragging", tuning.FAVOUR**3

    def __init__(self, bot: Bot) -> None:
        super().__init__(bot)
        self._promise = Counter[str]()
        """By control: above 0 while dragging it seems more use than clicking it."""

    def learn(self, before: Step, move: Move | None, step: Step, gain: float) -> None:
        if move and isinstance(move.action, Use) and move.control:
            name = kind_of(move.control)
            is_idle = step.site == before.site and not step.went_on
            self._promise[name] = min(tuning.TRIES, self._promise[name] + (1 if is_idle else -1))
        elif move and isinstance(move.action, Drag) and move.parts:
            name = move.parts[0].removeprefix("drag ")
            self._promise[name] = tuning.LONG_MEMORY if step.went_on else self._promise[name] - 1

    def offer(self, step: Step) -> list[Move] | None:
        bot, seen = self._bot, step.seen
        if not (seen.scene and seen.surface):
            return None
        boxes = ((each.name, each.box.centre) for each in seen.controls if each.box and not each.is_setting)
        cards = [each for each in boxes if self._promise[kind_of(each[0])] > 0 and min(each[1]) >= 0]
        targets = [(each.name, each.at) for each in seen.scene.things if each.at]
        targets.append(("the middle", (seen.surface.cols // 2, seen.surface.rows * 2 // 5)))
        drags = [
            _drag(bot.chance.choice(cards), bot.chance.choice(targets))
            for _ in range(2 * tuning.TOURNAMENT if cards else 0)
        ]
        return bot.pick([(bot.at_prompt.rate(each.parts[1]), each) for each in drags])


class ButtonEdges(Source):
    """A game that draws its own buttons also works out which is under the pointer, and may be off by one."""

    name, prior = "edges of buttons", tuning.FAVOUR**2

    def offer(self, step: Step) -> list[Move] | None:
        bot, surface = self._bot, step.seen.surface
        buttons = [(each.name, each.box) for each in step.seen.controls if each.box]
        if not (surface and buttons and step.where.scene.is_opaque):
            return None
        candidates = []
        for _ in range(tuning.TOURNAMENT):
            (name, box), side = bot.chance.choice(buttons), bot.chance.choice(("above", "below"))
            reach = round(box.height * bot.chance.uniform(0.5, 1.5))
            x, y = box.centre[0], box.centre[1] + (reach if side == "below" else -reach)
            if 0 <= x < surface.cols and 0 <= y < surface.rows and is_open(step.seen, x, y):
                label = f"{side} {template_of(name)}"
                candidates.append((1.0, Move(Click(x, y), f"clicks just {side} “{name}”", label)))
        return bot.pick(candidates)


class NearbyClicks(Source):
    """On a board that is only drawn, a move is a click on a piece and one beside it. Later moves begin there."""

    name, prior = "nearby clicks", tuning.FAVOUR**2

    def __init__(self, bot: Bot) -> None:
        super().__init__(bot)
        self._fruitful: deque[Click] = deque(maxlen=tuning.VALUES_OF_A_VARIABLE)

    def learn(self, before: Step, move: Move | None, step: Step, gain: float) -> None:
        if isinstance(step.action, Click) and step.seen.surface and gain >= tuning.USUAL:
            self._fruitful.append(step.action)

    def offer(self, step: Step) -> list[Move] | None:
        chance, surface = self._bot.chance, step.seen.surface
        recent = [move.action for _, move in step.history.moves if isinstance(move.action, Click)]
        if not (surface and step.seen.takes_clicks and (recent or self._fruitful)):
            return None
        candidates = []
        for what, clicks in (("last", recent[-1:]), ("recent", recent), ("fruitful", list(self._fruitful))):
            for click in chance.sample(clicks, min(1, len(clicks))):
                reach = chance.choice((-1, 1)) * round(min(surface) * chance.uniform(*tuning.NEXT_SQUARE))
                x, y = chance.choice(((click.x + reach, click.y), (click.x, click.y + reach)))
                if is_open(step.seen, click.x, click.y):
                    again = Move(Click(click.x, click.y), "clicks there again", f"at a {what} click")
                    candidates.append((1.0, again))
                if 0 <= x < surface.cols and 0 <= y < surface.rows and is_open(step.seen, x, y):
                    candidates.append((1.0, Move(Click(x, y), "clicks beside it", f"beside a {what} click")))
        return self._bot.pick(candidates)
