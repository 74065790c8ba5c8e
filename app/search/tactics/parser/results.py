"""What a command that stayed in the room came to: a refusal, a thing taken, or something achieved."""

import re
from typing import NamedTuple

from playtroupe.perception.language import NEEDS_SOMETHING, REFUSAL
from playtroupe.perception.lines import Line, stable_id
from playtroupe.search.memory.world import World
from playtroupe.search.state.bot import BotState
from playtroupe.search.tactics.parser import verbs

_TAKEN = re.compile(
    r"^(?:ok|okay|done|got)\b|\b(?:taken?|pick|grab|pocket|get|have|carry|lift|add|tuck|stow)", re.I
)
_OPENED = re.compile(r"\b(?:now unlocked|unlocks|opens|swings open|revealing|you find)\b", re.I)
_HAS_IT = re.compile(r"already (?:have|got|carrying|holding)", re.I)
_OBSTACLE = re.compile(r"\b(?!it\b|that\b|way\b)([a-z]{3,}) (?:is|are|seems|blocks|bars)\b")
_LIST_OF_NOUNS = re.compile(r"_(?:[, ]+(?:and )?(?:an? )?_)+")
# An answer to one of these shows that the game knows the noun.
_NAMING_VERBS = verbs.TAKING | {"examine", "x", "look at", "open", "read"}
# Their stock reply, such as "Opened", still means success.
_PLAINLY_EFFECTIVE = ("open", "unlock", "light", "turn on", "wear")
_SHORT_REPLY = 25


def refuses(command: str, reply: Line) -> bool:
    """A long description, or word that something has opened, may hold a "no" or a "locked" and be good news."""
    if verbs.split_command(command)[0] in verbs.LOOKING and len(reply.prose) > 50:
        return False
    return bool(REFUSAL.search(reply.prose[:70]) and not _OPENED.search(reply.prose))


def is_stock(world: World, reply: str) -> bool:
    """The same reply has come for several things, so it says little about any of them."""
    return len(world.words[f"causes {reply}"]) >= (3 if len(reply) > _SHORT_REPLY else 6)


class _Exchange(NamedTuple):
    command: str
    verb: str
    nouns: tuple[str, ...]
    said: Line
    reply: str
    """What was said, without the nouns."""
    stock: bool


class Results:
    def __init__(self, bot: BotState) -> None:
        self._bot, self._world = bot, bot.world

    def take(self, command: str, said: Line, learning: bool) -> None:
        here, world = self._bot.here, self._world
        verb, nouns = verbs.split_command(command)
        reply = here.masked(said)
        for word in (word for word in said.words if world.replies[f"noun {word}"]):
            reply = reply.replace(word, "_")
        reply = _LIST_OF_NOUNS.sub("_", reply)
        if learning:
            world.words.add(f"causes {reply}", nouns[0] if nouns else verb)
            if not nouns:
                world.words.add(f"rooms of {reply}", here.room)
                world.words.add(f"rooms of {verb}", here.room)
        exchange = _Exchange(verbs.without_codes(command), verb, nouns, said, reply, is_stock(world, reply))
        if (
            verb in verbs.TAKING
            and len(nouns) == 1
            and nouns[0] not in here.held
            and _HAS_IT.search(said.prose)
        ):
            here.held.append(nouns[0])
        if learning:
            self._learn_things(exchange)
        if refuses(command, said):
            if learning:
                self._learn_obstacle(exchange)
        elif not verbs.is_direction(command):
            self._take_success(exchange, learning)

    def _learn_things(self, exchange: _Exchange) -> None:
        here, world = self._bot.here, self._world
        noun = exchange.nouns[0] if len(exchange.nouns) == 1 else ""
        if exchange.verb in _NAMING_VERBS and noun in world.words[f"nouns {here.room}"]:
            world.replies.put(f"noun {noun}", "yes")
            if noun not in world.vocabulary["portable"]:
                world.words.add(f"things {here.room}", noun)
        describes_fixture = exchange.verb in verbs.LOOKING and noun and noun not in here.held
        if not exchange.stock and (describes_fixture or NEEDS_SOMETHING.search(exchange.said.prose)):
            for word in (
                word for line in here.fresh[:3] for word in line.words if word not in exchange.nouns
            ):
                world.words.add(f"wants {here.room}", word)

    def _learn_obstacle(self, exchange: _Exchange) -> None:
        """A prerequisite, perhaps: blocked here, and may work after something else has."""
        room, world, text = self._bot.here.room, self._world, exchange.said.prose
        needs = NEEDS_SOMETHING.search(text)
        for obstacle in _OBSTACLE.findall(text.lower()) if needs else ():
            world.words.add(f"nouns {room}", obstacle)
            world.words.add(f"things {room}", obstacle)
        if (
            exchange.verb in verbs.LOOKING | verbs.UNDOING
            or (exchange.stock and not needs)
            or text.endswith("?")
        ):
            return
        # One command for each thing and reply will do.
        if not world.habits.add(f"blocked {room} {exchange.reply} {exchange.nouns[:1] or exchange.verb}"):
            world.words.add(f"blocked {room}", exchange.command)
            world.replies.put(f"blocks {room} {exchange.command}", exchange.reply)

    def _take_success(self, exchange: _Exchange, learning: bool) -> None:
        here, world, command = self._bot.here, self._world, exchange.command
        # A command on things in hand is worth repeating anywhere.
        in_hand = (
            exchange.nouns and set(exchange.nouns) <= set(here.held) and exchange.verb not in verbs.TAKING
        )
        where = exchange.nouns[0] if in_hand else here.room
        known_as, before = world.replies[f"does {where} {command}"], (len(here.facts), len(here.held))
        fact = self._achievement(exchange, known_as)
        if before == (len(here.facts), len(here.held)):
            if learning and known_as and not fact and exchange.stock:
                world.replies.put(f"does {where} {command}", "")
            return
        first_time = (fact or command) not in here.successes
        here.successes.add(fact or command)
        if not (fact and learning):
            return
        self._bot.record(f"redo {where} {command}", True)
        if first_time and not known_as:
            if all(world.replies[f"does {where} {other}"] != fact for other in world.words[f"works {where}"]):
                world.words.add(f"works {where}", command)
            world.replies.put(f"does {where} {command}", fact)

    def _achievement(self, exchange: _Exchange, known_as: str) -> str | None:
        """Records what the command achieved or undid, and returns the achievement's name."""
        here, (_, verb, nouns, said, reply, stock) = self._bot.here, exchange
        if verb in verbs.TAKING and nouns:
            taken = _TAKEN.search(said.prose) or (not stock and nouns[0] in said.prose.lower())
            return self._pick_up(nouns[0]) if taken else None
        if verb in verbs.PARTING | {"eat", "drink"} and nouns and nouns[0] in here.held:
            here.held.remove(nouns[0])
            if (
                len(nouns) == 2
                and verb not in verbs.UNDOING
                and (verb in ("give", "offer") or self._is_wanted(nouns[0]))
            ):
                # Worth two, so that it ranks above still holding the thing.
                here.facts |= {f"placed {nouns[0]}": (), f"placed {nouns[0]} well": ()}
                return f"placed {nouns[0]}"
        if verb in verbs.UNDOING:
            concerned = {*nouns, *(word for word in said.words if word in here.held)}
            if verb not in verbs.PARTING:
                here.facts = {
                    fact: about for fact, about in here.facts.items() if concerned.isdisjoint(about)
                }
            return None
        if verb in verbs.LOOKING and not self._reveals_something(nouns):
            return None
        if (stock and (len(reply) > _SHORT_REPLY or verb not in _PLAINLY_EFFECTIVE)) or (
            not nouns and verb in verbs.ALONE and not self._is_local(verb, reply)
        ):
            return None
        # The reply may be worded by what is there at the time, so a command keeps its first name for the fact.
        fact = known_as or f"{stable_id(reply):x} {nouns[0] if nouns and not nouns[0].isdigit() else ''}"
        here.facts[fact] = nouns
        return fact

    def _is_local(self, verb: str, reply: str) -> bool:
        """Digging says the same everywhere but where something is buried."""
        words = self._world.words
        return verb not in verbs.WITHOUT_OBJECT and len(words[f"rooms of {reply}"]) == 1 < len(
            words[f"rooms of {verb}"]
        )

    def _pick_up(self, noun: str) -> str:
        here = self._bot.here
        self._world.vocabulary.add("portable", noun)
        if noun not in here.held:
            here.held.append(noun)
        here.facts = {
            fact: about for fact, about in here.facts.items() if fact.split()[:2] != ["placed", noun]
        }
        return f"has {noun}"

    def _is_wanted(self, noun: str) -> bool:
        """The room has asked for it, and is not where it came from."""
        room, world = self._bot.here.room, self._world
        return noun in world.words[f"wants {room}"] and not world.replies[f"does {room} take {noun}"]

    def _reveals_something(self, nouns: tuple[str, ...]) -> bool:
        """Looking closely may turn up a code, or a thing that can then be taken."""
        here, replies = self._bot.here, self._world.replies
        found = (
            word for line in here.fresh for word in line.words if word not in nouns and word not in here.held
        )
        tells_secret = any(line.secrets for line in here.fresh)
        return tells_secret or (
            bool(nouns) and any(replies[f"does {here.room} take {word}"] for word in found)
        )
