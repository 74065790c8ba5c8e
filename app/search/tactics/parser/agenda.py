"""What a sensible player does in a room before experimenting."""

from collections.abc import Iterator

from playtroupe.perception.language import NEEDS_SOMETHING
from playtroupe.search import tuning
from playtroupe.search.player import Proposal
from playtroupe.search.state.bot import BotState
from playtroupe.search.tactics.parser import verbs
from playtroupe.search.tactics.parser.grammar import Grammar, command
from playtroupe.search.tactics.parser.results import is_stock

_LOOKS = ("examine", "open", "read", "light", "search", "use")
_FAILURES_PER_SUCCESS = 8
_BLOCKED_AT_ONCE = 10
_MOST_NOUNS_FOR_A_VERB = 12


class Agenda:
    """Lasts one episode, but for `looked_over`: the scenes that have nothing left to try."""

    def __init__(self, bot: BotState, grammar: Grammar, looked_over: set[tuple[object, ...]]) -> None:
        self._bot, self._world, self._grammar = bot, bot.world, grammar
        self._tried_at: dict[str, int] = {}
        self._named: set[str] = set()
        self._looked_over = looked_over
        self._parted_with: list[str] = []
        self._in_sight: list[str] = []
        self._left_out: dict[str, bool] = {}

    def follow(self) -> None:
        here = self._bot.here
        verb, nouns = verbs.split_command(here.typed)
        if here.room != here.room_before:
            self._parted_with, self._in_sight = [], []
        if here.no_effect:
            return
        if verb not in verbs.PARTING:
            portable = self._world.vocabulary["portable"]
            named = (word for line in here.fresh[:12] for word in line.words if word in portable)
            self._in_sight = list(dict.fromkeys((*self._in_sight, *named)))
        elif nouns and self._lacks(nouns[0]) and self._bot.chance.random() < tuning.TAKE_BACK_CHANCE:
            self._parted_with.append(nouns[0])

    def next(self) -> Proposal | None:
        for reason, tasks in (
            ("takes what is lying about", self._lying_about),
            ("does what worked before", self._known_to_work),
            ("tries again what was blocked", self._blocked),
        ):
            if pending := [(where, text) for where, known in tasks() for text in self._again(where, known)]:
                where, text = self._bot.chance.choice(pending)
                self._world.habits.add(f"redid {where} {verbs.without_codes(text)}")
                self._tried_at[f"{where} {text}"] = len(self._bot.here.successes)
                return command(text, reason)
        if self._parted_with:
            return command(f"{self._taking} {self._parted_with.pop()}", "takes it back")
        return (
            None
            if self._bot.learning_paused
            else self._just_named() or self._first_look() or self._codes() or self._own_verbs()
        )

    @property
    def _taking(self) -> str:
        return "take" if self._grammar.knows("take") else "get"

    def _lacks(self, noun: str) -> bool:
        return noun not in self._bot.here.held and f"placed {noun}" not in self._bot.here.facts

    def _again(self, where: str, known: str) -> Iterator[str]:
        """The command, unless it has been tried since the last success. Codes come from this episode."""
        here = self._bot.here
        codes = [secret for secret in here.secrets if secret[0].isdigit()] if verbs.SECRET in known else [""]
        for text in (known.replace(verbs.SECRET, code) for code in codes):
            if self._tried_at.get(f"{where} {text}") != len(here.successes):
                yield text

    def _worth_redoing(self, where: str, text: str) -> bool:
        """What seemed to work once and has failed ever since was a fluke, or a thing that had been dropped here."""
        habits = self._world.habits
        failures = (
            habits[f"redid {where} {text}"] - _FAILURES_PER_SUCCESS * habits[f"worked redo {where} {text}"]
        )
        return failures <= 0 or self._bot.chance.random() < tuning.REDO_CHANCE / failures

    def _leaves_out(self, fact: str) -> bool:
        """Bugs wait for the player who skips a step, so the less thorough roles do."""
        if fact not in self._left_out:
            self._left_out[fact] = self._bot.chance.random() < self._bot.role.skipping
        return self._left_out[fact]

    def _lying_about(self) -> Iterator[tuple[str, str]]:
        room = self._bot.here.room
        texts = (
            f"{self._taking} {noun}"
            for noun in self._in_sight
            if self._lacks(noun) and not self._leaves_out(f"has {noun}")
        )
        return ((room, text) for text in texts if self._worth_redoing(room, text))

    def _known_to_work(self) -> Iterator[tuple[str, str]]:
        here, world = self._bot.here, self._world
        for where in (here.room, *here.held):
            for text in world.words[f"works {where}"]:
                fact = world.replies[f"does {where} {text}"]
                undone = self._lacks(fact[4:]) if fact.startswith("has ") else fact and fact not in here.facts
                if undone and not self._leaves_out(fact) and self._worth_redoing(where, text):
                    yield where, text

    def _blocked(self) -> Iterator[tuple[str, str]]:
        room, chance = self._bot.here.room, self._bot.chance
        blocked = self._world.words[f"blocked {room}"]
        sample = chance.sample(blocked, min(len(blocked), _BLOCKED_AT_ONCE))
        return ((room, text) for text in sample if chance.random() < self._hope(text))

    def _hope(self, blocked: str) -> float:
        """High where the game said that something was missing, and fading for any other refusal."""
        here, world, tries = self._bot.here, self._world, self._grammar.tries(blocked)
        if world.replies[f"does {here.room} {blocked}"] in here.facts:
            return 0
        if self._grammar.is_fatal(blocked):
            return tuning.HOPE_IN_A_FATAL_COMMAND
        reply = world.replies[f"blocks {here.room} {blocked}"]
        if not NEEDS_SOMETHING.search(reply):
            return 0 if is_stock(world, reply) else 1 / (1 + tries) ** 2
        return (tuning.LEAST_HOPE + tuning.HOPE.at(tries)) * (
            tuning.HOPE_IN_A_STOCK_REPLY if " " in blocked and is_stock(world, reply) else 1
        )

    def _just_named(self) -> Proposal | None:
        """Once the game names it anew, a thing that was not there may be."""
        here, world = self._bot.here, self._world
        nouns = world.words[f"nouns {here.room}"]
        news = [line for line in here.fresh[:14] if world.seen[line.template] <= 2 and not here.no_effect]
        for noun in (
            word for line in news for word in line.words if word in nouns and word not in self._named
        ):
            self._named.add(noun)
            if (
                self._lacks(noun)
                and noun not in here.typed
                and self._grammar.tries(f"{self._taking} {noun}") < 3
            ):
                return command(f"{self._taking} {noun}", "takes what was just named")
        return None

    def _codes(self) -> Proposal | None:
        """Each code or password that it has read, once in each room where something is in the way."""
        here, world = self._bot.here, self._world
        scene = (here.room, len(world.words[f"blocked {here.room}"]) > 0, "codes", *here.secrets)
        if scene in self._looked_over or not scene[1]:
            return None
        secrets = [word for word in here.secrets if word.isdigit() or not world.habits[f"worked verb {word}"]]
        for secret in (word for word in secrets if word not in world.vocabulary["stated"]):
            for verb in ("", *filter(self._grammar.knows, verbs.SPEAKING)):
                if not self._grammar.tries(text := f"{verb} {secret}".strip()):
                    return command(text, "tries what it was told")
        self._looked_over.add(scene)
        return None

    def _own_verbs(self) -> Proposal | None:
        """The verbs that a game names are those that its puzzles use: each on each thing, after each advance."""
        here, world = self._bot.here, self._world
        scene = (here.room, here.level)
        if scene in self._looked_over:
            return None
        things, nouns = world.words[f"things {here.room}"], world.words[f"nouns {here.room}"]
        for verb in self._grammar.own_verbs():
            for noun in ("", *things, *here.held):
                if not world.habits.add(f"swept {here.room} {len(here.facts) // 2} {verb} {noun}"):
                    return command(f"{verb} {noun}".strip(), "tries one of the game's own verbs")
            for noun in nouns[:_MOST_NOUNS_FOR_A_VERB]:
                if not self._grammar.tries(f"{verb} {noun}"):
                    return command(f"{verb} {noun}", "tries one of the game's own verbs")
        self._looked_over.add(scene)
        return None

    def _first_look(self) -> Proposal | None:
        here, world, grammar = self._bot.here, self._world, self._grammar
        things, nouns = world.words[f"things {here.room}"], world.words[f"nouns {here.room}"]
        scene = (here.room, len(things), len(nouns), *sorted(here.held))
        if scene in self._looked_over:
            return None
        for noun in (*things, *here.held):
            for text in (f"{verb} {noun}" for verb in _LOOKS if grammar.knows(verb)):
                if not grammar.tries(text) and (
                    noun not in here.held or not world.habits.add(f"held {text}")
                ):
                    return command(text, "looks into a thing")
        first_verbs = (self._taking, "examine" if grammar.knows("examine") else "look at")
        for text in (
            f"{verb} {noun}" for noun in reversed(nouns) for verb in first_verbs if grammar.knows(verb)
        ):
            if not grammar.tries(text):
                return command(text, "tries a word from the description")
        if pair := next((text for text in grammar.pairs() if not grammar.tries(text)), None):
            return command(pair, "tries what it carries on what is here")
        self._looked_over.add(scene)
        return None
