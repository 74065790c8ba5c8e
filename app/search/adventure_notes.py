"""What a parser game's replies teach: rooms and exits, nouns and verbs, what worked and what is blocked."""

import re

from playtroupe.perception.language import (
    DIRECTIONS,
    GOING_BACK,
    NEEDS_SOMETHING,
    PLACE_OPENING,
    QUITTING,
    REFUSAL,
    SHORT_DIRECTIONS,
    STOP_WORDS,
)
from playtroupe.perception.lines import Line, stable_id
from playtroupe.search import verbs
from playtroupe.search.choosing import Mind
from playtroupe.search.situation import NONSENSE
from playtroupe.search.world import World

SECRET, CODE = "{secret}", r"\b\d{3,}\b"
_TITLE = re.compile(r"[\W_]*[A-Z][\w' ,-]{2,40}(?:[^\w.!?:]*|\s{2,}.*)")
_LISTING = re.compile(r"exits?\b|you can (?:go|see)|obvious|here:", re.IGNORECASE)
_TAKEN = re.compile(
    r"^(?:ok|okay|done|got)\b|\b(?:taken?|pick|grab|pocket|get|have|carry|lift|add|tuck|stow)", re.IGNORECASE
)
_OPENED = re.compile(r"\b(?:now unlocked|unlocks|opens|swings open|revealing|you find)\b", re.IGNORECASE)
_HAS_IT = re.compile(r"already (?:have|got|carrying|holding)", re.IGNORECASE)
# An answer to one of these shows that the game knows the noun.
_NAMING_VERBS = verbs.TAKING | {"examine", "x", "look at", "open", "read"}
_OBSTACLE = re.compile(r"\b(?!it\b|that\b|way\b)([a-z]{3,}) (?:is|are|seems|blocks|bars)\b", re.IGNORECASE)
_PLAIN = re.compile(r"(?:[a-z]{1,20}|\d{3,8})(?: (?:[a-z]{1,20}|\d{3,8})){0,5}")
_SHOUTED = re.compile(r"\b[A-Z]{2,12}\b")
_SENTENCE_START = re.compile(
    r"(?:^|[.!:,] +(?:then |and |or )?|\b(?:to|could|can|try|must) )([A-Za-z]{3,12}) (?:it|them|the|an?|your)\b"
)
_TWO_OBJECTS = re.compile(r"\b([a-z]{3,12}) \W?\w+\W? (with|in|on|to|at|about|from) \W?\w+", re.IGNORECASE)


def is_direction(command: str) -> bool:
    word = command.removeprefix("go ")
    return word in DIRECTIONS or word in SHORT_DIRECTIONS


def _is_plain(command: str) -> bool:
    """Not a probe or an edge case, which some games accept by ignoring their tail."""
    verb, nouns = verbs.split_command(command)
    takes_nothing = verb in verbs.WITHOUT_OBJECT or is_direction(verb)
    return bool(_PLAIN.fullmatch(command)) and NONSENSE not in command and not (nouns and takes_nothing)


def _is_title(line: Line) -> bool:
    return bool(
        _TITLE.fullmatch(line.text) and len(line.template.split()) <= 6 and not _LISTING.match(line.prose)
    )


def _refuses(command: str, reply: Line) -> bool:
    """A long description, or word that something has opened, may hold a "no" or a "locked" and still be good news."""
    if verbs.split_command(command)[0] in verbs.LOOKING and len(reply.prose) > 50:
        return False
    return bool(REFUSAL.search(reply.prose[:70]) and not _OPENED.search(reply.prose))


def is_stock(world: World, reply: str) -> bool:
    """The same reply has come for several things, so it says little about any. Short ones, like "Done", may."""
    return len(world.words[f"causes {reply}"]) >= (3 if len(reply) > 25 else 6)


class AdventureNotes:
    def __init__(self, mind: Mind) -> None:
        self._mind = mind

    def _arrival(self, command: str) -> Line | None:
        """The line that names the room, if the reply describes one."""
        here, replies = self._mind.here, self._mind.world.replies
        if known := next((line for line in here.fresh if replies[f"room {line.template}"]), None):
            return known
        verb, nouns = verbs.split_command(command)
        walks = is_direction(command)
        travels = walks or command == "look" or verb in verbs.TRAVELLING
        # Any lone word may be a magic one, but only a clear opening then counts.
        if not (walks or (here.room and (travels or (not nouns and verb not in verbs.LOOKING)))):
            return None
        for line in here.fresh[:6]:
            if PLACE_OPENING.match(line.prose) or (travels and len(here.fresh) > 1 and _is_title(line)):
                return line
        first = here.fresh[0] if here.fresh and walks else None
        return (
            first
            if first and (_is_title(first) or len(first.prose) > 20) and not REFUSAL.search(first.prose[:60])
            else None
        )

    def follow(self, learning: bool) -> None:
        """Updates the room and the facts. With `learning` off, as on a known route, the world model is left alone."""
        here, world = self._mind.here, self._mind.world
        # An answer to a question is no command, and a command that raises a question has done nothing yet.
        command = "" if here.answered_a_question else here.typed.lower()
        if here.options or not here.view.prompt:
            return
        arrival = None if here.dull else self._arrival(command)
        if arrival and (here.room or not learning or self._is_first_real_move(arrival)):
            if is_direction(command) and here.view.question_id == here.before.question_id:
                world.replies.put("command prompt", here.view.question_id)
            here.room = f"{stable_id(arrival.template):x}"
            world.replies.put(f"room {arrival.template}", "yes")
            here.locate()
        if here.room != here.room_before:
            here.room_visits[here.room] += 1
        if arrival and (
            is_direction(command) or (arrival is here.fresh[0] and not world.seen[arrival.template])
        ):
            for line in here.fresh[here.fresh.index(arrival) :][:12]:
                world.replies.put(f"describes {here.room} {line.template}", "yes")
        if learning:
            self._learn_words(command, arrival)
        if here.room != here.room_before and here.room_before and command:
            if learning and _is_plain(command):
                world.words.add(f"exits {here.room_before}", command)
        elif command and not here.dull and here.room and _is_plain(command) and not here.is_asked:
            # Some games describe the room again after a reply, or in place of one.
            said = (
                line for line in here.fresh if not world.replies[f"describes {here.room} {line.template}"]
            )
            if (
                (reply := next(said, None))
                and (reply is here.fresh[0] or not arrival)
                and reply is not arrival
            ):
                self._take_result(command, reply, learning)

    def _is_first_real_move(self, arrival: Line) -> bool:
        """A prompt that takes any word, a name say, has not been walked through."""
        here = self._mind.here
        return here.view.question_id == here.before.question_id or bool(
            self._mind.world.replies[f"room {arrival.template}"]
        )

    def _learn_words(self, command: str, arrival: Line | None) -> None:
        here, world = self._mind.here, self._mind.world
        if here.dull and not any(_SHOUTED.search(line.prose) for line in here.fresh):
            return
        helping = command in ("help", "?", "commands", "verbs")
        start = here.fresh.index(arrival) if arrival else 0
        acted = (
            len(command.split()) > 1
            and len(here.fresh) < 8
            and not (here.fresh and _refuses(command, here.fresh[0]))
        )
        describes = (
            not (helping or here.dull or here.is_asked)
            and NONSENSE not in command
            and (arrival or acted or not here.room)
        )
        for index, line in enumerate(here.fresh):
            if world.seen[line.template] > 3 and here.room == here.room_before:
                continue
            for word in line.words if describes and index >= start else ():
                if not (QUITTING.search(word) or GOING_BACK.search(word) or word in verbs.ALONE):
                    world.words.add(f"nouns {here.room}", word)
            if world.seen[line.template] <= 1:
                self._learn_verbs(line, helping)

    def _learn_verbs(self, line: Line, helping: bool) -> None:
        vocabulary = self._mind.world.vocabulary
        named = (
            [word.lower() for word in _SHOUTED.findall(line.prose)]
            if not line.prose.isupper() or helping
            else []
        )
        named += (
            [answer.split()[0] for answer in line.answers]
            if helping or "'" in line.text or '"' in line.text
            else []
        )
        for word in (*named, *(line.words[:1] if helping else ())):
            if word not in STOP_WORDS and word not in verbs.JOINING and word != NONSENSE:
                vocabulary.add("verbs", word)
        for word in (
            *(w.lower() for w in _SENTENCE_START.findall(line.prose)),
            *(line.words if helping else ()),
        ):
            if word not in STOP_WORDS:
                vocabulary.add("likely verbs", word)
        for verb, joining in _TWO_OBJECTS.findall(line.prose) if helping or named else ():
            vocabulary.add(f"after {verb.lower()}", joining.lower())

    def _take_result(self, command: str, said: Line, learning: bool) -> None:
        here, world = self._mind.here, self._mind.world
        verb, nouns = verbs.split_command(command)
        reply = here.masked(said)
        for word in said.words:
            if world.replies[f"noun {word}"]:
                reply = reply.replace(word, "_")
        reply = re.sub(r"_(?:[, ]+(?:and )?(?:an? )?_)+", "_", reply)
        if (
            verb in verbs.TAKING
            and len(nouns) == 1
            and nouns[0] not in here.held
            and _HAS_IT.search(said.prose)
        ):
            here.held.append(nouns[0])
        if learning:
            for noun in (
                noun
                for noun in nouns
                if verb in _NAMING_VERBS
                and len(nouns) == 1
                and noun not in world.vocabulary["portable"]
                and noun in world.words[f"nouns {here.room}"]
            ):
                world.words.add(f"things {here.room}", noun)
                world.replies.put(f"noun {noun}", "yes")
            world.words.add(f"causes {reply}", nouns[0] if nouns else verb)
        stock = is_stock(world, reply)
        general = re.sub(CODE, SECRET, command)
        # A command on something in hand is worth repeating anywhere.
        in_hand = nouns and all(noun in here.held for noun in nouns) and verb not in verbs.TAKING
        where = nouns[0] if in_hand else here.room
        text = said.prose
        if (
            learning
            and (
                NEEDS_SOMETHING.search(text)
                or (verb in verbs.LOOKING and len(nouns) == 1 and nouns[0] not in here.held)
            )
            and not stock
        ):
            for word in (word for line in here.fresh[:3] for word in line.words if word not in nouns):
                world.words.add(f"wants {here.room}", word)
        if _refuses(command, said):
            needs = NEEDS_SOMETHING.search(text)
            for obstacle in _OBSTACLE.findall(text) if needs and learning else ():
                world.words.add(f"nouns {here.room}", obstacle.lower())
                world.words.add(f"things {here.room}", obstacle.lower())
            telling = (
                verb not in verbs.LOOKING | verbs.UNDOING and (needs or not stock) and not text.endswith("?")
            )
            # One command for each thing and reply will do.
            if (
                learning
                and telling
                and not world.habits.add(f"blocked {here.room} {reply} {nouns[:1] or verb}")
            ):
                world.words.add(f"blocked {here.room}", general)
                world.replies.put(f"blocks {here.room} {general}", reply)
            return
        if is_direction(command):
            return
        before = (len(here.facts), len(here.held))
        fact = self._fact(verb, nouns, reply, stock, world.replies[f"does {where} {general}"])
        if before == (len(here.facts), len(here.held)):
            if (
                learning
                and not fact
                and world.replies[f"does {where} {general}"]
                and stock
                and len(reply) > 25
            ):
                world.replies.put(f"does {where} {general}", "")
            return
        first_time = (fact or command) not in here.successes
        here.successes.add(fact or command)
        if fact and learning:
            self._mind.record(f"redo {where} {general}", True)
        if fact and learning and first_time and not world.replies[f"does {where} {general}"]:
            if all(world.replies[f"does {where} {other}"] != fact for other in world.words[f"works {where}"]):
                world.words.add(f"works {where}", general)
            world.replies.put(f"does {where} {general}", fact)

    def _fact(self, verb: str, nouns: tuple[str, ...], reply: str, stock: bool, known_as: str) -> str | None:
        """Records what the command achieved or undid, and returns the achievement's name."""
        here = self._mind.here
        if verb in verbs.TAKING and nouns:
            if stock and not _TAKEN.search(reply):
                return None
            self._mind.world.vocabulary.add("portable", nouns[0])
            if nouns[0] not in here.held:
                here.held.append(nouns[0])
            here.facts = {
                fact: about for fact, about in here.facts.items() if fact.split()[:2] != ["placed", nouns[0]]
            }
            return f"has {nouns[0]}"
        if verb in verbs.PARTING | {"eat", "drink"} and nouns and nouns[0] in here.held:
            here.held.remove(nouns[0])
            asked_for = (
                nouns[0] in self._mind.world.words[f"wants {here.room}"]
                and not self._mind.world.replies[f"does {here.room} take {nouns[0]}"]
            )
            if len(nouns) == 2 and verb not in verbs.UNDOING and (asked_for or verb in ("give", "offer")):
                # Worth two, so that it ranks above still holding the thing.
                here.facts |= {f"placed {nouns[0]}": (), f"placed {nouns[0]} well": ()}
                return f"placed {nouns[0]}"
        if verb in verbs.UNDOING:
            concerned = {*nouns, *(word for word in here.fresh[0].words if word in here.held)}
            if verb not in verbs.PARTING:
                here.facts = {
                    fact: about for fact, about in here.facts.items() if concerned.isdisjoint(about)
                }
            return None
        informs = verb in verbs.LOOKING and not any(line.secrets for line in here.fresh)
        if informs and not (nouns and self._mentions_something_new(nouns)):
            return None
        if (stock and (len(reply) > 25 or verb not in ("open", "unlock", "light", "turn on", "wear"))) or (
            not nouns and verb in verbs.ALONE
        ):
            return None
        # The reply may be worded by what is there at the time, so a command keeps its first name for the fact.
        fact = known_as or f"{stable_id(reply):x} {nouns[0] if nouns and not nouns[0].isdigit() else ''}"
        here.facts[fact] = nouns
        return fact

    def _mentions_something_new(self, nouns: tuple[str, ...]) -> bool:
        """Looking closely may turn up a thing that can then be taken."""
        here, replies = self._mind.here, self._mind.world.replies
        found = (
            word for line in here.fresh for word in line.words if word not in nouns and word not in here.held
        )
        return any(replies[f"does {here.room} take {word}"] for word in found)
