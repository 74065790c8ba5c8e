"""Plays a parser adventure as a person does: maps the rooms, gathers things, and tries a few verbs on each.

It is the one source that knows a genre's English. Nothing else depends on it, and it offers nothing in other games.
"""

import re
from collections.abc import Iterator

from playtroupe.model.actions import Text
from playtroupe.perception.language import DIRECTIONS
from playtroupe.perception.lines import stable_id
from playtroupe.search import tuning
from playtroupe.search.bandit import draw
from playtroupe.search.bot import Bot
from playtroupe.search.player import Move
from playtroupe.search.sources.source import Source
from playtroupe.search.steps.step import Step

Lines = Iterator[tuple[str, str]]
"""Each with its reason."""
_WAYS = (*DIRECTIONS[:6], "ne", "nw", "se", "sw", "enter", "out")
_VERBS = ("take", "open", "light", "move", "read", "unlock", "push", "wear", "attack")
_NO_SUCH_THING = re.compile(
    r"\b(?:can't see|don't see|see no|don't know|no verb|recogni[sz]e|understand)", re.I
)
_SHOWN_TO_BE_A_PARSER, _ROOMS_OF_A_TRIP, _MOST_REPEATED = 2, 25, 12


class Adventuring(Source):
    name, prior, suits_bursts = "adventuring", 2 * tuning.MINOR, False

    def __init__(self, bot: Bot) -> None:
        super().__init__(bot)
        self._counts, self._lists, self._notes = bot.world.counts, bot.world.lists, bot.world.notes

    def learn(self, before: Step, move: Move | None, step: Step, gain: float) -> None:
        is_understood = step.had_effect and step.told and step.prompt == before.prompt and not step.player
        if is_understood and step.typed in ("look", *DIRECTIONS[:4]) and not before.options:
            self._lists.add(f"understood at {step.prompt}", step.typed)

    def offer(self, step: Step) -> Iterator[Move] | None:
        understood = self._lists[f"understood at {step.prompt}"]
        if "look" in understood and len(understood) >= _SHOWN_TO_BE_A_PARSER and not step.options:
            return self._until_interrupted(step.prompt)
        return None

    def _until_interrupted(self, prompt: str) -> Iterator[Move]:
        for line, reason in self._trip():
            yield Move(Text(line), reason, f">{line}")
            if self._bot.step.prompt != prompt or self._bot.step.view.asks_yes_or_no:
                return

    def _trip(self) -> Lines:
        """It learns which room it is in by looking, since a room that is entered again is often only named."""
        bot, visited, came_by = self._bot, set[str](), ""
        for _ in range(_ROOMS_OF_A_TRIP):
            yield "look", "looks around"
            if not bot.step.told:
                return
            room = f"{stable_id(' '.join(bot.step.told[:2])):x}"
            words = [word for line in bot.step.said for word in line.words]
            text = " ".join(line.text for line in bot.step.said)
            if came_by:
                self._notes.put(f"way {came_by}", room)
            if room not in visited:
                visited.add(room)
                self._counts.add(f"trips to {room}")
                yield from self._handle(room, words)
            for _ in _WAYS:
                promises = [self._promise(room, each, each in text, visited) for each in _WAYS]
                came_by = f"{room} {(way := _WAYS[draw(promises, bot.chance)])}"
                self._counts.add(f"tried {came_by}")
                yield way, "explores"
                if not any(line.refuses for line in bot.step.said[:1]):
                    break

    def _promise(self, room: str, way: str, is_named: bool, visited: set[str]) -> float:
        """A way that was barred is tried ever more seldom, since something may have opened it."""
        beyond = self._notes[f"way {room} {way}"]
        if beyond in ("", room):
            return (tuning.FAVOUR if is_named else tuning.MINOR) / (
                1 + self._counts[f"tried {room} {way}"]
            ) ** 3
        return (tuning.SLIGHT if beyond in visited else 1) / (1 + self._counts[f"trips to {beyond}"])

    def _handle(self, room: str, words: list[str]) -> Lines:
        """Does again what has worked in this room, and then tries something new."""
        for line in self._lists[f"worked in {room}"][:_MOST_REPEATED]:
            yield line, "does what has worked here"
        # A room's things are listed last.
        for _ in range(tuning.TOURNAMENT):
            while words and self._counts.add(f"tried {room} {words[-1]}"):
                words.pop()
            if words:
                yield from self._try_verbs(room, words.pop(), words)

    def _try_verbs(self, room: str, thing: str, words: list[str]) -> Lines:
        """A line has changed something if it gets another reply the second time. What it reveals joins `words`."""
        for verb in _VERBS:
            line = f"{verb} {thing}"
            yield line, "tries a verb on a thing"
            step = self._bot.step
            if not step.said or _NO_SUCH_THING.search(step.said[0].text):
                return
            if not step.said[0].refuses:
                yield line, "sees whether that has changed anything"
                if self._bot.step.told[:1] != step.told[:1]:
                    self._lists.add(f"worked in {room}", line)
                    words += (word for each in step.said for word in each.words)
