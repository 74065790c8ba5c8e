"""Finds a room's deeds: tries the likely commands, and looks whether the room, the load or the score has changed.

All of it is thrown away afterwards, so that the routes which are kept hold only what works.
"""

import re
from collections.abc import Generator, Iterator
from typing import NamedTuple

from playtroupe.perception.language import DIRECTIONS, GOING_BACK, QUITTING
from playtroupe.perception.lines import Line, read_line, stable_id
from playtroupe.search import tuning
from playtroupe.search.player import NONSENSE, Proposal
from playtroupe.search.state.bot import BotState
from playtroupe.search.tactics.parser import verbs
from playtroupe.search.tactics.parser.deeds import CARRIED, LIGHTING, NOT_HERE, WEAPONS, Deeds
from playtroupe.search.tactics.parser.grammar import Grammar

_FOR_A_THING = "open move unlock push pull search enter climb light turn".split()
_FOR_WHAT_IS_HELD = ("light", "turn on", "open", "wear")
_FOR_BOTH = ("put {held} in {thing}", "give {held} to {thing}", "use {held} on {thing}")
_IDLE_USES_OF_A_STOCK_REPLY, _IDLE_USES_OF_A_VERB = 2, 12
_LIT = re.compile(r"\b(?:is now on|is (?:now )?lit|lights? up|glow|you light)", re.IGNORECASE)
_OPENED = re.compile(r"^(?:opened|you open|opening)|\bis (?:now|already) open", re.IGNORECASE)
_MEANT_FOR = {
    "tie {held} to {thing}": ("rope", "cord", "string", "chain"),
    "unlock {thing} with {held}": ("key", "keys"),
}
_TRIES_OF_A_FATAL_COMMAND, _LONGEST_ITEM = 4, 55
_LOADS_TRIED, _WORDS_OF_AN_EVENT = 6, 6
_REASON = "tries what changes the room"


class _State(NamedTuple):
    room: frozenset[str]
    load: frozenset[str]
    score: int


class Survey:
    def __init__(self, bot: BotState, grammar: Grammar, deeds: Deeds) -> None:
        self._bot, self._world, self._grammar, self._deeds = bot, bot.world, grammar, deeds
        self._nouns: list[str] = []
        self._held: list[str] = []
        self._load_words: set[str] = set()
        self._trying = ""

    def _without_noise(self, lines: frozenset[str]) -> frozenset[str]:
        return frozenset(line for line in lines if not self._world.habits[f"noise {line}"])

    def _differ(self, before: _State, after: _State) -> bool:
        return before[1:] != after[1:] or bool(self._without_noise(before.room ^ after.room))

    def _look(self) -> Generator[Proposal, None, frozenset[str]]:
        here = self._bot.here
        yield from self._deeds.say("look", "checks the room")
        self._nouns = [word for line in here.fresh for word in line.words]
        return frozenset(line.template for line in here.fresh)

    def _state(self, before: _State | None = None) -> Generator[Proposal, None, _State]:
        here = self._bot.here
        yield from self._deeds.say("inventory", "checks its load")
        # Sentences are no part of a list, unless the game lists all in one.
        listed = [line for line in here.fresh if line.words and not line.text.endswith((":", ".", "!", "?"))]
        listed = [line for line in listed if len(line.text) < _LONGEST_ITEM]
        self._load_words = {word for line in listed or here.fresh[:1] for word in line.words}
        self._held = [self._name_in(line) for line in listed] or self._deeds.taken
        load = frozenset(line.template for line in listed) or frozenset(
            word for line in here.fresh[:1] if not line.refuses for word in line.words
        )
        room = yield from self._look()
        if not before or self._without_noise(room ^ before.room):
            for line in room ^ (
                again := (yield from self._look())
            ):  # What comes and goes by itself is no change.
                self._world.habits.add(f"noise {line}")
            room &= again
        yield from self._deeds.ask_for_the_score()
        return _State(room, load, here.score.value if here.score else 0)

    def _name_in(self, line: Line) -> str:
        """As it was taken, or else the last word before any remark in brackets."""
        named = [word for word in line.words if word in line.text.lower().partition("(")[0]] or list(
            line.words
        )
        return next((word for word in named if word in self._deeds.taken), named[-1])

    def _is_understood(self, verb: str) -> bool:
        habits = self._world.habits
        return bool(habits[f"knows {verb}"]) or habits[f"does not know {verb}"] < _IDLE_USES_OF_A_VERB

    def _candidates(self, room: str) -> Iterator[tuple[str, str]]:
        """Each with the circumstances in which it counts as tried."""
        world, here = self._world, self._bot.here
        done = self._deeds.done_in(room)
        taking = "take" if self._grammar.knows("take") else "get"
        nouns = [
            noun
            for noun in dict.fromkeys(reversed(self._nouns))
            if not (
                world.replies[f"unknown {noun}"]
                or noun in DIRECTIONS
                or QUITTING.search(noun)
                or GOING_BACK.search(noun)
            )
        ]
        fixed = [noun for noun in nouns if noun not in world.vocabulary["listed"]]
        known = world.words[f"{'surveyed things' if world.habits['knows examine'] else 'present'} {room}"]
        things = [noun for noun in fixed if noun in known]
        arms = [weapon for weapon in WEAPONS if weapon in self._load_words][:1]
        foes = [noun for noun in fixed if noun in world.words[f"foes {room}"]]
        # A fight is a matter of luck, so it is tried afresh with each load.
        yield from ((self._scene, f"attack {foe} with {weapon}") for foe in foes for weapon in arms)
        yield from ((CARRIED, f"{verb} {held}") for held in self._held for verb in _FOR_WHAT_IS_HELD)
        nouns = [noun for noun in nouns if noun not in self._load_words and not self._deeds.is_taken(noun)]
        yield from ((room, f"{taking} {noun}") for noun in nouns)
        yield from ((room, f"examine {noun}") for noun in fixed if noun in world.words[f"present {room}"])
        yield from ((room, f"{verb} {thing}") for verb in _FOR_A_THING[:3] for thing in things)
        for form, tools in _MEANT_FOR.items():
            yield from (
                (room, form.format(thing=thing, held=held))
                for held in tools
                if held in self._load_words
                for thing in things
            )
        yield from ((f"{room} {done}", way) for way in self._grammar.directions())
        yield from (
            (room, f"put {held} in {box}") for box in world.words[f"boxes {room}"] for held in self._held
        )
        world.habits.add(f"looked over {room} {done} {self._deeds.round}")
        yield from ((room, f"{verb} {held}") for verb in ("wave", "drop") for held in self._held)
        yield from ((room, f"{verb} {thing}") for verb in _FOR_A_THING[3:] for thing in things)
        yield from (
            (f"{room} {stable_id(self._scene) % _LOADS_TRIED}", f"{verb} {thing}")
            for verb in (taking, "open")
            for thing in things
        )
        yield from (
            (room, form.format(thing=thing, held=held))
            for form in _FOR_BOTH
            for thing in things
            for held in self._held
        )
        yield from ((room, word) for word in (*here.secrets, *things))

    def _next(self, room: str) -> str | None:
        habits = self._world.habits
        for when, text in self._candidates(room):
            name = f"surveyed {when} {text} {self._deeds.round}"
            if habits[name] < _TRIES_OF_A_FATAL_COMMAND and self._is_understood(verbs.split_command(text)[0]):
                # The player may die of something else. It counts in full only if play goes on.
                habits.add(name, _TRIES_OF_A_FATAL_COMMAND if verbs.is_direction(text) else 1)
                self._trying = name
                return text
        return None

    def _is_confused(self) -> bool:
        here = self._bot.here
        return not here.fresh or bool(self._world.habits[f"confused {here.masked(here.fresh[0])}"])

    def _learn_its_refusals(self) -> Iterator[Proposal]:
        """Some games have several, and pick one at random."""
        here, habits = self._bot.here, self._world.habits
        for text in (f"take {NONSENSE}", f"{NONSENSE} door") * (not habits.add("learned its refusals")) * 6:
            yield from self._deeds.say(text, "learns how the game refuses")
            if here.fresh:
                habits.add(f"confused {here.masked(here.fresh[0])}")

    def _learn_from(self, room: str, text: str) -> str:
        """Returns the reply, less the words that it quotes."""
        here, world = self._bot.here, self._world
        verb, nouns = verbs.split_command(text)
        reply = here.masked(here.fresh[0]) if here.fresh else ""
        confused = self._is_confused()
        world.habits.add(f"{'does not know' if confused else 'knows'} {verb}")
        if nouns and verb in verbs.TAKING and not (confused or NOT_HERE.search(reply) or '"_"' in reply):
            world.words.add(f"present {room}", nouns[0])
        if verb == "open" and not confused and _OPENED.search(reply) and nouns[0] not in self._held:
            world.words.add(f"boxes {room}", nouns[0])
        # Two words that get the same description are one thing.
        if (
            verb == "examine"
            and not confused
            and not world.habits.add(f"described {room} {here.fresh[0].template}")
        ):
            world.words.add(f"surveyed things {room}", nouns[0])
            self._nouns += [word for line in here.fresh if not line.refuses for word in line.words]
        return reply

    def _names_it(self, noun: str, said: str) -> bool:
        """Some games light the lamp whatever is named."""
        words = self._world.words
        names = {noun, *(each for each in self._deeds.taken if noun in words[f"listed as {each}"])}
        return not names.isdisjoint(read_line(said).words) and not self._world.habits.add(f"lit {said}")

    def _record_fight(self, room: str, text: str, said: str) -> None:
        if not self._world.habits.add(f"effect of a fight {room} {said}"):
            self._deeds.add(room, text, said)
        self._bot.here.deeds.add(f"{room} {text}")

    def _record(self, where: str, text: str, said: str, before: _State, after: _State) -> None:
        """Of the commands that have one effect, the first is enough."""
        effect = sorted(after.load - before.load) or sorted(self._without_noise(after.room ^ before.room))
        if not self._world.habits.add(
            f"effect {effect or text} {where * (after.load == before.load)}"
        ) or text in self._deeds.of(where):
            self._deeds.add(where, text, said)
            for word in (word for line in after.load - before.load for word in read_line(line).words):
                self._world.vocabulary.add("listed", word)
                self._world.words.add(f"listed as {text.rpartition(' ')[2]}", word)
            self._bot.here.deeds.add(f"{where} {text}")

    def _note_foes(self, room: str) -> None:
        """What the room holds, and the reply names."""
        for word in (word for line in self._bot.here.fresh[:4] for word in line.words if word in self._nouns):
            self._world.words.add(f"foes {room}", word)

    def is_new(self, room: str) -> bool:
        """Its likeliest commands have not all been tried since the last deed there."""
        done = self._deeds.done_in(room)
        return not self._world.habits[f"looked over {room} {done} {self._deeds.round}"]

    def is_due(self) -> bool:
        """It has not yet run out of commands with this load and these deeds."""
        return not self._world.habits[f"surveyed all {self._scene}"]

    @property
    def _scene(self) -> str:
        here = self._bot.here
        load = stable_id(" ".join(sorted(self._deeds.taken)))
        return f"{here.room} {load:x} {self._deeds.done_in(here.room)} {self._deeds.round}"

    def propose(self) -> Iterator[Proposal]:
        here, deeds = self._bot.here, self._deeds
        scene, room, self._trying = self._scene, here.room, ""
        yield from self._learn_its_refusals()
        state: _State | None = yield from self._state()
        for _ in range(tuning.SURVEYED_AT_ONCE):
            if state is None or deeds.has_ended or here.room != room:
                return
            if (text := self._next(room)) is None:
                self._world.habits.add(f"surveyed all {scene}")
                return
            state = yield from self._try(room, text, state)
            if not deeds.has_ended:
                self._world.habits.add(self._trying, _TRIES_OF_A_FATAL_COMMAND)
            # A way that is barred, or a death that no way led to.
            if (here.room == room and not deeds.has_ended) if verbs.is_direction(text) else deeds.has_ended:
                self._note_foes(room)

    def _try(self, room: str, text: str, before: _State) -> Generator[Proposal, None, _State | None]:
        """Returns how things now stand, or None if the survey cannot go on from there."""
        here, habits, deeds = self._bot.here, self._world.habits, self._deeds
        verb, nouns = verbs.split_command(text)
        yield from deeds.say(text, _REASON)
        if verb in verbs.TAKING and deeds.load_is_full:
            yield from deeds.make_room(things=3)
            before = yield from self._state()
            yield from deeds.say(text, _REASON)
        if here.room != room:
            yield from deeds.make_sure_of_the_room(room)
        if deeds.has_ended or here.room != room:
            deeds.note_way(room, text)
            return None
        reply = f"{verb} {self._learn_from(room, text)}"
        if (
            self._is_confused()
            or NOT_HERE.search(reply)
            or not nouns
            or verb == "examine"
            or verbs.is_direction(text)
        ):
            return before
        if verb in verbs.FIGHTING:
            if not (gone_at_last := (yield from deeds.fight(text))):
                return before
            self._record_fight(room, text, gone_at_last)
            return (yield from self._state())
        is_stock = (
            habits[f"idle reply {reply}"] >= _IDLE_USES_OF_A_STOCK_REPLY and not habits[f"good reply {reply}"]
        )
        return (
            before
            if is_stock and not _LIT.search(reply)
            else (yield from self._judge(room, text, reply, before))
        )

    def _take_with_less(self, room: str, text: str, refusal: str) -> Generator[Proposal, None, bool]:
        here, deeds = self._bot.here, self._deeds
        for held in self._held:
            yield from deeds.say(f"drop {held}", "tries it with less in hand")
            yield from deeds.say(text, "tries it with less in hand")
            if deeds.has_ended or not here.fresh:
                return True
            if (said := here.fresh[0]).template != refusal and not any(
                line.refuses for line in here.fresh[:2]
            ):
                yield from self._state()
                if text.rpartition(" ")[2] in self._load_words:
                    deeds.add(room, text, said.template)
                    self._world.replies.put(f"hinders {room} {text}", held)
                return True
            yield from deeds.say(f"take {held}", "takes it back")
        return False

    def _judge(
        self, room: str, text: str, reply: str, before: _State
    ) -> Generator[Proposal, None, _State | None]:
        here, habits, (verb, nouns) = self._bot.here, self._world.habits, verbs.split_command(text)
        said, told = here.fresh[0].template, [word for line in here.fresh for word in line.words]
        was_held, in_sight = nouns[0] in self._held, (*self._nouns, *nouns)
        after = yield from self._state(before)
        if here.room != room or self._deeds.has_ended:
            return None
        # A lamp that is lit by day changes nothing that can be seen yet.
        if verb in LIGHTING and was_held and _LIT.search(said) and self._names_it(nouns[0], said):
            self._deeds.add(CARRIED, text, said)
            here.deeds.add(f"{CARRIED} {text}")
            return after
        gained = {word for line in after.load - before.load for word in read_line(line).words}
        left_the_room = any(nouns[0] in read_line(line).words for line in before.room - after.room)
        # Others come and go, so a change has to fit the command.
        if (
            not self._differ(before, after)
            or (verb in verbs.TAKING and gained.isdisjoint(in_sight) and not (gained and left_the_room))
            or (was_held and verb in _FOR_WHAT_IS_HELD and not gained)
            or (before[1:] == after[1:] and habits[f"idle reply {reply}"])
        ):
            # A refusal that no other thing gets has a reason, and it may be something in hand.
            if (
                not habits.add(f"idle reply {reply}")
                and verb in verbs.TAKING
                and len(told) >= _WORDS_OF_AN_EVENT
            ):
                return (
                    None
                    if (yield from self._take_with_less(room, text, said))
                    else (yield from self._state(after))
                )
            return after
        habits.add(f"good reply {reply}")
        self._nouns += told
        lost = {word for line in before.load - after.load for word in read_line(line).words}
        if verb not in verbs.PARTING and (
            len(after.load) >= len(before.load) or (verb == "tie" and nouns[0] in lost)
        ):
            self._record(
                CARRIED if was_held and len(nouns) == 1 and gained else room, text, said, before, after
            )
            return after
        # To part with a thing is a deed only if it pays, or drives something from the room.
        drove_off = self._without_noise(before.room - after.room) and len(told) >= _WORDS_OF_AN_EVENT
        if after.score > before.score or (drove_off and verb != "put"):
            self._record(room, text, said, before, after)
        elif verb in ("drop", "put"):
            yield from self._deeds.say(f"take {nouns[0]}", "takes it back")
            again = yield from self._state(before)
            return again if again.load == before.load else None
        return None
