"""Turns a typed line into a verb and a thing."""

from .console import say
from .game import Game

DIRECTIONS = ("north", "south", "east", "west", "up", "down")
SYNONYMS = {direction[0]: direction for direction in DIRECTIONS} | {
    "l": "look",
    "i": "inventory",
    "x": "examine",
    "read": "examine",
    "get": "take",
    "pick": "take",
    "walk": "go",
    "q": "quit",
    "exit": "quit",
    "?": "help",
}
FILLER = {"the", "a", "an", "at", "to"}
HELP = """\
Move:  north, south, east, west, up, down (or n, s, e, w, u, d)
Act:   take, drop, examine, read, open, light, ring or wind THING; unlock door
Other: look, inventory, score, help, quit"""


def obey(game: Game, line: str) -> None:
    words = [SYNONYMS.get(word, word) for word in line.lower().split() if word not in FILLER]
    if not words:
        say("The house waits. Type 'help' for ideas.")
        return
    verb, *rest = words
    if verb == "take" and rest[:1] == ["up"]:
        rest = rest[1:]
    noun = rest[0] if rest else ""
    if verb == "look" and noun:
        verb = "examine"
    plain = {"look": game.look, "inventory": game.inventory, "score": game.score, "unlock": game.unlock}
    on_things = {
        "take": game.take,
        "drop": game.drop,
        "examine": game.examine,
        "open": game.open,
        "light": game.light,
        "ring": game.ring,
        "wind": game.wind,
    }
    if verb in DIRECTIONS:
        game.go(verb)
    elif verb == "go":
        game.go(noun)
    elif verb == "help":
        print(HELP)
    elif verb == "quit":
        say("You leave the house to its secrets.")
        game.over = True
    elif (verb, noun) == ("open", "door"):
        game.unlock()
    elif verb in plain:
        plain[verb]()
    elif verb not in on_things:
        say("I don't know that verb. Type 'help' for a list.")
    elif not noun:
        say(f"What do you want to {verb}?")
    elif game.within_reach(noun):
        on_things[verb](noun)
    else:
        say("You see no such thing.")
