"""Choosing a key: in a menu, from a hint, or from the keyboard at large."""

import re
from collections.abc import Iterator
from functools import partial

from playtroupe.model.actions import ENTER, Click, Key, Text, Wait
from playtroupe.model.keys import MODIFIERS
from playtroupe.perception.language import QUITTING
from playtroupe.perception.lines import template_of
from playtroupe.search import tuning
from playtroupe.search.player import Proposal
from playtroupe.search.state.bot import BotState, Urn
from playtroupe.search.tactics.line_input import LineInput
from playtroupe.search.tactics.tactic import Tactic

_WINDOW_PRIORS = {
    name: prior if prior > 1 else prior / tuning.RARER_IN_A_WINDOW for name, prior in tuning.KEYS.items()
}
_WAYS_OUT = ("Escape", "Enter", "Space", "Escape", "n", "y", "q", "r")
_MOST_OFFERS = 40
_MOST_HIGHLIGHT_MOVES = 24
_MENU, _ARROW = "menu", "\t"
_SHOWS_A_VALUE = re.compile(r"[\[<:=#◀◄]|\b(?:on|off|yes|no)$", re.IGNORECASE)
_STARTS = re.compile(r"^\W*(?:start|play|new|begin)\b", re.IGNORECASE)
_LEAVES = re.compile(r"^\W*(?:back|return|done|apply|ok|main menu)\b", re.IGNORECASE)
_DEEPEST_MENU = 3
_WATCHING = "watch"
_GLANCE_MS, _MOST_GLANCES, _STILL_GLANCES = 200, 25, 5


class Keys(Tactic):
    name = "keys"

    def __init__(self, bot: BotState, line: LineInput) -> None:
        self._bot, self._line = bot, line
        self._urns = {mode: Urn(partial(self._weights, mode)) for mode in ("map", "menu", "prompt", "screen")}
        self._last: Proposal | None = None

    @property
    def mode(self) -> str:
        here = self._bot.here
        return (
            "map" if here.player else "menu" if here.view.menu else "prompt" if here.view.prompt else "screen"
        )

    def _weights(self, mode: str) -> dict[str, float]:
        bot = self._bot
        scene = bot.here.view.seen.scene
        hinted = [*bot.world.vocabulary["keys"], *(scene.keys if scene else ())]
        hinted = [name for name in hinted if name not in MODIFIERS]
        # Graphical games use few keys, and each try costs twenty times what it does in a terminal.
        usual = _WINDOW_PRIORS if bot.here.view.seen.surface else tuning.KEYS
        priors = usual | {
            name: max(tuning.HINTED_KEY, tuning.KEYS.get(name, 0))
            for name in hinted
            if not bot.world.replies[f"quits {name}"]
        }
        return {
            name: prior * max(tuning.LEAST_SUCCESS, bot.success(f"{mode} {name}")) * bot.survival(name)
            for name, prior in priors.items()
        }

    def learn(self, proposal: Proposal | None) -> None:
        """Keys named on any screen, a help page say, are worth trying on the others."""
        bot = self._bot
        for line in () if bot.here.view.seen.reads_lines else bot.here.fresh:
            for key, label in line.key_hints:
                if bot.world.vocabulary.add("keys", key) and bot.taste(label) < tuning.SAFE_TASTE:
                    bot.world.replies.put(f"quits {key}", "yes")

    def _offered(self) -> list[tuple[float, Proposal]]:
        bot, here, mode = self._bot, self._bot.here, self.mode
        view = here.view
        offers: dict[str, tuple[float, Proposal]] = {}

        def offer(weight: float, key: str, reason: str, label: str = "", control: str = "") -> None:
            control = "" if key in ("x", "X") and view.has_checkboxes else control
            if weight > offers.get(key, (0, None))[0]:
                offers[key] = (weight, Proposal(Key(key), reason, label or key, f"{mode} {key}", control))

        if view.paging:
            named = [key for line in view.prose if line.pager for key, _ in line.key_hints]
            for key in ("Space", "Enter"):
                offer(
                    tuning.PAGING_KEY
                    if key in named or not {"Space", "Enter"} & set(named)
                    else tuning.OTHER_PAGING_KEY,
                    key,
                    "reads on",
                )
        if view.asks_yes_or_no:
            for key in "yn":
                offer(tuning.YES_OR_NO_KEY, key, "answers the question")
        for key, label in here.options:
            if len(key) == 1:
                offer(
                    tuning.OPTION_KEY
                    * bot.taste(label)
                    * max(tuning.LEAST_TRUST_IN_AN_OPTION, bot.success(f"{mode} {key}", hope=1)),
                    key,
                    f"chooses “{label}”",
                    template_of(label),
                    label,
                )
        lines = [*view.prose, view.prompt] if view.prompt else view.prose
        for line in lines:
            urgency = (
                tuning.FRESH_HINT
                if line is view.prompt or (line in here.fresh and len(line.key_hints) <= 4)
                else 1
            )
            if urgency > 1 and line is here.reply and "press" in line.words:
                urgency = tuning.ORDER_TO_PRESS
            for key, label in line.key_hints if len(offers) < _MOST_OFFERS else ():
                weight = (
                    urgency
                    * bot.taste(label)
                    * max(
                        tuning.LEAST_TRUST_IN_A_HINT
                        if urgency < tuning.ORDER_TO_PRESS
                        else tuning.LEAST_TRUST_IN_AN_ORDER,
                        bot.success(f"{mode} {key}"),
                    )
                    * (tuning.HINT_BESIDE_A_MENU if view.menu else 1)
                )
                # Of "R" and "r", the capital is a second guess, and is dropped once the small one has worked.
                weight *= (
                    1
                    if not key.isupper()
                    or len(key) > 1
                    or bot.success(f"{mode} {key.lower()}") < tuning.SMALL_LETTER_WORKS
                    else tuning.CAPITAL_TOO
                )
                weight *= 2 if label and urgency == 1 else 1
                control = label if (key, label) in line.stated_controls else ""
                offer(weight, key, f"follows the hint “{label or line.prose[:50]}”", control=control)
        candidates = list(offers.values())
        if view.menu:
            trust = tuning.MENU_ITEM * max(
                tuning.LEAST_TRUST, bot.success(f"menu {view.menu.items[0]}", hope=1)
            )
            candidates += [
                (trust * bot.taste(item), Proposal(ENTER, f"chooses “{item}”", item, _MENU, item))
                for item in view.menu.items
            ]
            candidates += [
                (tuning.SETTING, Proposal(Key(key), f"changes “{item}”", f"{item}{_ARROW}{key}", _MENU))
                for item in view.menu.items
                if _SHOWS_A_VALUE.search(item)
                for key in ("Right", "Left")
            ]
        # What moves around a menu is decoration.
        in_action = bot.realtime and not (here.player or view.menu)
        if view.seen.timer_ms is not None:
            waiting = any("wait" in line.words for line in view.prose)
            pause = (
                bot.chance.choice((100, 300, 500, 1000)) if bot.realtime else min(view.seen.timer_ms, 60_000)
            )
            weight = (
                tuning.WAIT_WHEN_TOLD if waiting else tuning.WAIT_IN_REAL_TIME if in_action else 1
            ) * max(tuning.LEAST_TRUST_IN_AN_ORDER if waiting else tuning.LEAST_SUCCESS, bot.success("wait"))
            candidates.append((weight, Proposal(Wait(pause), "waits to see what happens", "wait", "wait")))
            if in_action:
                watch = Proposal(Wait(_GLANCE_MS), "watches until the game speaks", _WATCHING, _WATCHING)
                candidates.append(
                    ((tuning.WATCH_WHEN_TOLD if waiting else 1) * bot.success("watching") ** 2, watch)
                )
        if view.seen.takes_clicks and not view.seen.surface:
            candidates.append(
                (tuning.CLICK_ON_TEXT * max(tuning.LEAST_TRUST, bot.success("click")), self._click())
            )
        return candidates

    def way_out(self) -> Proposal | None:
        bot, view = self._bot, self._bot.here.view
        for item in view.menu.items if view.menu else ():
            if QUITTING.search(item):
                return Proposal(ENTER, "", item, _MENU)
        for key, label in (*bot.here.options, *(hint for line in view.prose for hint in line.key_hints)):
            if QUITTING.search(label) and (view.seen.reads_lines or len(key) == 1):
                return Proposal(Text(key) if view.seen.reads_lines else Key(key), "")
        return None

    def _click(self) -> Proposal:
        chance, view = self._bot.chance, self._bot.here.view
        spots = [(y, line) for y, line in enumerate(view.lines) if line.text]
        if not spots:
            return Proposal(Click(0, 0), "clicks", "click", "click")
        y, line = chance.choice(spots)
        x = chance.choice([x for x, character in enumerate(line.text) if character != " "])
        return Proposal(
            Click(x, y, "left" if chance.random() < 0.9 else "right"),
            "clicks on something shown",
            f"click {x // 4},{y}",
            "click",
        )

    def _any_key(self) -> Proposal:
        bot, mode = self._bot, self.mode
        names = [self._urns[mode].draw(bot.chance) for _ in range(2)]
        return bot.pick([(1.0, Proposal(Key(name), "tries a key", name, f"{mode} {name}")) for name in names])

    def _choose(self) -> Proposal:
        bot, here = self._bot, self._bot.here
        chance = bot.chance
        if here.no_effect_streak >= tuning.KEYS_TO_BE_STUCK and chance.random() < tuning.WAY_OUT_CHANCE:
            name = chance.choice(_WAYS_OUT)
            if chance.random() < bot.appeal(name) * tuning.WAY_OUT:
                return Proposal(Key(name), "looks for a way out", name, f"{self.mode} {name}")
        last = self._last
        getting_somewhere = here.place == here.place_before and not here.no_effect
        repeatable = last and last.action == here.action and last.family not in (_MENU, _WATCHING)
        if last and repeatable and getting_somewhere and chance.random() < tuning.REPEAT_CHANCE:
            return last._replace(reason="keeps at it")
        offered = self._offered()
        weights = bot.weigh(offered)
        total = sum(weights)
        # What the screen offers comes first for as long as any of it is untried.
        unlisted = tuning.UNLISTED_KEY * bot.role.unlisted + tuning.LEAST_UNLISTED_KEY
        if len(offered) > 2 and not here.player and not here.no_effect_streak:
            unlisted *= max(
                tuning.LEAST_UNLISTED_SHARE,
                tuning.UNLISTED_KEY_FADING.at(bot.world.habits.add(f"keys at {here.site}")),
            )
        if offered and chance.random() * (total + unlisted) < total:
            return chance.choices(offered, weights)[0][1]
        return self._any_key()

    def propose(self) -> Iterator[Proposal]:
        self._bot.nowhere_to_walk &= self._bot.chance.random() < tuning.STILL_NOWHERE_TO_WALK
        self._last = self._choose()
        yield from self.perform(self._last)
        if self._line.echoed:
            yield Proposal(ENTER, "ends the line that the game is collecting")
        changed_a_setting = self._last.family == _MENU and _SHOWS_A_VALUE.search(self._last.label)
        if changed_a_setting and self._bot.chance.random() < tuning.PLAY_AFTER_A_SETTING_CHANCE:
            yield from self._start_playing()

    def _start_playing(self) -> Iterator[Proposal]:
        """A setting shows its faults only in play."""
        for _ in range(_DEEPEST_MENU):
            if not (menu := self._bot.here.view.menu):
                return
            start = next(filter(_STARTS.search, menu.items), None)
            item = start or next(filter(_LEAVES.search, menu.items), None)
            move = Proposal(ENTER, "", item, _MENU) if item else Proposal(Key("Escape"), "")
            yield from self.perform(move._replace(reason="plays with that setting"))
            if start:
                return

    def perform(self, proposal: Proposal) -> Iterator[Proposal]:
        """The move, after whatever has to go before it."""
        if proposal.family == _MENU:
            yield from self._move_highlight(proposal)
        if proposal.family == _WATCHING:
            yield from self._watch(proposal)
        else:
            yield proposal

    def _watch(self, proposal: Proposal) -> Iterator[Proposal]:
        here = self._bot.here
        name = f"watching {here.topic}"
        for _ in range(_MOST_GLANCES if self._bot.success(name, hope=1) > 0.3 else 1):
            yield proposal
            # In a window each glance is costly, and a scene that stands still has nothing to come.
            if here.reply or (here.view.seen.scene and here.no_effect_streak >= _STILL_GLANCES):
                break
        for each in ("watching", name):
            self._bot.record(each, bool(here.reply))

    def _move_highlight(self, wanted: Proposal) -> Iterator[Proposal]:
        bot, item = self._bot, wanted.label.partition(_ARROW)[0]
        for _ in range(_MOST_HIGHLIGHT_MOVES):
            if not (menu := bot.here.view.menu) or item not in menu.items:
                return
            distance = menu.items.index(item) - menu.selected
            if not distance:
                return
            # Round the end is often the shorter way.
            wraps = 2 * abs(distance) > len(menu.items) and bot.success("wrapping", hope=1) > 0.4
            distance = -distance if wraps else distance
            pairs = (("Down", "j", "s", "Tab"), ("Up", "k", "w"))[distance < 0]
            name = max(pairs, key=lambda key: bot.success(f"highlight {key}"))
            yield Proposal(Key(name), f"moves to “{item}”")
            after = bot.here.view.menu
            step = (after.selected - menu.selected) if after and after.items == menu.items else 0
            moved = bool(step) and step % len(menu.items) == (1 if distance > 0 else len(menu.items) - 1)
            if wraps and menu.selected == (len(menu.items) - 1 if distance > 0 else 0):
                bot.record("wrapping", moved)
                continue
            moved = moved or (bool(step) and not wraps and step * distance > 0)
            bot.record(f"highlight {name}", moved)
            bot.record(f"menu {menu.items[0]}", moved)
            if not moved:
                return
