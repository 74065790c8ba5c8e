"""A crafting game with typed commands, tools that wear out and a day cycle."""

import sys
from collections import Counter
from contextlib import suppress

FIXED = "--fixed" in sys.argv
PLACES = {"beach": {"stick": 2, "shell": 1}, "jungle": {"vine": 2, "leaf": 2}, "cliff": {"flint": 1}}
RECIPES = {
    "rope": {"vine": 2},
    "axe": {"stick": 1, "flint": 1, "rope": 1},
    "spear": {"stick": 1, "shell": 1, "rope": 1},
    "campfire": {"log": 2, "flint": 1},
    "sail": {"leaf": 4, "rope": 1},
    "raft": {"log": 4, "rope": 2, "sail": 1},
}
TOOL_USES = {"axe": 4, "spear": 4}
HELP = """  search <place>   places: beach, jungle, cliff
  craft <thing>    see 'recipes'
  chop / fish      need an axe / a spear
  cook / eat       a meal restores stamina
  sleep, launch, help, quit"""


class Island:
    def __init__(self):
        self.day, self.stamina = 1, 6
        self.pack = Counter()
        self.tools = {}
        self.escaped = False

    def work(self, gains, tool=None):
        if tool and not self.tools.get(tool):
            return f"You need a sharp {tool} for that."
        if not self.stamina:
            return "You're exhausted. Better sleep or eat."
        self.stamina -= 1
        self.pack.update(gains)
        if tool:
            self.tools[tool] -= 1
        return ", ".join(f"+{count} {thing}" for thing, count in gains.items())

    def craft(self, thing):
        if thing not in RECIPES:
            return "Craft what? Type 'recipes' for ideas."
        missing = Counter(RECIPES[thing]) - self.pack
        if missing:
            return "Still missing: " + ", ".join(f"{count} {part}" for part, count in missing.items())
        self.pack -= Counter(RECIPES[thing])
        if thing in TOOL_USES:
            self.tools[thing] = TOOL_USES[thing]
        else:
            self.pack[thing] += 1
        return f"Crafted: {thing}!"

    def cook(self):
        if not self.pack["campfire"]:
            return "No campfire to cook on."
        if FIXED and not self.pack["fish"]:
            return "The fire crackles, but you have no fish."
        raw = next(thing for thing in self.pack.elements() if thing == "fish")
        self.pack[raw] -= 1
        self.pack["meal"] += 1
        return "It sizzles nicely. +1 meal"

    def eat(self):
        if not self.pack["meal"]:
            return "You have no meal. Catch a fish and cook it."
        self.pack["meal"] -= 1
        self.stamina = 6
        return "Best thing you've tasted in weeks."

    def sleep(self):
        for tool in list(self.tools) if FIXED else self.tools:
            if not self.tools[tool]:
                print(f"You toss the worn-out {tool} into the sea.")
                del self.tools[tool]
        self.day, self.stamina = self.day + 1, 6
        return "The sun comes up on an empty horizon."

    def do(self, verb, noun):
        match verb:
            case "search":
                return self.work(PLACES[noun]) if noun in PLACES else "Search the beach, jungle or cliff?"
            case "craft":
                return self.craft(noun)
            case "chop":
                return self.work({"log": 1}, "axe")
            case "fish":
                return self.work({"fish": 1}, "spear")
            case "cook" | "eat" | "sleep":
                return getattr(self, verb)()
            case "recipes":
                return "\n".join(
                    f"  {thing:9}= " + " + ".join(f"{count} {part}" for part, count in parts.items())
                    for thing, parts in RECIPES.items()
                )
            case "launch":
                self.escaped = self.pack["raft"] > 0
                return "The wind takes you past the reef. Rescued!" if self.escaped else "You have no raft."
            case "help":
                return HELP
        return "Huh? Type 'help'."


def main():
    island = Island()
    print("~*~ CASTAWAY ~*~\nThe ship is gone. Craft a raft and launch it.\n" + HELP)
    while not island.escaped:
        things = [f"{thing} x{count}" for thing, count in (+island.pack).items()]
        things += [f"{tool} ({uses} uses)" for tool, uses in island.tools.items()]
        print("\npack:", ", ".join(things) or "empty")
        words = [*input(f"day {island.day} | stamina {island.stamina}/6 :: ").lower().split(), "", ""]
        if words[0] == "quit":
            return
        print(island.do(words[0], words[1]))


if __name__ == "__main__":
    sys.stdin.reconfigure(errors="replace")
    with suppress(EOFError, KeyboardInterrupt):
        main()
