"""Deeds: the commands that have been seen to change a parser game's world, and which of them this episode has done."""

import re
from collections.abc import Generator, Iterator

from playtroupe.model.actions import Text
from playtroupe.search import tuning
from playtroupe.search.player import Proposal
from playtroupe.search.state.bot import BotState
from playtroupe.search.state.situation import ASKING_FOR_THE_SCORE
from playtroupe.search.tactics.parser import verbs
from playtroupe.search.tactics.parser.notes import NO_ROOM

CARRIED = "carried"
"""In place of a room, for what is done to a thing in hand."""
LIGHTING = ("light", "turn on")
WEAPONS = ("sword", "axe", "dagger", "spear", "club", "pistol", "gun", "knife")
NOT_HERE = re.compile(r"\b(?:see (?:any|no)|no such|(?:not|isn't) here|is no)\b", re.IGNORECASE)
_ASKS_FOR_THE_SCORE = 5
_SETBACK = "has died or lost points"
_TOO_MUCH = re.compile(
    r"too (?:heavy|many|much)|any(?:thing)? more|drop something|(?:hands|arms) are full", re.I
)


class Deeds:
    def __init__(self, bot: BotState) -> None:
        self._bot, self._world = bot, bot.world

    def of(self, where: str) -> list[str]:
        return self._world.words[f"deeds {where}"]

    def done_in(self, room: str) -> int:
        """Those that may have changed the room in other ways than by emptying it."""
        here = (deed.partition(" ")[2] for deed in self._bot.here.deeds if deed.startswith(room))
        return sum(verbs.split_command(text)[0] not in verbs.TAKING for text in here)

    @property
    def round(self) -> int:
        """A command may have met bad luck, so when nothing is found for long, all is tried again."""
        return self._world.habits["survey rounds"]

    def count_outing(self) -> None:
        habits = self._world.habits
        if (
            habits.add(f"outings with {len(self._world.vocabulary['deeds and rooms'])} {self.round}")
            == tuning.OUTINGS_A_ROUND
        ):
            habits.add("survey rounds")

    def add(self, where: str, text: str, reply: str) -> None:
        self._world.vocabulary.add("deeds and rooms", f"{where} {text}")
        self._world.words.add(f"deeds {where}", text)
        self._world.words.add(f"done {where} {text}", reply)

    def follow(self) -> None:
        """A deed is done when it gets the reply that it got when it worked."""
        here, words = self._bot.here, self._world.words
        if here.scored < 0 or any(line.ending == "death" for line in here.fresh):
            here.successes.add(_SETBACK)
        if not (here.room_before and here.fresh):
            return
        text, (verb, nouns) = here.typed, verbs.split_command(here.typed)
        if verb == "drop" and nouns and text not in self.of(here.room):
            here.deeds = {deed for deed in here.deeds if not deed.endswith(f" {nouns[0]}")}
            here.successes.add(f"dropped {nouns[0]}")
        for where in (here.room_before, CARRIED):
            if here.fresh[0].template in words[f"done {where} {text}"]:
                here.deeds.add(f"{where} {text}")

    @property
    def taken(self) -> list[str]:
        commands = (verbs.split_command(deed.partition(" ")[2]) for deed in sorted(self._bot.here.deeds))
        return [nouns[0] for verb, nouns in commands if verb in verbs.TAKING and nouns]

    def is_taken(self, noun: str) -> bool:
        """A game may list a thing by another name than the one that it was taken by."""
        return any(noun == each or noun in self._world.words[f"listed as {each}"] for each in self.taken)

    @property
    def has_ended(self) -> bool:
        here = self._bot.here
        return not here.room or _SETBACK in here.successes

    @property
    def load_is_full(self) -> bool:
        fresh = self._bot.here.fresh
        return bool(fresh and _TOO_MUCH.search(" ".join(line.text for line in fresh[:2])))

    def make_room(self, things: int = 1) -> Iterator[Proposal]:
        """Lights and weapons are kept."""
        lit = [text.rpartition(" ")[2] for text in self.of(CARRIED) if text.startswith(LIGHTING)]
        names = self._world.words
        spare = [
            noun for noun in self.taken if {noun, *names[f"listed as {noun}"]}.isdisjoint((*lit, *WEAPONS))
        ]
        for noun in self._bot.chance.sample(spare, min(things, len(spare))):
            yield from self.say(f"drop {noun}", "makes room in its load")

    def say(self, text: str, reason: str) -> Iterator[Proposal]:
        """An offer of a hint, or to quit, is turned down."""
        here, (verb, nouns) = self._bot.here, verbs.split_command(text)
        if verb == "put" and nouns[-1] in self._world.words[f"boxes {here.room}"]:
            yield Proposal(Text(f"open {nouns[-1]}"), reason)
        yield Proposal(Text(text), reason)
        if here.view.asks_yes_or_no and not self.has_ended:
            reply = here.fresh[:-1]
            yield Proposal(Text("no"), "plays on")
            here.fresh = reply

    def fight(self, text: str) -> Generator[Proposal, None, str]:
        """Strikes again for as long as the replies differ. Returns the one that says that no one is left, if any."""
        here, said = self._bot.here, ""
        for _ in range(tuning.BLOWS):
            reply = here.fresh[0].template if here.fresh else said
            if self.has_ended or reply == said or reply.endswith("?"):
                break
            if NOT_HERE.search(said := reply):
                return said
            yield from self.say(text, "keeps up the fight")
        return ""

    def note_way(self, left: str, text: str) -> None:
        if not self.has_ended:
            self._world.words.add(f"ways {left}", text)
            self._world.replies.put(f"way {left} {text}", self._bot.here.room)

    def make_sure_of_the_room(self, left: str) -> Iterator[Proposal]:
        """What seemed to be a new room may be a refusal, or a short name for one that is known."""
        here, replies = self._bot.here, self._world.replies
        if not self.has_ended and not replies[f"really {(seemed := here.room)}"]:
            yield from self.say("look", "checks the room")
            self._world.vocabulary.add("deeds and rooms", here.room)
            replies.put(f"really {seemed}", NO_ROOM if here.room == left != seemed else here.room)

    def ask_for_the_score(self, after: str = "") -> Iterator[Proposal]:
        """Asking may take a turn, so it stops after whatever has never paid."""
        here, habits = self._bot.here, self._world.habits
        if (
            after
            and not habits[f"paid {after}"]
            and habits.add(f"asked after {after}") >= _ASKS_FOR_THE_SCORE
        ):
            return
        before = here.score
        shown = here.score and not habits["tells the score"]
        if not shown and (
            habits["tells the score"] or habits.add("asked for the score") < _ASKS_FOR_THE_SCORE
        ):
            yield from self.say(ASKING_FOR_THE_SCORE, "asks for the score")
            habits.add("tells the score", here.score is not None)
            habits.add(f"paid {after}", bool(before and here.score and here.score.value != before.value))
