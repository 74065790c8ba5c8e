"""What each verb does."""

import traceback
from random import Random

from .console import EXITS, PRAISE, THINGS, TITLE, say
from .house import DESCRIPTIONS, ECHOES, FIXTURES, Room, build_rooms

MIDNIGHT = 12
MAX_SCORE = 60
NOISES = ["Somewhere a shutter bangs.", "Thunder mutters over the moor.", "A mouse hurries past."]


class Game:
    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.rooms = build_rooms()
        self.place = "porch"
        self.carried: list[str] = []
        self.feats: set[str] = set()
        self.hour = rng.randint(7, 10)
        self.over = False

    @property
    def room(self) -> Room:
        return self.rooms[self.place]

    def within_reach(self, thing: str) -> bool:
        return thing in self.carried or thing in self.room.things

    def look(self) -> None:
        say(self.place.title(), TITLE)
        say(self.room.description)
        if self.room.things:
            say(f"You see: {', '.join(self.room.things)}.", THINGS)
        say(f"Exits: {', '.join(self.room.exits)}.", EXITS)

    def inventory(self) -> None:
        say(f"You carry: {', '.join(self.carried) or 'nothing'}.", THINGS)

    def score(self) -> None:
        say(f"Score: {10 * len(self.feats)} of {MAX_SCORE}.")

    def go(self, direction: str) -> None:
        destination = self.room.exits.get(direction)
        if destination is None:
            say("You can't go that way.")
        elif destination == "study" and "unlocked" not in self.feats:
            say("The study door is locked.")
        elif destination == "cellar" and not ("lit" in self.feats and self.within_reach("candle")):
            say("It is too dark down there. You need a lit candle.")
        elif destination == "porch" and "will" in self.carried:
            self._achieve("escaped", "You step out into the dawn with the will in your hand.")
            say("Thistledown Manor is yours. You have won!", TITLE)
            self.score()
            self.over = True
        else:
            self.place = destination
            self.look()
            if self.rng.random() < 0.15:
                say(self.rng.choice(NOISES))

    def examine(self, thing: str) -> None:
        say(DESCRIPTIONS[thing])
        if thing == "diary":
            self._achieve("read", "Now you know where to start.")

    def take(self, thing: str) -> None:
        if thing in self.carried:
            say("You already have that.")
        elif thing in FIXTURES:
            say(f"The {thing} is far too heavy.")
        else:
            self.room.things.remove(thing)
            self.carried.append(thing)
            say(f"You take the {thing}.")

    def drop(self, thing: str) -> None:
        if thing in FIXTURES:
            say(f"The {thing} stays where it is.")
            return
        self.carried.remove(thing)
        self.room.things.append(thing)
        say(f"You put down the {thing}.")

    def open(self, thing: str) -> None:
        if thing in ("letter", "diary", "will"):
            self.examine(thing)
        elif thing != "teapot":
            say(f"You can't open the {thing}.")
        elif "opened" in self.feats:
            say("Only tea leaves are left.")
        else:
            self.room.things.append("key")
            self._achieve("opened", "You lift the lid, and a key tumbles out.")

    def light(self, thing: str) -> None:
        if thing != "candle":
            say("A candle would make a better light.")
        elif "lit" in self.feats:
            say("The candle is already burning.")
        elif not self.within_reach("matches"):
            say("You have nothing to light it with.")
        else:
            self._achieve("lit", "The candle burns with a steady flame.")

    def unlock(self) -> None:
        if self.place != "landing" or "unlocked" in self.feats:
            say("Nothing here is locked.")
        elif not self.within_reach("key"):
            say("You need a key.")
        else:
            self._achieve("unlocked", "The key turns, and the study door swings open.")

    def ring(self, thing: str) -> None:
        if thing != "bell":
            say(f"The {thing} makes a dull thud.")
            return
        say("Ting!")
        # A fault in mere atmosphere should not cost the player their game.
        try:
            say(ECHOES[self.place])
        except Exception:
            traceback.print_exc()

    def wind(self, thing: str) -> None:
        if thing not in ("clock", "crank") or self.place != "study":
            say("Only a clock needs winding.")
            return
        if not self.within_reach("crank"):
            say("You need a crank that fits the socket.")
            return
        self.hour += 1
        while self.hour != MIDNIGHT:
            self.hour += 1
        say("The hands whirl round, and the clock strikes midnight.")
        if "wound" not in self.feats:
            self.room.things.append("will")
            self._achieve("wound", "A panel springs open, and the will drops at your feet.")

    def _achieve(self, feat: str, text: str) -> None:
        self.feats.add(feat)
        say(f"{text} (+10 points)", PRAISE)
