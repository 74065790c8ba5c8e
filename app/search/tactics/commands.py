"""Typed commands of any game, such as `craft rope` and `buy ore 5`, put together from its own words."""

import re

from playtroupe.model.actions import Text
from playtroupe.perception.hints import usages
from playtroupe.perception.lines import Line
from playtroupe.search import tuning
from playtroupe.search.player import NONSENSE, Proposal
from playtroupe.search.state.bot import BotState
from playtroupe.search.tactics.answers import amount
from playtroupe.search.tactics.parser.verbs import WITHOUT_OBJECT, is_direction

FAMILY = "phrase"
_PLAIN = re.compile(r"[a-z]{1,20}(?: (?:[a-z]{1,20}|\d{1,9})){0,3}")
_DIGITS = re.compile(r"\d+")
_MOST_SUGGESTIONS = 40
_COMPARED, _DRAWS, _RECENT_WORDS = 20, 5, 60


def _shape(arguments: list[str]) -> str:
    return "".join("n" if word.isdigit() or word == "#" else "w" for word in arguments)


class Commands:
    """A command is kept when its reply differs from what the same verb says to a made-up word."""

    def __init__(self, bot: BotState) -> None:
        self._bot, self._world = bot, bot.world
        self._worth: dict[str, float] = {}
        self.begin()

    def begin(self) -> None:
        self._recent: list[str] = []
        self._probes: list[str] = []
        self._worth.clear()

    @property
    def known(self) -> list[str]:
        return self._world.vocabulary[f"commands {self._bot.here.room}"]

    def follow(self) -> None:
        here = self._bot.here
        if here.view.prompt and not here.no_effect and (here.news or here.site != here.site_before):
            words = [word for line in here.fresh[:12] for word in line.words]
            self._recent = [*(word for word in self._recent if word not in words), *words][-_RECENT_WORDS:]

    def read(self, line: Line) -> None:
        vocabulary = self._world.vocabulary
        for verb, shape in usages(line.text):
            vocabulary.add("stated", verb)
            if shape:
                self._world.replies.put(f"shape {verb}", shape)
        for answer in line.answers if not self._bot.here.room else ():
            if answer.isalpha():
                vocabulary.add("suggested", answer)
        things = (name.partition("/")[2] or name for name, _ in line.readings)
        for word in (word for thing in (*things, *line.answers) for word in thing.split() if word.isalpha()):
            vocabulary.add("listed", word)
        for word in line.words:
            vocabulary.add("words", word)

    def learn(self, proposal: Proposal) -> None:
        """Of the command that was just typed, whoever proposed it."""
        bot, here, world = self._bot, self._bot.here, self._world
        if not _PLAIN.fullmatch(here.typed) or here.view.seen.over or here.room != here.room_before:
            return
        verb, *arguments = here.typed.split()
        text, shape = _DIGITS.sub("#", here.typed), _shape(arguments)
        reply = here.reply.template if here.reply else ""
        masked = here.masked(here.reply) if here.reply else ""
        if NONSENSE in arguments:
            world.replies.put(f"plain {verb} {masked}", "yes")
            return
        is_new = not here.no_effect and not world.replies[f"plain {verb} {masked}" if arguments else ""]
        if is_new and world.words.add(f"replies {text}", reply):
            self._worth.clear()
        if not arguments:
            world.replies.put(f"plain {verb} {masked}", "yes")
        understood = is_new and self._is_meant(text)
        bot.record(f"shape {verb} {shape}", understood)
        if not here.no_effect:
            world.vocabulary.add("understood", verb)
        if not understood:
            return
        # A counter that is shown for the first time has not been changed.
        changes = here.status.moved.items()
        if here.site != here.site_before or any(
            change != here.status.values[name] or world.seen[f"amounts {name}"] > 1
            for name, change in changes
        ):
            world.replies.put(f"acts {text}", "yes")
        if world.vocabulary.add(f"commands {here.room}", text) and arguments and proposal.family == FAMILY:
            self._probes = [" ".join(here.typed.split()[:-1])]
            if not world.habits.add(f"probed {verb} {shape}"):
                self._probes.append(
                    " ".join([verb, *(w if w.isdigit() and "w" in shape else NONSENSE for w in arguments)])
                )
        elif world.tries[f"{here.place_before} {text}"]:
            for word in (word for word in arguments if word.isalpha()):
                world.vocabulary.add("arguments", word)

    def _is_meant(self, text: str) -> bool:
        """Not a command whose tail the game ignores: it has had a reply that no shorter one has."""
        world, words = self._world, text.split()
        shorter = [world.words[f"replies {' '.join(words[:length])}"] for length in range(1, len(words))]
        return any(
            all(reply not in replies for replies in shorter)
            and not (shorter and world.replies[f"plain {words[0]} {reply}"])
            for reply in world.words[f"replies {text}"]
        )

    def _value(self, text: str) -> float:
        if (worth := self._worth.get(text)) is None:
            world = self._world
            varies = " " in text or len(world.words[f"replies {text}"]) > 1
            worth = (
                1.0
                if world.replies[f"acts {text}"]
                else tuning.VARYING_COMMAND
                if varies
                else tuning.CONSTANT_COMMAND
            )
            worth = self._worth[text] = worth * self._is_meant(text) * self._bot.taste(text)
        return worth

    def choose(self) -> Proposal:
        bot, here, world = self._bot, self._bot.here, self._world
        if self._probes:
            return Proposal(Text(self._probes.pop()), "checks which words mattered", "", FAMILY)
        for verb in (*world.vocabulary["stated"], *world.vocabulary["suggested"][:_MOST_SUGGESTIONS]):
            if not world.habits[f"tried shape {verb} "] and bot.taste(verb) > tuning.SAFE_TASTE:
                world.habits.add(f"tried shape {verb} ")
                return Proposal(Text(verb), "tries a command that the game named", verb, FAMILY)
        known = [text for text in self.known if self._value(text)]
        curiosity = (
            tuning.CURIOSITY_WHEN_THOROUGH if bot.swarm.thorough else tuning.CURIOSITY
        ) + tuning.EARLY_CURIOSITY.at(world.habits["composed"])
        if not known or bot.chance.random() < curiosity:
            world.habits.add("composed")
            drawn = (self._compose() for _ in range(_DRAWS))
            text = min(drawn, key=lambda each: world.tries[f"{here.place} {each}"])
            return self._proposal(text, "tries the game's own words")
        if len(known) > _COMPARED:
            known = bot.chance.sample(known, _COMPARED)
        (text,) = bot.chance.choices(known, [self._value(text) * bot.appeal(text) for text in known])
        return self._proposal(text, "gives a command that the game knows")

    def _proposal(self, text: str, reason: str) -> Proposal:
        typed = re.sub("#", lambda _: str(amount(self._bot)), text)
        return Proposal(Text(typed), reason, text, FAMILY)

    def _word(self) -> str:
        chance, vocabulary = self._bot.chance, self._world.vocabulary
        listed = vocabulary["listed"]
        pool = chance.choice((vocabulary["arguments"], listed, listed, self._recent, vocabulary["words"]))
        return chance.choice(pool or self._recent or vocabulary["words"] or ["all"])

    def _compose(self) -> str:
        bot, chance, world = self._bot, self._bot.chance, self._world
        with_slots = (verb for verb in world.vocabulary["stated"] if world.replies[f"shape {verb}"])
        verbs = [*world.vocabulary["understood"][:60], *with_slots]
        verbs = [
            verb for verb in verbs if not (bot.here.room and (is_direction(verb) or verb in WITHOUT_OBJECT))
        ]
        if not verbs or chance.random() < tuning.LONE_WORD_CHANCE:
            word = chance.choice(self._recent) if self._recent and chance.random() < 0.5 else self._word()
            return word if bot.taste(word) > tuning.SAFE_TASTE else "help"
        forms: dict[tuple[str, str], float] = {}
        for verb in chance.choices(verbs, k=6):
            stated = world.replies[f"shape {verb}"]
            for shape, prior in tuning.SHAPES.items():
                # A verb that acts by itself, or whose arguments are stated, seldom takes others.
                doubt = (tuning.OTHER_SHAPE if stated else 1) * (
                    tuning.OTHER_SHAPE if world.replies[f"acts {verb}"] else 1
                )
                hope = tuning.STATED_SHAPE if shape == stated else prior * doubt
                promise = bot.success(f"shape {verb} {shape}", hope=1) ** tuning.RECORD_OF_A_SHAPE
                forms[verb, shape] = hope * promise * bot.taste(verb) ** tuning.CAUTION
        ((verb, shape),) = chance.choices(list(forms), list(forms.values()))
        return " ".join([verb, *(self._word() if slot == "w" else "#" for slot in shape)])
