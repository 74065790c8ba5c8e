"""A two-word adventure in capitals, in the manner of the home computers."""

import sys
from contextlib import suppress

FIXED = "--fixed" in sys.argv
ROOMS = {
    "gate": ("AT THE GATE OF A RUINED ABBEY", {"NORTH": "cloister"}),
    "cloister": ("IN A CLOISTER", {"SOUTH": "gate", "EAST": "kitchen", "WEST": "garden", "NORTH": "nave"}),
    "kitchen": ("IN A SOOTY KITCHEN", {"WEST": "cloister"}),
    "garden": ("IN A GARDEN. THE SOIL LOOKS FRESHLY TURNED", {"EAST": "cloister"}),
    "nave": ("IN THE NAVE", {"SOUTH": "cloister", "UP": "belfry", "DOWN": "crypt"}),
    "belfry": ("IN THE BELFRY", {"DOWN": "nave"}),
    "crypt": ("IN A COLD CRYPT", {"UP": "nave"}),
}
LOOKS = {
    "SPADE": "GOOD FOR DIGGING.",
    "CARROT": "A GOAT WOULD LOVE IT.",
    "GOAT": "IT BLOCKS THE WAY NORTH AND LOOKS HUNGRY.",
    "CLAPPER": "IT FELL OUT OF A BELL.",
    "BELL": "CARVED ON THE RIM: 'FIX ME, RING ME, AND THE CRYPT SHALL OPEN.'",
    "PSALTER": "'BEAR THE CHALICE TO THE GATE.'" if FIXED else b"'BEAR THE CHALICE TO THE GATE.'",
    "CHALICE": "IT GLEAMS LIKE NEW.",
}
HEAVY = {"GOAT", "BELL"}
VERBS = "I KNOW: GO, GET, DROP, EXAMINE, READ, DIG, FEED, FIX, RING, LOOK, INVENTORY, QUIT."
WAYS = {way[0]: way for way in ("NORTH", "SOUTH", "EAST", "WEST", "UP", "DOWN")}


class Abbey:
    def __init__(self):
        self.room = "gate"
        self.where = {"SPADE": "kitchen", "GOAT": "cloister", "BELL": "belfry", "CLAPPER": "nave"}
        self.where |= {"PSALTER": "crypt", "CHALICE": "crypt"}
        self.dug = self.mended = False
        self.seals = ["crypt"]

    def things(self, place):
        return [thing for thing, at in self.where.items() if at == place]

    def look(self):
        text, exits = ROOMS[self.room]
        seen = ". ".join(self.things(self.room)) or "NOTHING SPECIAL"
        return f"I AM {text}.\nVISIBLE ITEMS: {seen}.\nOBVIOUS EXITS: {', '.join(exits)}.\n<{'-' * 38}>"

    def go(self, way):
        target = ROOMS[self.room][1].get(WAYS.get(way, way))
        if not target:
            return "I CAN'T GO THAT WAY."
        if target == "nave" and self.where["GOAT"] == "cloister":
            return "THE HUNGRY GOAT BUTTS ME BACK!"
        if target in self.seals:
            return "A STONE SLAB SEALS THE STAIRS."
        self.room = target
        return self.look()

    def ring(self):
        if not self.mended:
            return "NOT A SOUND. ITS CLAPPER IS MISSING."
        if FIXED and not self.seals:
            return "BONG! THE ROOKS COMPLAIN."
        self.seals.remove("crypt")
        return "BONG! STONE GRINDS SOMEWHERE BELOW."

    def do(self, verb, noun):
        if verb == "GO" or verb in WAYS or verb in WAYS.values():
            return self.go(noun if verb == "GO" else verb)
        if verb in ("LOOK", "L") and not noun:
            return self.look()
        if verb in ("INVENTORY", "INV", "I"):
            return "I AM CARRYING: " + (". ".join(self.things("me")) or "NOT A THING") + "."
        if verb == "DIG":
            if "SPADE" not in self.things("me"):
                return "WITH MY BARE HANDS?"
            if self.room != "garden" or self.dug:
                return "I FIND NOTHING."
            self.dug, self.where["CARROT"] = True, "garden"
            return "I TURN UP A CARROT!"
        if verb not in ("GET", "TAKE", "DROP", "EXAMINE", "LOOK", "READ", "FEED", "FIX", "RING"):
            return VERBS
        if self.where.get(noun) not in ("me", self.room):
            return "I DON'T SEE IT HERE." if noun else f"{verb} WHAT? TWO WORDS, PLEASE."
        if verb in ("GET", "TAKE", "DROP"):
            if noun in HEAVY:
                return "IT'S BEYOND MY POWER."
            self.where[noun] = self.room if verb == "DROP" else "me"
            return "O.K."
        if verb in ("EXAMINE", "LOOK", "READ"):
            return " ".join([f"THE {noun}:", LOOKS[noun]])
        if (verb, noun) == ("FEED", "GOAT"):
            if "CARROT" not in self.things("me"):
                return "I HAVE NOTHING IT WANTS."
            self.where["CARROT"] = self.where["GOAT"] = "gone"
            return "IT TROTS OFF, MUNCHING."
        if (verb, noun) == ("FIX", "BELL") and not self.mended:
            if "CLAPPER" not in self.things("me"):
                return "I NEED ITS CLAPPER."
            self.mended, self.where["CLAPPER"] = True, "gone"
            return "THE CLAPPER HOOKS INTO PLACE."
        return self.ring() if (verb, noun) == ("RING", "BELL") else "NOTHING HAPPENS."


def main():
    abbey = Abbey()
    print(f"*** THE SILENT ABBEY ***\nBRING THE CHALICE BACK TO THE GATE.\n{VERBS}\n\n{abbey.look()}")
    while abbey.room != "gate" or abbey.where["CHALICE"] != "me":
        words = [*input("\nTELL ME WHAT TO DO? ").upper().split(), "", ""]
        if words[0] == "QUIT":
            return
        print(abbey.do(words[0], words[1]))
    print("FANTASTIC! YOU HAVE SOLVED IT ALL.")


if __name__ == "__main__":
    sys.stdin.reconfigure(errors="replace")
    with suppress(EOFError, KeyboardInterrupt):
        main()
