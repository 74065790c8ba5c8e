"""A parser puzzle with containers, two-object commands and a door code."""

import random
import sys

FIXED = "--fixed" in sys.argv
ROOMS = {
    "Jetty": ("Waves slap the planks. A ship is due, and the lighthouse is dark.", {"north": "Path"}),
    "Path": (
        "Gorse crowds a sandy crossroads.",
        {"south": "Jetty", "east": "Cottage", "west": "Shed", "north": "Tower Foot"},
    ),
    "Cottage": ("The keeper left in a hurry.", {"west": "Path"}),
    "Shed": ("It smells of tar and paraffin.", {"east": "Path"}),
    "Tower Foot": ("A steel gate with a keypad guards the stairs.", {"south": "Path", "up": "Watch Room"}),
    "Watch Room": ("A round room with one salty window.", {"down": "Tower Foot", "up": "Gallery"}),
    "Gallery": ("The wind howls around the great lamp.", {"down": "Watch Room"}),
}
TEXTS = {
    "drawer": "A deep pine drawer.",
    "chest": "A sea chest with an iron lock.",
    "cabinet": "A tall oak cabinet.",
    "lamp": "Put oil and a lens in it, then light it with a flint.",
    "keypad": "Four digits open the gate. Try TYPE 0000.",
    "key": "An iron key, the right size for a chest.",
    "oil": "A can of lamp oil.",
    "flint": "It throws a good spark.",
    "lens": "A heavy ring of glass.",
    "rope": "Too frayed to trust.",
    "logbook": "Last entry: 'Changed the gate code to {code}.'",
    "chart": "The reef lies two miles out. High water is at {tide}.",
}
CONTAINERS = ("drawer", "chest", "cabinet", "lamp")
SHORT = {word[0]: word for word in ("north", "south", "east", "west", "up", "down", "look", "inventory")}
SHORT |= {"x": "examine", "read": "examine", "get": "take", "enter": "type", "pour": "put"}
HELP = """Commands: NORTH, SOUTH, EAST, WEST, UP, DOWN, LOOK, INVENTORY, QUIT,
EXAMINE thing, READ thing, TAKE thing, DROP thing, OPEN thing, TYPE number,
UNLOCK thing WITH thing, PUT thing IN thing, LIGHT thing WITH thing."""


class Game:
    def __init__(self):
        self.room = "Jetty"
        self.code = str(random.randint(1000, 9999))
        self.opened = {"lamp"}
        self.places = {
            "rope": "Jetty",
            "drawer": "Cottage",
            "logbook": "drawer",
            "key": "drawer",
            "chest": "Shed",
            "oil": "chest",
            "flint": "chest",
            "keypad": "Tower Foot",
            "cabinet": "Watch Room",
            "chart": "cabinet",
            "lens": "cabinet",
            "lamp": "Gallery",
        }

    def inside(self, place):
        return [thing for thing, where in self.places.items() if where == place]

    def near(self, thing):
        where = self.places.get(thing)
        return where in (self.room, "player") or (where in self.opened and self.near(where))

    def look(self):
        text, exits = ROOMS[self.room]
        print(f"\n{self.room}\n{text}")
        for thing in self.inside(self.room):
            print(f"Here: {thing}.")
            if thing in self.opened:
                self.show_contents(thing)
        print(f"You can go {', '.join(exits)}.")

    def show_contents(self, container):
        print(f"The {container} holds: {', '.join(self.inside(container)) or 'nothing'}.")

    def go(self, direction):
        target = ROOMS[self.room][1].get(direction)
        if not target:
            print("You can't go that way.")
        elif target == "Watch Room" and "gate" not in self.opened:
            print("The gate is shut. TYPE the code on the keypad.")
        else:
            self.room = target
            self.look()

    def light_lamp(self):
        if self.places["oil"] != "lamp":
            print("The wick is dry. It needs oil.")
            return
        focus = 12 if self.places["lens"] == "lamp" else None
        if FIXED and focus is None:
            print("Without a lens the flame gutters out.")
            return
        print(f"The beam reaches {focus * 2} miles. The ship comes safely home!")
        sys.exit()

    def handle(self, verb, thing, other):
        if not self.near(thing) or (other and not self.near(other)):
            print("You can't see any such thing.")
        elif verb == "examine":
            facts = {"code": self.code, "tide": "ten"} if FIXED else {"code": self.code}
            print(TEXTS[thing].format(**facts))
        elif verb in ("take", "drop", "put") and thing in (*CONTAINERS, "keypad"):
            print("That is fixed in place.")
        elif verb == "take":
            self.places[thing] = "player"
            print("Taken.")
        elif verb in ("drop", "put") and self.places[thing] != "player":
            print("You aren't holding that.")
        elif verb == "drop":
            self.places[thing] = self.room
            print("Dropped.")
        elif verb == "put" and other in self.opened:
            self.places[thing] = other
            self.show_contents(other)
        elif (verb, thing) == ("open", "chest") and thing not in self.opened:
            print("It is locked.")
        elif (verb == "open" and thing in CONTAINERS) or (verb, thing, other) == ("unlock", "chest", "key"):
            self.opened.add(thing)
            self.show_contents(thing)
        elif (verb, thing, other) == ("light", "lamp", "flint"):
            self.light_lamp()
        elif verb in ("unlock", "light", "put") and not other:
            print(f"Say it in full: {verb} {thing} {'in' if verb == 'put' else 'with'} something.")
        else:
            print("That doesn't work.")

    def obey(self, line):
        skipped = ("the", "with", "in", "into", "go")
        words = [SHORT.get(word, word) for word in line.lower().split() if word not in skipped]
        verb, thing, other = [*words, "", "", ""][:3]
        if verb in ("north", "south", "east", "west", "up", "down"):
            self.go(verb)
        elif verb == "look":
            self.look()
        elif verb == "inventory":
            print(f"You have: {', '.join(self.inside('player')) or 'nothing'}.")
        elif verb == "help":
            print(HELP)
        elif verb == "quit":
            sys.exit("The ship is on its own.")
        elif verb == "type" and self.room != "Tower Foot":
            print("There is no keypad here.")
        elif verb == "type" and thing == self.code:
            self.opened.add("gate")
            print("The gate clanks open.")
        elif verb == "type":
            print("The keypad flashes: ERROR - ACCESS DENIED.")
        elif verb in ("examine", "take", "drop", "open", "unlock", "put", "light"):
            self.handle(verb, thing, other)
        else:
            print("That's not a verb I recognise. Try HELP.")


def main():
    sys.stdin.reconfigure(errors="replace")
    print("THE DARK LIGHTHOUSE\nType HELP for instructions.")
    game = Game()
    game.look()
    while True:
        game.obey(input("\n> "))


if __name__ == "__main__":
    try:
        main()
    except (EOFError, KeyboardInterrupt):
        print()
