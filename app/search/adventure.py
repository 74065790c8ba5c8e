"""Composing commands for a parser game."""

import re
from collections.abc import Iterator, Sequence

from playtroupe.model.actions import Text
from playtroupe.perception.language import DIRECTIONS, NEEDS_SOMETHING, QUITTING, SHORT_DIRECTIONS
from playtroupe.search import verbs
from playtroupe.search.adventure_notes import CODE, SECRET, is_direction, is_stock
from playtroupe.search.choosing import Mind, Urn
from playtroupe.search.outcomes import DIED, ENDED, FAILED
from playtroupe.search.player import Proposal
from playtroupe.search.situation import NONSENSE

FAMILY = "command"
_SPELLINGS = {
    direction: (direction, f"go {direction}", short) for short, direction in SHORT_DIRECTIONS.items()
}
_TRIES_TO_KNOW_A_VERB = 12
_PAIRING_VERBS = ("unlock", "light", "use", "give", "put")
_LEAST_SUCCESS_OF_PAIRS = 0.04
_VISITS_BEFORE_PROBING = 8
_DRAWS_FOR_AN_UNTRIED_COMMAND = 6


def _command(text: str, reason: str) -> Proposal:
    return Proposal(Text(text), reason, text, FAMILY)


class Adventurer:
    def __init__(self, mind: Mind) -> None:
        self._mind = mind
        self._verbs = Urn(self._verb_weights)
        self.begin()

    def begin(self) -> None:
        self._tried_at: dict[str, int] = {}
        self._looked_over: set[tuple[object, ...]] = set()
        self._parted_with: list[str] = []
        self._in_sight: list[str] = []
        self._stay = 0
        self._room: str | None = None
        self._lingering = self._mind.chance.choice((0.3, 1, 1, 3))

    def _verb_weights(self) -> dict[str, float]:
        mind, vocabulary = self._mind, self._mind.world.vocabulary
        priors = dict.fromkeys(vocabulary["likely verbs"], 0.6) | verbs.PRIORS
        priors |= {
            verb: 1.5 if verb in verbs.UNDOING else 5.0
            for verb in vocabulary["verbs"]
            if not is_direction(verb)
        }
        return {
            verb: prior * self._promise(verb) * mind.survival(verb)
            for verb, prior in priors.items()
            if not QUITTING.search(verb) and verb not in verbs.WITHOUT_OBJECT
        }

    def _promise(self, verb: str) -> float:
        """A verb that the game has never understood soon drops out."""
        habits = self._mind.world.habits
        if habits[f"worked verb {verb}"]:
            return self._mind.success(f"verb {verb}")
        return 1 / (1 + habits[f"tried verb {verb}"]) ** 3

    def learn(self) -> None:
        here = self._mind.here
        command = here.typed.lower()
        verb, nouns = verbs.split_command(command)
        if here.room != here.room_before:
            self._parted_with.clear()
        elif (
            verb in verbs.PARTING
            and nouns
            and not here.dull
            and nouns[0] not in here.held
            and f"placed {nouns[0]}" not in here.facts
            and self._mind.chance.random() < 0.8
        ):
            self._parted_with.append(nouns[0])
        if is_direction(command):
            style = "go" if command.startswith("go ") else "long" if command in DIRECTIONS else "short"
            self._mind.record(f"direction {style}", not here.dull)
        elif not here.dull or all(self._mind.world.replies[f"noun {noun}"] for noun in nouns):
            # Describing the room again is how some games pass over what they do not understand.
            passed_over = (
                here.fresh
                and here.room == here.room_before
                and self._mind.world.replies[f"room {here.fresh[0].template}"]
            )
            self._mind.record(f"verb {verb}" if nouns else f"word {verb}", not here.dull and not passed_over)
            if len(nouns) == 2:
                self._mind.record(f"pair {verb}", not here.dull)
                self._mind.record("pair", not here.dull)

    def _knows(self, verb: str) -> bool:
        habits = self._mind.world.habits
        return bool(habits[f"worked verb {verb}"]) or habits[f"tried verb {verb}"] < _TRIES_TO_KNOW_A_VERB

    def _tries(self, command: str) -> int:
        return self._mind.world.tries[f"{self._mind.here.place} {command}"]

    def _is_fatal(self, command: str) -> bool:
        return self._mind.world.outcomes[f"{self._mind.here.place} {command}"] in (ENDED, FAILED, DIED)

    def _again(self, command: str, where: str) -> Iterator[str]:
        """The command, unless it has been tried here since the last success. A code is filled in from this episode."""
        here = self._mind.here
        codes = [secret for secret in here.secrets if secret[0].isdigit()] if SECRET in command else [""]
        for text in (command.replace(SECRET, code) for code in codes):
            if self._tried_at.get(f"{where} {text}") != len(here.successes):
                yield text

    def _unfinished(self) -> Proposal | None:
        """What is known to work and has not been done, then what was blocked and may no longer be."""
        mind, here, world = self._mind, self._mind.here, self._mind.world
        pending = []
        for where in (here.room, *here.held):
            for command in world.words[f"works {where}"]:
                fact = world.replies[f"does {where} {command}"]
                if (
                    fact
                    and fact not in here.facts
                    and fact.removeprefix("has ") not in here.held
                    and fact.replace("has ", "placed ") not in here.facts
                    and self._worth_redoing(where, command)
                ):
                    pending += [
                        (text, where, "does what worked before") for text in self._again(command, where)
                    ]
        if not pending and (blocked := world.words[f"blocked {here.room}"]):
            sample = mind.chance.sample(blocked, min(len(blocked), 10))
            sample = [c for c in sample if mind.chance.random() < self._hope(c)]
            pending += [
                (text, here.room, "tries again what was blocked")
                for c in sample
                for text in self._again(c, here.room)
            ]
        if not pending and self._parted_with:
            return _command(f"take {self._parted_with.pop()}", "takes it back")
        if not pending:
            return None
        text, where, reason = mind.chance.choice(pending)
        world.habits.add(f"redid {where} {re.sub(CODE, SECRET, text)}")
        self._tried_at[f"{where} {text}"] = len(here.successes)
        return _command(text, reason)

    def _worth_redoing(self, where: str, command: str) -> bool:
        """What seemed to work once and has failed ever since was a fluke, or a thing that had been dropped here."""
        habits = self._mind.world.habits
        failures = habits[f"redid {where} {command}"] - 8 * habits[f"worked redo {where} {command}"]
        return failures <= 0 or self._mind.chance.random() < 0.3 / failures

    def _hope(self, blocked: str) -> float:
        """High where the game said that something was missing, and fading for any other refusal."""
        world = self._mind.world
        here = self._mind.here
        if world.replies[f"does {here.room} {blocked}"] in here.facts:
            return 0
        if self._is_fatal(blocked):
            return 0.02
        reply = world.replies[f"blocks {self._mind.here.room} {blocked}"]
        if NEEDS_SOMETHING.search(reply):
            return (0.15 + 20 / (20 + self._tries(blocked))) * (
                0.1 if is_stock(world, reply) and " " in blocked else 1
            )
        return 0 if is_stock(world, reply) else 1 / (1 + self._tries(blocked)) ** 2

    def _lying_about(self) -> Proposal | None:
        """A thing that has been carried before, here or anywhere, and is named in the room."""
        here, portable = self._mind.here, self._mind.world.vocabulary["portable"]
        if not here.dull and verbs.split_command(here.typed)[0] not in verbs.PARTING:
            self._in_sight += [
                word
                for line in here.fresh[:12]
                for word in line.words
                if word in portable and word not in self._in_sight
            ]
        for noun in self._in_sight:
            wanted = (
                noun not in here.held
                and f"placed {noun}" not in here.facts
                and self._worth_redoing(here.room, f"take {noun}")
            )
            if wanted and self._tried_at.get(f"{here.room} take {noun}") != len(here.successes):
                self._tried_at[f"{here.room} take {noun}"] = len(here.successes)
                self._mind.world.habits.add(f"redid {here.room} take {noun}")
                return _command(
                    f"{'take' if self._knows('take') else 'get'} {noun}", "takes what is lying about"
                )
        return None

    def _first_look(self) -> Proposal | None:
        """Each noun gets taken and examined; one that the game knows also gets opened."""
        here, world = self._mind.here, self._mind.world
        if self._mind.tainted:
            return None
        nouns = world.words[f"nouns {here.room}"]
        mentioned = (
            [word for line in here.fresh for word in line.words if word in nouns]
            if not here.dull and len(here.fresh) < 14
            else []
        )
        plain = [verb for verb in ("take", "examine") if self._knows(verb)] or ["get", "look at"]
        for noun in mentioned:
            # Once named anew, a thing that was not there may be.
            news = world.seen[here.fresh[0].template] <= 2 and self._tries(f"{plain[0]} {noun}") < 3
            if (
                news
                and noun not in here.held
                and f"named {noun}" not in self._tried_at
                and noun not in here.typed
            ):
                self._tried_at[f"named {noun}"] = 0
                return _command(f"{plain[0]} {noun}", "takes what was just named")
        things = world.words[f"things {here.room}"]
        stock = (here.room, len(things), len(nouns), *here.held)
        if stock in self._looked_over:
            return None
        for noun in (*things, *here.held):
            for verb in ("examine", "open", "read", "light", "search", "use"):
                if (
                    not self._tries(f"{verb} {noun}")
                    and self._knows(verb)
                    and (noun not in here.held or not world.habits.add(f"held {verb} {noun}"))
                ):
                    return _command(f"{verb} {noun}", "looks into a thing")
        for noun in reversed(world.words[f"nouns {here.room}"]):
            for verb in plain:
                if not self._tries(f"{verb} {noun}"):
                    return _command(f"{verb} {noun}", "tries a word from the description")
        if command := next((pair for pair in self._pairs(things, nouns) if not self._tries(pair)), None):
            return _command(command, "tries what it carries on what is here")
        self._looked_over.add(stock)
        return None

    def _pairs(self, things: list[str], named_here: list[str]) -> Iterator[str]:
        """Each thing in hand on each thing here, first those that this room has mentioned."""
        mind, held = self._mind, self._mind.here.held
        if mind.success("pair") < _LEAST_SUCCESS_OF_PAIRS:
            return
        usual = [
            verb
            for verb in _PAIRING_VERBS
            if self._knows(verb) and mind.success(f"pair {verb}") > _LEAST_SUCCESS_OF_PAIRS
        ]
        for tool in sorted(held, key=lambda noun: noun not in named_here):
            for target in (
                *(thing for thing in things if thing not in held),
                *(noun for noun in held if noun != tool),
            ):
                for verb in usual:
                    command = self._pair(verb, tool, target, self._joinings(verb)[0])
                    # Two things in hand go together in any room, or in none.
                    if target not in held or not mind.world.habits.add(f"held {command}"):
                        yield command

    def _joinings(self, verb: str) -> Sequence[str]:
        return self._mind.world.vocabulary[f"after {verb}"] or verbs.PREPOSITIONS.get(verb, ())

    @staticmethod
    def _pair(verb: str, tool: str, target: str, joining: str) -> str:
        return (
            f"{verb} {target} with {tool}"
            if joining == "with" and verb != "use"
            else f"{verb} {tool} {joining} {target}"
        )

    def _noun(self, in_hand: float = 0.45) -> str:
        mind, here, words = self._mind, self._mind.here, self._mind.world.words
        draw = mind.chance.random()
        if here.held and draw < in_hand:
            return mind.chance.choice(here.held)
        things = [thing for thing in words[f"things {here.room}"] if thing not in here.held]
        pool = (things if draw < 0.93 else None) or words[f"nouns {here.room}"] or here.held
        return mind.chance.choice(pool or ["all"])

    def _compose(self) -> str:
        mind, here = self._mind, self._mind.here
        chance, vocabulary = mind.chance, mind.world.vocabulary
        draw = chance.random()
        secrets = [
            secret
            for secret in here.secrets
            if secret not in verbs.WITHOUT_OBJECT and not is_direction(secret)
        ]
        if secrets and draw < 0.12:
            secret = chance.choice(secrets)
            verb = chance.choice(verbs.SPEAKING) if chance.random() < 0.6 else self._verbs.draw(chance)
            return chance.choice(
                (
                    secret,
                    f"{verb} {secret}",
                    f"{verb} {secret}",
                    f"{verb} {self._noun(0)} with {secret}",
                    f"{verb} {secret} on {self._noun(0)}",
                )
            )
        if draw < 0.12 + 0.3 * mind.role.unlisted:
            going_back = verbs.GOING_BACK * int(mind.role.going_back)
            pool = chance.choice(
                (verbs.ALONE + going_back, vocabulary["verbs"], mind.world.words[f"nouns {here.room}"])
            )
            word = chance.choice(pool or verbs.ALONE)
            if not QUITTING.search(word) and chance.random() < 0.05 + mind.success(f"word {word}", hope=1):
                return word
        verb = self._verbs.draw(chance)
        joinings = self._joinings(verb)
        if here.held and chance.random() < (0.65 if joinings else 0.05) * min(
            1, 0.1 + 3 * mind.success(f"pair {verb}"), 20 * mind.success("pair")
        ):
            return self._pair(
                verb, chance.choice(here.held), self._noun(0.25), chance.choice(joinings or ("with", "on"))
            )
        return f"{verb} {self._noun()}"

    def _experiment(self) -> Proposal:
        here, drawn = self._mind.here, []
        self._mind.world.habits.add(f"experiments {here.room} {len(here.held)}")
        for _ in range(_DRAWS_FOR_AN_UNTRIED_COMMAND):
            drawn.append(self._compose())
            if not self._tries(drawn[-1]) or self._mind.chance.random() < 0.3:
                break
        return _command(
            min(drawn, key=lambda text: self._tries(text) + 100 * self._is_fatal(text)), "tries something new"
        )

    def _leave(self) -> Proposal:
        mind, here, world = self._mind, self._mind.here, self._mind.world
        style = max(("long", "go", "short"), key=lambda name: mind.success(f"direction {name}", hope=1))
        named = " ".join(line.prose.lower() for line in here.fresh)
        weights: dict[str, float] = {}
        for index, direction in enumerate(DIRECTIONS):
            text = _SPELLINGS[direction][("long", "go", "short").index(style)]
            tries = self._tries(text)
            weights[text] = (
                (3 if index < 6 else 1)
                * (4 if direction in named else 1)
                * (0.01 / tries**0.3 if tries else 1)
            )
        ways: dict[str, list[str]] = {}
        for text in world.words[f"exits {here.room}"]:
            ways.setdefault(world.outcomes[f"{here.place} {text}"], []).append(text)
        for outcome, texts in ways.items():
            there = world.replies[f"room of {outcome}"]
            pull = (
                0.05
                if there in ("", here.room)
                else 2 / (1 + here.room_visits[there]) ** 2 * (0.3 + 30 / (10 + world.seen[outcome]) ** 0.5)
            )
            for text in texts:
                weights[text] = max(
                    weights.get(text, 0), (0.01 if self._is_fatal(text) else pull) / len(texts)
                )
        return _command(
            mind.chance.choices(list(weights), list(weights.values()))[0], "looks for another room"
        )

    def choose(self) -> Proposal:
        mind, here, world = self._mind, self._mind.here, self._mind.world
        chance = mind.chance
        if here.room != self._room:
            self._room, self._in_sight = here.room, []
            # It stays longest where it has tried least with this much in hand.
            experiments = world.habits[f"experiments {here.room} {len(here.held)}"]
            self._stay = int(
                self._lingering
                * chance.expovariate(1)
                * (1 + 2000 / (100 + experiments + world.seen[here.place] / 20))
            )
            if here.room:
                world.replies.put(f"room of {here.place}", here.room)
        if not world.habits["asked for help"] and world.seen[here.place] > 3:
            world.habits.add("asked for help")
            return _command("help", "asks what the game understands")
        if not here.room and chance.random() < 0.5:
            return self._leave()
        had_an_effect = 0 < len(here.typed) < 40 and not here.dull and here.room == here.room_before
        if had_an_effect and chance.random() < 0.03 + mind.role.edges and not self._is_fatal(here.typed):
            return _command(here.typed, "does it twice")
        if probe := self._probe():
            return Proposal(Text(probe), "learns how the game refuses", probe, "nonsense")
        if chance.random() < 0.93 and (
            proposal := self._lying_about() or self._unfinished() or self._first_look()
        ):
            return proposal
        self._stay -= 1
        return self._experiment() if self._stay >= 0 or chance.random() < 0.1 else self._leave()

    def _probe(self) -> str | None:
        """A command that got an answer is tried with made-up nouns, to learn the reply that means nothing."""
        here, habits = self._mind.here, self._mind.world.habits
        verb, nouns = verbs.split_command(here.typed)
        if (
            not nouns
            or here.dull
            or len(nouns) > 2
            or self._mind.world.seen[here.place] < _VISITS_BEFORE_PROBING
        ):
            return None
        if self._mind.tainted or habits.add(f"probed {verb} {len(nouns)}"):
            return None
        return " ".join(NONSENSE if word in nouns else word for word in here.typed.lower().split())
