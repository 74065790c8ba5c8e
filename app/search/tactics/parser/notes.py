"""What a parser game's replies teach: its rooms and exits, and its nouns and verbs."""

import re

from playtroupe.perception.language import GOING_BACK, PLACE_OPENING, QUITTING, REFUSAL, STOP_WORDS
from playtroupe.perception.lines import Line, stable_id
from playtroupe.search.player import NONSENSE
from playtroupe.search.state.bot import BotState
from playtroupe.search.tactics.parser import verbs
from playtroupe.search.tactics.parser.results import Results, refuses
from playtroupe.search.tactics.parser.verbs import is_direction

_TITLE = re.compile(r"[\W_]*[A-Z][\w' ,-]{2,40}(?:[^\w.!?:]*|\s{2,}.*)")
_LISTING = re.compile(r"exits?\b|you can (?:go|see)|obvious|here:", re.I)
NO_ROOM = "no room"
_SHOUTED = re.compile(r"\b[A-Z]{2,12}\b")
_IMPERATIVE = re.compile(
    r"(?:^|[.!:,] +(?:then |and |or )?|\b(?:to|could|can|try|must) )([a-z]{3,12}) (?:it|them|the|an?|your)\b"
)
_TWO_OBJECTS = re.compile(r"\b([a-z]{3,12}) \W?\w+\W? (with|in|on|to|at|about|from) \W?\w+")
_ASKING_FOR_INVENTORY, _LONGEST_INVENTORY = ("inventory", "inv", "i"), 12
_ASKING_FOR_HELP = ("help", "?", "commands", "verbs")


def _is_title(line: Line) -> bool:
    return bool(
        _TITLE.fullmatch(line.text) and len(line.template.split()) <= 6 and not _LISTING.match(line.prose)
    )


class Notes:
    def __init__(self, bot: BotState) -> None:
        self._bot, self._world, self._results = bot, bot.world, Results(bot)

    def follow(self, learning: bool) -> None:
        """Updates the room and the facts. On a route that is only being replayed, `learning` is off."""
        here, world = self._bot.here, self._world
        if here.options or here.player or not here.view.prompt:
            return
        # An answer to a question is no command, and a command that raises a question has done nothing yet.
        command = "" if here.answered_a_question else here.typed.lower()
        # Several words for one way run the same code and get the same reply, as refusals do.
        here.no_effect &= not any(self._names_another_room(line) for line in here.fresh[:6])
        here.no_effect_streak *= here.no_effect
        arrival = None if here.no_effect else self._arrival(command)
        if arrival and world.replies[f"really {stable_id(arrival.template):x}"] == NO_ROOM:
            arrival = None
        if arrival:
            self._enter(arrival, command)
        verb, nouns = verbs.split_command(command)
        if learning and verb in verbs.TAKING and nouns and not (here.no_effect and here.fresh):
            world.replies.put(f"asked for {nouns[0]}", "yes")
        if learning:
            self._learn_words(command, arrival)
        if here.no_effect or not here.room or not verbs.is_plain(command):
            return
        if command in _ASKING_FOR_INVENTORY:
            self._read_inventory()
        if here.room != here.room_before:
            if learning and here.room_before:
                world.words.add(f"exits {here.room_before}", command)
                world.replies.put(f"exit {here.room_before} {command}", here.room)
                if verb in verbs.GOING and nouns and not is_direction(command):
                    world.replies.put("goes by name", verb)
            return
        # Some games describe the room again after a reply, or in place of one.
        said = next(
            (line for line in here.fresh if not world.replies[f"describes {here.room} {line.template}"]), None
        )
        if said and said is not arrival and (said is here.fresh[0] or not arrival) and not here.is_asked:
            self._results.take(command, said, learning)

    def _names_another_room(self, line: Line) -> bool:
        replies = self._world.replies
        if not replies[f"room {line.template}"]:
            return False
        name = f"{stable_id(line.template):x}"
        return (replies[f"really {name}"] or name) not in (self._bot.here.room, NO_ROOM)

    def _read_inventory(self) -> None:
        """The game's list corrects ours: things get stolen, used up and handed over."""
        here = self._bot.here
        listed = [word for line in here.fresh for word in line.words]
        # However oddly the game says "Taken", its list shows what was.
        for word in (word for word in listed if self._world.replies[f"asked for {word}"]):
            self._world.vocabulary.add("portable", word)
        portable = self._world.vocabulary["portable"]
        if any(word in portable for word in listed):
            here.held = list(dict.fromkeys(word for word in listed if word in portable))
        # What the player starts with is named nowhere else.
        for word in () if here.successes else listed[:_LONGEST_INVENTORY]:
            self._world.words.add(f"nouns {here.room}", word)

    def _arrival(self, command: str) -> Line | None:
        """The line that names the room, if the reply describes one."""
        here = self._bot.here
        if known := next((line for line in here.fresh if self._world.replies[f"room {line.template}"]), None):
            return known
        verb, nouns = verbs.split_command(command)
        walks = is_direction(command)
        # Some games have no compass, and take "go kitchen".
        by_name = (
            verb in verbs.GOING
            and len(nouns) == 1
            and len(here.fresh) > 1
            and (bool(here.room) or not here.view.counters)
        )
        travels = walks or command == "look" or verb in verbs.TRAVELLING
        # Any lone word may be a magic one. A prompt that moves on, as after a name, has not been walked through.
        may_move = (travels or (not nouns and verb not in verbs.LOOKING)) if here.room else walks or by_name
        if (
            not may_move
            or not here.fresh
            or (not here.room and here.view.question_id != here.before.question_id)
        ):
            return None
        for line in here.fresh[:6]:
            if PLACE_OPENING.match(line.prose) or (travels and len(here.fresh) > 1 and _is_title(line)):
                return line
        first = here.fresh[0]
        described = _is_title(first) or len(first.prose) > 20 or by_name
        return first if (walks or by_name) and described and not REFUSAL.search(first.prose[:60]) else None

    def _enter(self, arrival: Line, command: str) -> None:
        here, replies = self._bot.here, self._world.replies
        walked = is_direction(command) or verbs.split_command(command)[0] in verbs.GOING
        if walked and here.view.question_id == here.before.question_id:
            replies.put("command prompt", here.view.question_id)
        name = f"{stable_id(arrival.template):x}"
        here.room = replies[f"really {name}"] or name
        here.room_visits[here.room] += here.room != here.room_before
        here.locate()
        replies.put(f"room {arrival.template}", "yes")
        if walked or (arrival is here.fresh[0] and not self._world.seen[arrival.template]):
            for line in here.fresh[here.fresh.index(arrival) :][:12]:
                replies.put(f"describes {here.room} {line.template}", "yes")

    def _learn_words(self, command: str, arrival: Line | None) -> None:
        here, world = self._bot.here, self._world
        if not here.fresh or (here.no_effect and not any(_SHOUTED.search(line.prose) for line in here.fresh)):
            return
        helping = command in _ASKING_FOR_HELP
        acted = " " in command and len(here.fresh) < 8 and not refuses(command, here.fresh[0])
        aside = helping or here.no_effect or here.is_asked or NONSENSE in command
        if not aside and (arrival or acted or not here.room):
            for line in here.fresh[here.fresh.index(arrival) if arrival else 0 :]:
                for word in (
                    line.words if world.seen[line.template] <= 3 or here.room != here.room_before else ()
                ):
                    if not (QUITTING.search(word) or GOING_BACK.search(word) or word in verbs.ALONE):
                        world.words.add(f"nouns {here.room}", word)
        for line in here.fresh:
            if world.seen[line.template] <= 1:
                self._learn_verbs(line, helping)

    def _learn_verbs(self, line: Line, helping: bool) -> None:
        vocabulary, prose = self._world.vocabulary, line.prose.lower()
        named = [word.lower() for word in _SHOUTED.findall(line.prose) if helping or not line.prose.isupper()]
        if helping or "'" in line.text or '"' in line.text:
            named += [answer.split()[0] for answer in line.answers]
        for word in (*named, *(line.words[:1] if helping else ())):
            if word not in STOP_WORDS and word not in verbs.JOINING and word != NONSENSE:
                vocabulary.add("verbs", word)
        for word in (*_IMPERATIVE.findall(prose), *(line.words if helping else ())):
            if word not in STOP_WORDS:
                vocabulary.add("likely verbs", word)
        for verb, joining in _TWO_OBJECTS.findall(prose) if helping or named else ():
            vocabulary.add(f"after {verb}", joining)
