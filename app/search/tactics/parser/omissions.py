"""Walks to a far room with one kind of step left undone. If that kills, it revives and goes back, better prepared."""

import re
from collections import deque
from collections.abc import Generator, Iterator

from playtroupe.model.actions import Text
from playtroupe.perception.language import DIRECTIONS, SHORT_DIRECTIONS
from playtroupe.search import tuning
from playtroupe.search.memory.archive import FrontierKind
from playtroupe.search.player import Proposal
from playtroupe.search.state.bot import BotState
from playtroupe.search.tactics.parser import verbs

_PACES = 6


class Omissions:
    def __init__(self, bot: BotState) -> None:
        self._bot, self._world = bot, bot.world

    @property
    def _all_tried(self) -> str:
        return f"omitted all {len(self._world.archive.of(FrontierKind.PLACE))}"

    def is_due(self) -> bool:
        """It needs a new game."""
        world = self._world
        has_work = world.replies["command prompt"] and not world.habits[self._all_tried]
        return bool(has_work) and self._bot.chance.random() < self._bot.role.skipping

    def _ways(self) -> dict[str, list[str]]:
        """The commands that lead to each room, nearest first."""
        world, start = self._world, self._bot.here.room
        ways: dict[str, list[str]] = {start: []}
        waiting = deque([start])
        while waiting:
            room = waiting.popleft()
            for text in sorted(world.words[f"exits {room}"], key=lambda each: not verbs.is_direction(each)):
                if (there := world.replies[f"exit {room} {text}"]) and there not in ways:
                    ways[there] = [*ways[room], text]
                    waiting.append(there)
        return ways

    def _kind(self, text: str) -> str:
        verb, nouns = verbs.split_command(text)
        return f"take {nouns[0]}" if verb in verbs.TAKING and nouns else verb

    def _deeds(self, *where: str) -> list[str]:
        texts = (text for each in where for text in self._world.words[f"works {each}"])
        return [text for text in texts if not any(map(verbs.is_direction, text.split()))]

    def propose(self) -> Iterator[Proposal]:
        here, world, ways = self._bot.here, self._world, self._ways()
        kinds = dict.fromkeys(map(self._kind, self._deeds(*ways, *world.vocabulary["portable"])))
        # The last room of each branch has the others on its way.
        passed = {tuple(way[:-1]) for way in ways.values()}
        names = [
            (goal, kind) for goal, way in ways.items() if way and tuple(way) not in passed for kind in kinds
        ]
        untried = [each for each in names if world.habits[f"omitted {each}"] < tuning.TRIES_OF_AN_OMISSION]
        if not untried:
            world.habits.add(self._all_tried)
            return
        goal, kind = choice = self._bot.chance.choice(untried)
        world.habits.add(f"omitted {choice}")
        # A way may now lead somewhere else, such as into the dark, where moving about hurts.
        way = (yield from self._walk(ways[goal], kind)) or (yield from self._go_further(kind))
        if verbs.is_direction(way):
            for text in (verbs.way_back(way), way) * _PACES:
                if not (here.view.asks_yes_or_no or here.no_effect):
                    yield Proposal(Text(text), "walks to and fro")
        if here.view.asks_yes_or_no:
            yield Proposal(Text("yes"), "takes the offer")
            back = self._ways().get(goal, [])
            yield from self._walk(back if back[-1:] == [way] or not way else [*back, way], "")

    def _go_further(self, left_out: str) -> Generator[Proposal, None, str]:
        """By a way that the room names, and that has never led to a room."""
        here, world = self._bot.here, self._world
        named = {word for line in here.fresh for word in re.findall("[a-z]+", line.text.lower())}
        words = (text.rpartition(" ")[2] for text in world.words[f"exits {here.room}"])
        known = {SHORT_DIRECTIONS.get(word, word) for word in words}
        ways = [way for way in DIRECTIONS if way in named - known - {"in", "out"}]
        return (yield from self._walk(ways[:1], left_out))

    def _walk(self, way: list[str], left_out: str) -> Generator[Proposal, None, str]:
        """Returns the command that did not lead to another room, if one did not."""
        here, done = self._bot.here, set[str]()
        for text in way:
            for deed in self._deeds(here.room):
                if verbs.split_command(deed)[0] in verbs.TAKING and self._kind(deed) != left_out:
                    yield Proposal(Text(deed), "takes what is lying about")
            lighting = (f"light {thing}" for thing in here.held if not left_out)
            at_hand = [
                each for each in dict.fromkeys((*self._deeds(*here.held), *lighting)) if each not in done
            ]
            done.update(at_hand)
            for deed in (*at_hand, *self._deeds(here.room)):
                if verbs.split_command(deed)[0] not in verbs.TAKING and self._kind(deed) != left_out:
                    yield Proposal(Text(deed), "does what worked before")
            yield Proposal(
                Text(text), f"goes on without “{left_out}”" if left_out else "goes back to where it was"
            )
            if here.no_effect:  # The map may be wrong. Play puts the exit back if it is not.
                self._world.replies.put(f"exit {here.room} {text}", "")
            if here.room == here.room_before or here.view.asks_yes_or_no:
                return text
        return ""
