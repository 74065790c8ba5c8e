"""The verbs that text adventures have in common, and the parts of a command."""

import re

from playtroupe.perception.language import DIRECTIONS, SHORT_DIRECTIONS
from playtroupe.search.player import NONSENSE

TAKING = frozenset({"take", "get", "grab", "pick up", "carry"})
LOOKING = frozenset("examine,x,look at,look,read,inspect,l,inventory,i,help,score,?".split(","))
PARTING = frozenset({"drop", "put", "place", "insert", "throw", "give", "offer"})
UNDOING = frozenset(
    "drop,throw,close,shut,lock,extinguish,turn off,off,remove,eat,drink,empty,"
    "save,load,restore,restart,undo,brief,verbose".split(",")
)
TRAVELLING = frozenset("go walk enter climb cross board leave descend swim jump".split())
FIGHTING = frozenset({"kill", "attack", "hit", "fight"})
GOING = frozenset({"go", "goto", "walk", "visit"})
SPEAKING = ("say", "type", "enter", "dial", "answer")
ALONE = tuple(
    "look inventory help score wait search listen jump sleep pray dig climb hint map status ?".split()
)
WITHOUT_OBJECT = frozenset("inventory inv i score help wait look l status map hint ?".split())
_OPPOSITES = (1, 0, 3, 2, 5, 4, 7, 6, 11, 10, 9, 8)
GOING_BACK = ("save", "load", "restore", "undo", "restart", "back")

PRIORS = {
    verb: prior
    for prior, names in {
        5.0: "open,unlock,use,light,read,examine,take",
        2.5: "push,pull,search,move,turn,put,give,turn on,climb,enter,press",
        1.0: "look in,look under,look at,get,talk to,wear,fill,pour,tie,cut,dig,wave,ring,wind,play,attack,break,"
        "burn,rub,touch,lift,insert,feed,buy,sell,ask,show,cross,go,drop,eat,drink,throw,close,knock,kill,blow,repair",
        0.3: "lock,turn off,extinguish,remove,smell,kick,shake,board,swim",
    }.items()
    for verb in names.split(",")
}
PREPOSITIONS = {
    verb: joinings
    for joinings, names in {
        ("in", "in", "on"): "put place insert pour",
        ("to",): "give show tie offer feed attach",
        ("with",): "unlock light cut fill attack kill dig break burn repair open wind",
        ("on", "with"): "use",
        ("at",): "throw",
        ("about",): "ask",
        ("from",): "take",
    }.items()
    for verb in names.split()
}
JOINING = frozenset({"with", "in", "into", "on", "to", "at", "about", "from", "under"})
SECRET = "{secret}"

_TWO_WORDS = ("pick up", "look at", "look in", "look under", "turn on", "turn off", "talk to")
_CODE = re.compile(r"\b\d{3,}\b")
_PLAIN = re.compile(r"(?:[a-z]{1,20}|\d{3,8})(?: (?:[a-z]{1,20}|\d{3,8})){0,5}")


def split_command(command: str) -> tuple[str, tuple[str, ...]]:
    """The verb and its objects."""
    words = command.lower().split()
    length = 2 if " ".join(words[:2]) in _TWO_WORDS else 1
    return " ".join(words[:length]), tuple(word for word in words[length:] if word not in JOINING)


def is_direction(command: str) -> bool:
    word = command.removeprefix("go ")
    return word in DIRECTIONS or word in SHORT_DIRECTIONS


def way_back(command: str) -> str:
    """The opposite direction, spelled the same way."""
    going, _, word = command.rpartition(" ")
    names = DIRECTIONS if word in DIRECTIONS else tuple(SHORT_DIRECTIONS)
    return f"{going} {names[_OPPOSITES[names.index(word)]]}".strip()


def is_plain(command: str) -> bool:
    """Not a probe or an edge case, which some games accept by ignoring their tail."""
    verb, nouns = split_command(command)
    takes_nothing = verb in WITHOUT_OBJECT or is_direction(verb)
    return bool(_PLAIN.fullmatch(command)) and NONSENSE not in command and not (nouns and takes_nothing)


def without_codes(command: str) -> str:
    """The form in which it is remembered, since a code may differ from game to game."""
    return _CODE.sub(SECRET, command)
