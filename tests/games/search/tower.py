"""A small parser adventure: a container, a key, a code that differs each game, and a crash at the top."""

import random

CODE = str(random.randint(100, 999))
ROOMS = {
    "Yard": (
        "A wooden box stands by the wall. A hut lies east, and a tower north.",
        {"east": "Hut", "north": "Stairs"},
    ),
    "Hut": ("A note is pinned up here.", {"west": "Yard"}),
    "Stairs": ("A dial is set in the hatch above you.", {"south": "Yard", "up": "Roof"}),
    "Roof": ("A horn hangs from a hook.", {"down": "Stairs"}),
}
room, done = "Yard", set()


def obey(words):
    global room
    target = ROOMS[room][1].get(words[0]) if len(words) == 1 else None
    needs = {"Stairs": ("door", "The tower door is locked."), "Roof": ("hatch", "The hatch is shut.")}.get(
        target
    )
    if needs and needs[0] not in done:
        return needs[1]
    if target:
        room = target
        return f"{room}\n{ROOMS[room][0]}"
    effects = {
        ("Yard", "open box"): (None, "box", "The lid comes off, revealing a key."),
        ("Yard", "take key"): ("box", "key", "Taken."),
        ("Yard", "unlock door with key"): ("key", "door", "The door swings open."),
        ("Hut", "read note"): (None, "note", f"It says: turn to {CODE}."),
        ("Hut", "examine note"): (None, "note", f"It says: turn to {CODE}."),
        ("Stairs", f"dial {CODE}"): (None, "hatch", "The hatch swings open."),
    }
    need, effect, reply = effects.get((room, " ".join(words)), ("never", "", ""))
    if need is None or need in done:
        done.add(effect)
        return reply
    if (room, words) == ("Roof", ["take", "horn"]):
        return {}["horn"]
    if words[0] == "help":
        return "Try TAKE, OPEN, READ, DIAL, or UNLOCK thing WITH thing."
    if words[0] in ("north", "south", "east", "west", "up", "down"):
        return "You can't go that way."
    if words[0] in ("take", "open", "read", "examine", "dial", "unlock"):
        here = len(words) > 1 and (words[1] in ROOMS[room][0] or (room, words[1]) == ("Yard", "door"))
        return "Nothing happens." if here else "You see no such thing."
    return "I don't understand."


print(f"{room}\n{ROOMS[room][0]}")
while True:
    print(obey(input("> ").lower().split() or [""]))
