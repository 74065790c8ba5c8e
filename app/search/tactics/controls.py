"""Choosing among named controls and the pointer's moves, in a game that has them."""

import re

from playtroupe.model.actions import Action, Click, Drag, Key, Reload, Use, Wait
from playtroupe.model.controls import Control
from playtroupe.model.keys import ARROWS
from playtroupe.model.size import Size
from playtroupe.perception.language import GOING_BACK
from playtroupe.perception.lines import template_of
from playtroupe.perception.view import View
from playtroupe.search import tuning
from playtroupe.search.player import Proposal
from playtroupe.search.state.bot import BotState
from playtroupe.search.tactics.tactic import Tactic

_MOST_WEIGHED, _STUCK, _MANY_BUTTONS = 40, 12, 4
_CLOSES = re.compile(r"\W*(?:back|close|cancel|resume|ok|done|return)\b", re.IGNORECASE)
_HOLDS_MS = (0, 0, 100, 300, 300, 1000)
_REGIONS = Size(8, 6)
_SWIPES = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
_HELD_KEYS = (*ARROWS, *ARROWS, "Space", "w", "a", "s", "d")


def _is_set_back(before: View, after: View) -> bool:
    """Numbers are counted as well as counters: a score's label may be drawn apart from it."""
    if any(value == 0 < before.counters.get(name, 0) for name, value in after.counters.items()):
        return True
    was, now = ([int(number) for line in view.lines for number in line.numbers] for view in (before, after))
    return now.count(0) > was.count(0) and len(now) <= len(was) and sum(now) < sum(was)


def _label(control: Control) -> str:
    """Squares named by number are different moves; a price in a button's label is not."""
    name = control.name
    return name if control.kind == "move" or "#" in name or name.isdigit() else template_of(name)


def _use(control: Control, hold_ms: int = 0) -> Proposal:
    name, label = control.name, _label(control)
    return Proposal(
        Use(name, hold_ms), f"uses “{name}”", label, f"use {label}", name * (control.kind == "button")
    )


class Controls(Tactic):
    name = "controls"

    def __init__(self, bot: BotState) -> None:
        self._bot = bot
        self._undoing: set[str] = set()

    def _success(self, family: str, least: float = tuning.LEAST_SUCCESS) -> float:
        return max(least, self._bot.success(family, hope=1))

    def _weighed(self, control: Control, crowd: int) -> tuple[float, Proposal]:
        bot, name, label = self._bot, control.name, _label(control)
        hold = bot.chance.choice(_HOLDS_MS) if control.kind == "action" else 0
        weight = (
            tuning.CONTROL
            * bot.taste(name)
            * self._success(f"use {label}", tuning.LEAST_TRUST)
            / max(1, crowd / tuning.CROWD)
        )
        if bot.here.view.seen.scene and not GOING_BACK.search(name):
            weight *= self._success(f"advance {label}", tuning.IDLE_CONTROL)
        if label in self._undoing and bot.here.view.seen.takes_keys and bot.here.no_effect_streak < _STUCK:
            weight *= tuning.UNDOING_CONTROL
        return weight, _use(control, hold)

    def _point(self, surface: Size) -> tuple[int, int, str]:
        """Of a few regions, the one where pointing has most often done something."""
        chance, (cols, rows) = self._bot.chance, _REGIONS
        drawn = [(chance.randrange(cols), chance.randrange(rows)) for _ in range(3)]
        col, row = max(drawn, key=lambda region: self._success(f"click {region}") * chance.random())
        x, y = (col + chance.random()) / cols, (row + chance.random()) / rows
        return int(x * surface.cols), int(y * surface.rows), str((col, row))

    def _pointer(self, surface: Size) -> list[tuple[float, Proposal]]:
        chance = self._bot.chance
        (x, y, region), (to_x, to_y, _) = self._point(surface), self._point(surface)
        way, reach = chance.choice(list(_SWIPES)), min(surface) // 5
        middle = (surface.cols // 2, surface.rows // 2)
        end = (middle[0] + _SWIPES[way][0] * reach, middle[1] + _SWIPES[way][1] * reach)
        wheel = chance.choice(("wheel-down", "wheel-down", "wheel-up"))
        moves: list[tuple[float, Action, str, str]] = [
            (
                tuning.CLICK * self._success(f"click at {self._bot.here.site}"),
                Click(x, y),
                "clicks on the picture",
                f"click {region}",
            ),
            (tuning.RIGHT_CLICK, Click(x, y, "right"), "tries the other button", "right click"),
            (tuning.DRAG, Drag(x, y, to_x, to_y), "drags", "drag"),
            (tuning.SWIPE, Drag(*middle, *end, touch=True), f"swipes {way}", f"swipe {way}"),
            (tuning.SCROLL, Click(*middle, wheel), "scrolls", wheel),
        ]
        return [
            (weight * self._success(name), Proposal(action, why, name, name))
            for weight, action, why, name in moves
        ]

    def _candidates(self) -> list[tuple[float, Proposal]]:
        bot, seen = self._bot, self._bot.here.view.seen
        controls = (
            seen.controls
            if len(seen.controls) <= _MOST_WEIGHED
            else bot.chance.sample(seen.controls, _MOST_WEIGHED)
        )
        candidates = [self._weighed(control, len(controls)) for control in controls]
        if seen.surface:
            candidates += self._pointer(seen.surface) if seen.takes_clicks else []
            if seen.reloads:
                candidates.append(
                    (
                        tuning.RELOAD * bot.role.going_back**2,
                        Proposal(Reload(), "reloads, to see what was saved", "reload"),
                    )
                )
            if seen.timer_ms is not None and not seen.takes_keys:
                candidates.append(
                    (self._success("wait"), Proposal(Wait(1000), "waits to see what happens", "wait", "wait"))
                )
            if seen.takes_keys and not seen.reads_lines:
                name = bot.chance.choice(_HELD_KEYS)
                held = Proposal(
                    Key(name, bot.chance.choice(_HOLDS_MS[3:])), "holds a key down", name, f"hold {name}"
                )
                candidates.append(
                    ((tuning.HELD_KEY if bot.realtime else 1) * self._success(held.family), held)
                )
        return candidates

    def learn(self, proposal: Proposal | None) -> None:
        """A button that sets the counters back, such as a restart, throws away what the keys have won."""
        here = self._bot.here
        if not (proposal and proposal.label and here.before.seen.surface):
            return
        if isinstance(proposal.action, Use):
            self._bot.record(f"advance {proposal.label}", here.advanced or bool(here.news))
        if isinstance(proposal.action, Use) and _is_set_back(here.before, here.view):
            self._undoing.add(proposal.label)
        elif proposal.label.startswith("click "):
            self._bot.record(f"click at {here.site_before}", self._bot.had_effect)
        elif isinstance(proposal.action, Key):
            # Among buttons the picture moves by itself, and keys have to show more than that.
            buttons = sum(bool(each.box) for each in here.before.seen.controls)
            busy = buttons >= _MANY_BUTTONS and not here.whereabouts.square
            self._bot.record(f"keyboard {here.site_before}", here.advanced if busy else not here.no_effect)

    def propose(self) -> list[Proposal] | None:
        """None where it is the keyboard's turn."""
        bot, seen = self._bot, self._bot.here.view.seen
        if not (seen.controls or seen.surface):
            return None
        candidates = self._candidates()
        offered = sum(weight for weight, _ in candidates)
        keyboard = (
            tuning.KEYBOARD_AT_A_FIELD
            if seen.reads_lines
            else tuning.KEYBOARD
            * self._success(f"keyboard {bot.here.site}", tuning.LEAST_TRUST)
            * seen.takes_keys
        )
        return [bot.pick(candidates)] if bot.chance.random() * (offered + keyboard) < offered else None


class NewButtons(Tactic):
    """A step in a window is costly, and a button that has never been pressed is the surest use of one."""

    name = "new buttons"

    def __init__(self, bot: BotState) -> None:
        self._bot = bot

    def propose(self) -> list[Proposal] | None:
        bot, seen = self._bot, self._bot.here.view.seen
        if not seen.scene or seen.reads_lines:
            return None
        shown = [each for each in seen.controls if each.box and bot.taste(each.name) > tuning.QUITTING]
        new = [each for each in shown if not bot.world.habits[f"tried use {_label(each)}"]]
        if not new or bot.chance.random() > tuning.NEW_CONTROL_CHANCE:
            return None
        return [_use(bot.chance.choices(new, [bot.taste(each.name) for each in new])[0])]


class ClosingPanels(Tactic):
    """A deck, a map or a pause menu offers much to click, and the game stands still behind it."""

    name = "closing panels"

    def __init__(self, bot: BotState) -> None:
        self._bot = bot

    def propose(self) -> list[Proposal] | None:
        bot, here = self._bot, self._bot.here
        if (
            not here.view.seen.scene
            or here.advances.idle_steps < tuning.STEPS_IN_A_PANEL
            or any(here.whereabouts.moved)
        ):
            return None
        ways_out = [each for each in here.view.seen.controls if each.box and _CLOSES.match(each.name)]
        return (
            [_use(bot.chance.choice(ways_out))] if ways_out and bot.chance.random() < tuning.CLOSING else None
        )
