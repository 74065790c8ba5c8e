"""Composes commands from the words that the game has shown it understands."""

import re
from collections.abc import Iterator, Sequence

from playtroupe.model.actions import Text
from playtroupe.perception.language import DIRECTIONS, QUITTING, SHORT_DIRECTIONS
from playtroupe.search import tuning
from playtroupe.search.memory.outcomes import DIED, ENDED, FAILED
from playtroupe.search.player import Proposal
from playtroupe.search.state.bot import BotState, Urn
from playtroupe.search.tactics.parser import verbs

FAMILY = "command"
_TRIES_TO_KNOW_A_VERB = 12
_MOST_OWN_VERBS = 10
_PAIRING_VERBS = ("unlock", "light", "use", "give", "put")
_LEAST_SUCCESS_OF_PAIRS = 0.04
_DIRECTION_STYLES = {
    "long": DIRECTIONS,
    "go": tuple(f"go {direction}" for direction in DIRECTIONS),
    "short": tuple(SHORT_DIRECTIONS),
}


def command(text: str, reason: str) -> Proposal:
    return Proposal(Text(text), reason, text, FAMILY)


def _pair(verb: str, tool: str, target: str, joining: str) -> str:
    if joining == "with" and verb != "use":
        return f"{verb} {target} with {tool}"
    return f"{verb} {tool} {joining} {target}"


class Grammar:
    def __init__(self, bot: BotState) -> None:
        self._bot, self._world = bot, bot.world
        self._verbs = Urn(self._verb_weights)

    def tries(self, text: str) -> int:
        if self._world.replies[f"unknown {text.rpartition(' ')[2]}"]:
            return _TRIES_TO_KNOW_A_VERB
        return self._world.tries[f"{self._bot.here.place} {text}"]

    def is_fatal(self, text: str) -> bool:
        return self._world.outcomes[f"{self._bot.here.place} {text}"] in (ENDED, FAILED, DIED)

    def knows(self, verb: str) -> bool:
        habits = self._world.habits
        return bool(habits[f"worked verb {verb}"]) or habits[f"tried verb {verb}"] < _TRIES_TO_KNOW_A_VERB

    def own_verbs(self) -> list[str]:
        """Those that its help names, if they are few enough to try on everything."""
        stated = self._world.vocabulary["stated"]
        usual = verbs.UNDOING | verbs.TAKING | verbs.LOOKING | verbs.GOING
        own = [
            v
            for v in stated
            if self._world.habits[f"worked shape {v} "] and not (v in usual or verbs.is_direction(v))
        ]
        return own if len(own) <= _MOST_OWN_VERBS and 3 < len(stated) <= 4 * _MOST_OWN_VERBS else []

    def directions(self) -> tuple[str, ...]:
        """As this game spells them, in the order of DIRECTIONS."""
        return _DIRECTION_STYLES[
            max(_DIRECTION_STYLES, key=lambda s: self._bot.success(f"direction {s}", hope=1))
        ]

    def learn(self) -> None:
        bot, here, replies = self._bot, self._bot.here, self._world.replies
        text = here.typed.lower()
        verb, nouns = verbs.split_command(text)
        # A refusal that quotes one word says that the game does not know it, in any room.
        for noun in nouns if here.no_effect and here.fresh else ():
            if (
                re.search(rf"[\"'“‘]{re.escape(noun)}[.]?[\"'”’]", here.fresh[0].text)
                and not replies[f"noun {noun}"]
            ):
                replies.put(f"unknown {noun}", "yes")
        if style := next((name for name, spellings in _DIRECTION_STYLES.items() if text in spellings), None):
            bot.record(f"direction {style}", not here.no_effect)
        elif not here.no_effect or all(replies[f"noun {noun}"] for noun in nouns):
            # Describing the room again is how some games pass over what they do not understand.
            passed_over = (
                here.fresh and here.room == here.room_before and replies[f"room {here.fresh[0].template}"]
            )
            bot.record(f"verb {verb}" if nouns else f"word {verb}", not here.no_effect and not passed_over)
            for name in (f"pair {verb}", "pair") if len(nouns) == 2 else ():
                bot.record(name, not here.no_effect)

    def _verb_weights(self) -> dict[str, float]:
        bot, vocabulary, habits = self._bot, self._world.vocabulary, self._world.habits
        priors = dict.fromkeys(vocabulary["likely verbs"], tuning.LIKELY_VERB) | verbs.PRIORS
        priors |= {
            verb: tuning.UNDOING_VERB if verb in verbs.UNDOING else tuning.OWN_VERB
            for verb in vocabulary["verbs"]
        }
        weights = {}
        for verb, prior in priors.items():
            if not (
                QUITTING.search(verb) or verb in verbs.WITHOUT_OBJECT or verb in DIRECTIONS or len(verb) == 1
            ):
                # A verb that the game has never understood soon drops out.
                doubt = 1 / (1 + habits[f"tried verb {verb}"]) ** 3
                promise = bot.success(f"verb {verb}") if habits[f"worked verb {verb}"] else doubt
                weights[verb] = prior * promise * bot.survival(verb)
        return weights

    def _joinings(self, verb: str) -> Sequence[str]:
        return self._world.vocabulary[f"after {verb}"] or verbs.PREPOSITIONS.get(verb, ())

    def pairs(self) -> Iterator[str]:
        """Each thing in hand on each thing here, first those that this room has mentioned."""
        bot, here, world = self._bot, self._bot.here, self._world
        if bot.success("pair") < _LEAST_SUCCESS_OF_PAIRS:
            return
        usual = [
            v for v in _PAIRING_VERBS if self.knows(v) and bot.success(f"pair {v}") > _LEAST_SUCCESS_OF_PAIRS
        ]
        things = [thing for thing in world.words[f"things {here.room}"] if thing not in here.held]
        for tool in sorted(here.held, key=lambda noun: noun not in world.words[f"nouns {here.room}"]):
            for target in (*things, *(noun for noun in here.held if noun != tool)):
                for text in (_pair(verb, tool, target, self._joinings(verb)[0]) for verb in usual):
                    # Two things in hand go together in any room, or in none.
                    if target in things or not world.habits.add(f"held {text}"):
                        yield text

    def _noun(self, in_hand: float = tuning.IN_HAND_CHANCE) -> str:
        chance, here, words = self._bot.chance, self._bot.here, self._world.words
        draw = chance.random()
        if here.held and draw < in_hand:
            return chance.choice(here.held)
        things = [
            thing
            for thing in words[f"things {here.room}"]
            if thing not in here.held and draw < tuning.THING_CHANCE
        ]
        return chance.choice(things or words[f"nouns {here.room}"] or here.held or ["all"])

    def _with_secret(self, secret: str) -> str:
        chance = self._bot.chance
        verb = (
            chance.choice(verbs.SPEAKING)
            if chance.random() < tuning.SAY_IT_CHANCE
            else self._verbs.draw(chance)
        )
        forms = (
            "{secret}",
            "{verb} {secret}",
            "{verb} {secret}",
            "{verb} {noun} with {secret}",
            "{verb} {secret} on {noun}",
        )
        return chance.choice(forms).format(verb=verb, secret=secret, noun=self._noun(0))

    def _lone_word(self) -> str | None:
        bot, world = self._bot, self._world
        usual = verbs.ALONE + verbs.GOING_BACK * int(bot.role.going_back)
        pool = bot.chance.choice((usual, world.vocabulary["verbs"], world.words[f"nouns {bot.here.room}"]))
        word = bot.chance.choice(pool or usual)
        promising = bot.chance.random() < 0.05 + bot.success(f"word {word}", hope=1)
        return word if promising and not QUITTING.search(word) else None

    def compose(self) -> str:
        bot, here, chance = self._bot, self._bot.here, self._bot.chance
        draw = chance.random()
        secrets = [
            word for word in here.secrets if word not in verbs.WITHOUT_OBJECT and word not in DIRECTIONS
        ]
        if secrets and draw < tuning.SECRET_CHANCE:
            return self._with_secret(chance.choice(secrets))
        if draw < tuning.SECRET_CHANCE + tuning.LONE_WORD_BY_ROLE * bot.role.unlisted and (
            word := self._lone_word()
        ):
            return word
        verb = self._verbs.draw(chance)
        joinings = self._joinings(verb)
        takes_two = min(1, 0.1 + 3 * bot.success(f"pair {verb}"), 20 * bot.success("pair"))
        if (
            here.held
            and chance.random() < (tuning.PAIR_CHANCE if joinings else tuning.BLIND_PAIR_CHANCE) * takes_two
        ):
            return _pair(
                verb,
                chance.choice(here.held),
                self._noun(tuning.SECOND_IN_HAND_CHANCE),
                chance.choice(joinings or ("with", "on")),
            )
        return f"{verb} {self._noun()}"
