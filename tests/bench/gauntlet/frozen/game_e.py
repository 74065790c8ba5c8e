"""A parser adventure with no planted bugs, for measuring how far a bot gets."""

import sys
import textwrap

ROOMS = {
    "Courtyard": (
        "Weeds split the flagstones of a ruined abbey. The chapel door is north.",
        {"north": "Chapel", "east": "Garden", "west": "Gatehouse"},
    ),
    "Gatehouse": ("The porter's stool still stands by the wall.", {"east": "Courtyard"}),
    "Garden": ("Herbs run wild between the paths.", {"west": "Courtyard", "east": "Bakehouse"}),
    "Bakehouse": ("Old flour lies in drifts.", {"west": "Garden"}),
    "Chapel": (
        "Steps sink under the altar. A library door is east, a tower door west.",
        {"south": "Courtyard", "down": "Crypt", "east": "Library", "west": "Tower"},
    ),
    "Crypt": ("Abbots sleep in rows along the walls.", {"up": "Chapel", "north": "Ossuary"}),
    "Ossuary": ("Bones are stacked to the roof.", {"south": "Crypt"}),
    "Library": ("Damp has eaten most of the books.", {"west": "Chapel"}),
    "Tower": ("A ladder rises through the dust.", {"east": "Chapel", "up": "Belfry"}),
    "Belfry": ("The whole fogbound valley lies below.", {"down": "Tower"}),
}
DARK = {"Crypt", "Ossuary"}
DIRECTIONS = ("north", "south", "east", "west", "up", "down")
# Each thing has a starting place and a description.
THINGS = {
    "notice": ("Courtyard", "It reads: 'Ring the abbey bell, and the fog will lift.'"),
    "cupboard": ("Gatehouse", "A narrow cupboard."),
    "lantern": ("cupboard", "A horn lantern. A tinderbox would light it."),
    "oven": ("Bakehouse", "A brick oven with an iron hatch."),
    "tinderbox": ("oven", "It is still dry."),
    "urn": ("Garden", "A stone urn with a lid."),
    "iron key": ("urn", "Its label says 'chapel'."),
    "coffin": ("Ossuary", "The lid is loose."),
    "brass key": ("coffin", "Its label says 'library'."),
    "casket": ("Crypt", "A small casket with a silver lock."),
    "clapper": ("casket", "The tongue of a great bell."),
    "desk": ("Library", "A desk with a hinged top."),
    "silver key": ("desk", "A tiny key, too small for a door."),
    "copper key": ("casket", "Its label says 'tower'."),
    "bell": ("Belfry", "A great bronze bell. It needs a clapper in it to ring."),
}
CONTAINERS = {"cupboard", "oven", "urn", "coffin", "casket", "desk", "bell"}
LOCKS = {"Chapel": "iron key", "Library": "brass key", "Tower": "copper key", "casket": "silver key"}
ALIASES = {word[0]: word for word in (*DIRECTIONS, "look", "inventory", "quit")}
ALIASES |= {"x": "examine", "read": "examine", "get": "take", "insert": "put"}
HELP = (
    "Move with north, south, east, west, up and down. Also try: look, inventory, examine X, take X, "
    "drop X, open X, unlock X with Y, light X with Y, put X in Y, ring X, quit."
)


def listing(things):
    return ", ".join(f"{'an' if thing[0] in 'aeiou' else 'a'} {thing}" for thing in things) or "nothing"


class Game:
    def __init__(self):
        self.room = "Courtyard"
        self.places = {thing: place for thing, (place, _) in THINGS.items()}
        self.locks = dict(LOCKS)
        self.opened = {"bell"}
        self.lit = False
        self.over = False

    def inside(self, place):
        return [thing for thing in THINGS if self.places[thing] == place]

    def present(self, thing):
        place = self.places[thing]
        return place in (self.room, "hands") or (place in self.opened and self.present(place))

    def in_darkness(self):
        return self.room in DARK and not (self.lit and self.present("lantern"))

    def named(self, words):
        if not words:
            return []
        reachable = self.inside("hands") if self.in_darkness() else filter(self.present, THINGS)
        return [thing for thing in reachable if set(words) <= set(thing.split())]

    def look(self):
        if self.in_darkness():
            return "It is pitch dark. Without a light you can only go back up."
        text, exits = ROOMS[self.room]
        things = self.inside(self.room)
        lines = [f"== {self.room} ==", text]
        if things:
            lines.append(f"You notice {listing(things)}.")
        lines += [self.contents(thing) for thing in things if thing in self.opened]
        return "\n".join([*lines, f"Ways out: {', '.join(exits)}."])

    def contents(self, container):
        return f"In the {container} you see {listing(self.inside(container))}."

    def go(self, direction):
        target = ROOMS[self.room][1].get(direction)
        if target is None:
            return "There is no way through there."
        if target in self.locks:
            return f"The {target.lower()} door is locked."
        if self.in_darkness() and target in DARK:
            return "You dare not go deeper in the dark."
        self.room = target
        return self.look()

    def unlock(self, words, key):
        doors = [room for room in ROOMS[self.room][1].values() if words and room in self.locks]
        fitting = [door for door in doors if set(words) <= {door.lower(), "door"}]
        fitting += [thing for thing in self.named(words) if thing in self.locks]
        if not fitting:
            return "You see nothing like that to unlock."
        if not key:
            return "Say which key: unlock X with Y."
        for lock in fitting:
            if self.locks[lock] == key:
                del self.locks[lock]
                return "The lock turns with a click."
        return f"The {key} does not fit."

    def use(self, verb, thing, other):
        if verb == "examine":
            return THINGS[thing][1]
        if verb == "take":
            if thing in CONTAINERS or thing == "notice":
                return "It will not move."
            self.places[thing] = "hands"
            return f"You now have the {thing}."
        if verb == "open":
            if thing not in CONTAINERS:
                return "That does not open."
            if thing in self.locks:
                return f"The {thing} is locked."
            self.opened.add(thing)
            return self.contents(thing)
        if verb == "light":
            if (thing, other) != ("lantern", "tinderbox"):
                return "You need to light a lantern with a tinderbox."
            self.lit = True
            return "The lantern glows."
        if verb == "ring":
            if thing != "bell" or self.places["clapper"] != "bell":
                return "It has no clapper, and makes no sound."
            self.over = True
            return "The bell booms, and the fog rolls out of the valley.\n*** You have won ***"
        return self.set_down(thing, self.room if verb == "drop" else other)

    def set_down(self, thing, place):
        if self.places[thing] != "hands":
            return "You are not carrying that."
        if place != self.room and place not in self.opened:
            return "Name an open container: put X in Y."
        if self.in_darkness() or (thing == "lantern" and self.room in DARK):
            return "You would rather keep hold of that down here."
        self.places[thing] = place
        return "Done."

    def respond(self, line):
        words = [ALIASES.get(word, word) for word in line.lower().split() if word not in ("the", "go")]
        verb, *rest = words or [""]
        if verb in DIRECTIONS:
            return self.go(verb)
        if verb == "look":
            return self.look()
        if verb == "inventory":
            return f"You are carrying {listing(self.inside('hands'))}."
        if verb == "help":
            return HELP
        if verb == "quit":
            self.over = True
            return "The fog closes behind you."
        if verb not in ("examine", "take", "drop", "open", "unlock", "light", "put", "ring"):
            return "I beg your pardon? (Type help for the verbs I know.)"
        split = next((n for n, word in enumerate(rest) if word in ("with", "in", "into")), len(rest))
        things, others = self.named(rest[:split]), self.named(rest[split + 1 :])
        if len(things) > 1 or len(others) > 1:
            return f"Be more exact: {' or '.join(max(things, others, key=len))}?"
        other = others[0] if others else None
        if verb == "unlock" or (verb == "open" and "door" in rest):
            return self.unlock(rest[:split], other)
        return self.use(verb, things[0], other) if things else "You see nothing like that here."


def tell(text):
    for line in text.splitlines():
        print(textwrap.fill(line, 76))


def main():
    sys.stdin.reconfigure(errors="replace")
    game = Game()
    tell(f"THE SILENT ABBEY\nType help if you are lost.\n\n{game.look()}")
    while not game.over:
        tell(game.respond(input("\n> ")))


if __name__ == "__main__":
    try:
        main()
    except (EOFError, KeyboardInterrupt):
        print()
