"""What a parser game's replies teach: rooms and exits, nouns and verbs, what worked and what is blocked."""

import re

from playtroupe.perception.language import (
    DIRECTIONS,
    NEEDS_SOMETHING,
    PLACE_OPENING,
    REFUSAL,
    SHORT_DIRECTIONS,
    STOP_WORDS,
)
from playtroupe.perception.lines import Line, stable_id
from playtroupe.search import verbs
from playtroupe.search.choosing import Mind
from playtroupe.search.situation import NONSENSE

SECRET = "{secret}"
_COMMANDS_OF_A_STOCK_REPLY = 6
_TITLE = re.compile(r"[\W_]*[A-Z][\w' ,-]{2,40}(?:[^\w.!?:]*|\s{2,}.*)")
_LISTING = re.compile(r"exits?\b|you can (?:go|see)|obvious|here:", re.IGNORECASE)
_SHOUTED = re.compile(r"\b[A-Z]{2,12}\b")
_SENTENCE_START = re.compile(
    r"(?:^|[.!:,] +(?:then |and |or )?|\b(?:to|could|can|try|must) )([A-Za-z]{3,12}) (?:it|them|the|an?|your)\b"
)
_TWO_OBJECTS = re.compile(r"\b([a-z]{3,12}) \W?\w+\W? (with|in|on|to|at|about|from) \W?\w+", re.IGNORECASE)


def is_direction(command: str) -> bool:
    word = command.removeprefix("go ")
    return word in DIRECTIONS or word in SHORT_DIRECTIONS


def _opens_room(line: Line) -> bool:
    titled = (
        _TITLE.fullmatch(line.text) and len(line.template.split()) <= 6 and not _LISTING.match(line.prose)
    )
    return bool(titled or PLACE_OPENING.match(line.prose))


class AdventureNotes:
    def __init__(self, mind: Mind) -> None:
        self._mind = mind

    def _arrival(self, command: str) -> Line | None:
        """The line that names the room, if the reply describes one."""
        here, replies = self._mind.here, self._mind.world.replies
        if known := next((line for line in here.fresh if replies[f"room {line.template}"]), None):
            return known
        verb = verbs.split_command(command)[0]
        if not here.fresh or (
            not is_direction(command) and not (here.room and verb not in verbs.LOOKING - {"look"})
        ):
            return None
        if opening := next((line for line in here.fresh if _opens_room(line)), None):
            return opening if is_direction(command) or verb == "look" or len(here.fresh) > 1 else None
        first = here.fresh[0]
        return first if is_direction(command) and not REFUSAL.search(first.prose[:60]) else None

    def follow(self, learning: bool) -> None:
        """Updates the room and the facts. With `learning` off, as on a known route, the world model is left alone."""
        here, world = self._mind.here, self._mind.world
        command = here.typed.lower()
        if here.options or not here.view.prompt:
            return
        arrival = None if here.dull else self._arrival(command)
        if arrival and (here.room or not learning or self._is_first_real_move(arrival)):
            here.room = f"{stable_id(arrival.template):x}"
            world.replies.put(f"room {arrival.template}", "yes")
            here.locate()
        if here.room != here.room_before:
            here.room_visits[here.room] += 1
        if learning:
            self._learn_words(command)
        if here.room != here.room_before and here.room_before and command:
            if (
                learning
                and len(command) < 30
                and not here.before.question.prose.endswith("?") | here.before.asks_yes_or_no
            ):
                world.words.add(f"exits {here.room_before}", command)
        elif command and not here.dull and here.fresh and here.room and len(command) < 60:
            self._take_result(command, learning)

    def _is_first_real_move(self, arrival: Line) -> bool:
        """A prompt that takes any word, a name say, has not been walked through."""
        here = self._mind.here
        return here.view.question_id == here.before.question_id or bool(
            self._mind.world.replies[f"room {arrival.template}"]
        )

    def _learn_words(self, command: str) -> None:
        here, world = self._mind.here, self._mind.world
        if here.dull and not any(_SHOUTED.search(line.prose) for line in here.fresh):
            return
        helping = command in ("help", "?", "commands", "verbs")
        for line in here.fresh:
            if world.seen[line.template] > 3 and here.room == here.room_before:
                continue
            if not helping and not here.dull and len(here.fresh) < 14:
                for word in line.words:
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

    def _take_result(self, command: str, learning: bool) -> None:
        here, world = self._mind.here, self._mind.world
        verb, nouns = verbs.split_command(command)
        reply = here.masked(here.fresh[0])
        for word in here.fresh[0].words:
            if world.replies[f"noun {word}"]:
                reply = reply.replace(word, "_")
        reply = re.sub(r"_(?:[, ]+(?:and )?(?:an? )?_)+", "_", reply)
        if learning:
            for noun in nouns:
                world.words.add(f"things {here.room}", noun)
                world.replies.put(f"noun {noun}", "yes")
            world.words.add(f"causes {reply}", " ".join(nouns) or verb)
        stock = len(world.words[f"causes {reply}"]) >= _COMMANDS_OF_A_STOCK_REPLY
        general = re.sub(r"\b\d{3,}\b", SECRET, command)
        # A command on something in hand is worth repeating anywhere.
        where = (
            nouns[0]
            if nouns and all(noun in here.held for noun in nouns) and verb not in verbs.TAKING
            else here.room
        )
        text = here.fresh[0].prose
        if (
            REFUSAL.search(text[:70])
            and not (verb in verbs.LOOKING and len(text) > 50)
            and not self._opens(verb, text)
        ):
            if (
                learning
                and verb not in verbs.LOOKING | verbs.UNDOING
                and (not stock or NEEDS_SOMETHING.search(text))
            ):
                world.words.add(f"blocked {here.room}", general)
            return
        if verb not in verbs.LOOKING:
            here.successes += 1
        if fact := self._fact(verb, nouns, reply, stock):
            if learning and not world.replies[f"does {where} {general}"]:
                known = {world.replies[f"does {where} {other}"] for other in world.words[f"works {where}"]}
                if fact not in known:
                    world.words.add(f"works {where}", general)
                world.replies.put(f"does {where} {general}", fact)

    @staticmethod
    def _opens(verb: str, text: str) -> bool:
        return verb in ("unlock", "open") and bool(
            re.search(r"\b(?:unlocked|unlocks|opens|swings open)\b", text)
        )

    def _fact(self, verb: str, nouns: tuple[str, ...], reply: str, stock: bool) -> str | None:
        """Records what the command achieved or undid, and returns the achievement's name."""
        here = self._mind.here
        if verb in verbs.TAKING and nouns:
            if nouns[0] not in here.held:
                here.held.append(nouns[0])
            return f"has {nouns[0]}"
        if verb in verbs.PARTING | {"eat", "drink"} and nouns and nouns[0] in here.held:
            here.held.remove(nouns[0])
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
        if (stock and verb not in ("open", "unlock", "light", "turn on", "wear")) or (
            not nouns and verb in verbs.ALONE
        ):
            return None
        fact = f"{stable_id(reply):x} {nouns[0] if nouns and not nouns[0].isdigit() else ''}"
        here.facts[fact] = nouns
        return fact

    def _mentions_something_new(self, nouns: tuple[str, ...]) -> bool:
        """Looking closely may turn up a thing that can then be taken."""
        here, replies = self._mind.here, self._mind.world.replies
        found = (
            word for line in here.fresh for word in line.words if word not in nouns and word not in here.held
        )
        return any(replies[f"does {here.room} take {word}"] for word in found)
