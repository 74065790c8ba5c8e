"""The verbs that text adventures have in common."""

TAKING = frozenset({"take", "get", "grab", "pick up", "carry"})
LOOKING = frozenset(
    {"examine", "x", "look at", "look", "read", "inspect", "l", "inventory", "i", "help", "score", "?"}
)
PARTING = frozenset({"drop", "put", "place", "insert", "throw", "give", "offer"})
UNDOING = frozenset(
    {
        "drop",
        "throw",
        "close",
        "shut",
        "lock",
        "extinguish",
        "turn off",
        "off",
        "remove",
        "eat",
        "drink",
        "empty",
    }
    | {"save", "load", "restore", "restart", "undo", "brief", "verbose"}
)
TRAVELLING = frozenset({"go", "walk", "enter", "climb", "cross", "board", "leave", "descend", "swim", "jump"})
SPEAKING = ("say", "type", "enter", "dial", "answer")

PRIORS = {
    **dict.fromkeys(("open", "unlock", "use", "light", "read", "examine", "take"), 5.0),
    **dict.fromkeys(
        ("push", "pull", "search", "move", "turn", "put", "give", "turn on", "climb", "enter", "press"), 2.5
    ),
    **dict.fromkeys(
        (
            *(
                "look in",
                "look under",
                "look at",
                "get",
                "talk to",
                "wear",
                "fill",
                "pour",
                "tie",
                "cut",
                "dig",
                "wave",
            ),
            *(
                "ring",
                "wind",
                "play",
                "attack",
                "break",
                "burn",
                "rub",
                "touch",
                "lift",
                "insert",
                "feed",
                "buy",
                "sell",
            ),
            *(
                "ask",
                "show",
                "cross",
                "go",
                "drop",
                "eat",
                "drink",
                "throw",
                "close",
                "knock",
                "kill",
                "blow",
                "repair",
            ),
        ),
        1.0,
    ),
    **dict.fromkeys(
        ("lock", "turn off", "extinguish", "remove", "smell", "kick", "shake", "board", "swim"), 0.3
    ),
}
ALONE = (
    "look",
    "inventory",
    "help",
    "score",
    "wait",
    "search",
    "listen",
    "jump",
    "sleep",
    "pray",
    "dig",
    "climb",
    "hint",
    "map",
    "status",
    "?",
)
WITHOUT_OBJECT = frozenset(
    {"inventory", "inv", "i", "score", "help", "wait", "look", "l", "status", "map", "hint", "?"}
)
GOING_BACK = ("save", "load", "restore", "undo", "restart", "back")

PREPOSITIONS = {
    **dict.fromkeys(("put", "place", "insert", "pour"), ("in", "in", "on")),
    **dict.fromkeys(("give", "show", "tie", "offer", "feed", "attach"), ("to",)),
    **dict.fromkeys(
        ("unlock", "light", "cut", "fill", "attack", "kill", "dig", "break", "burn", "repair"), ("with",)
    ),
    **{
        "use": ("on", "with"),
        "throw": ("at",),
        "ask": ("about",),
        "open": ("with",),
        "wind": ("with",),
        "take": ("from",),
    },
}
JOINING = frozenset({"with", "in", "into", "on", "to", "at", "about", "from", "under"})
_TWO_WORDS = ("pick up", "look at", "look in", "look under", "turn on", "turn off", "talk to")


def split_command(command: str) -> tuple[str, tuple[str, ...]]:
    """The verb and its objects."""
    words = command.lower().split()
    length = 2 if " ".join(words[:2]) in _TWO_WORDS else 1
    return " ".join(words[:length]), tuple(word for word in words[length:] if word not in JOINING)
