"""The six roles. Each favours some sources of moves and some kinds of frontier, by their names."""

from typing import NamedTuple

from playtroupe.search import tuning


class Role(NamedTuple):
    name: str
    objective: str
    favours: frozenset[str]

    def taste(self, name: str) -> float:
        return tuning.FAVOUR if name in self.favours else 1.0


GOING_BACK = "going back"
"""Saving, loading, undoing and starting again."""

MAPPER = Role("mapper", "find out what each control does", frozenset({"offered", "keys", "line", "branch"}))
COMPLETIONIST = Role(
    "completionist",
    "gather everything and go everywhere",
    frozenset({"kept", "known ways", "walking", "repeated", "progress", "most", "score", "square"}),
)
ATTACKER = Role(
    "attacker",
    "break it with odd input, sizes and timing",
    frozenset({"odd", "waiting", "odd size", "place"}),
)
SECRET_HUNTER = Role(
    "secret hunter",
    "try what the game does not mention",
    frozenset({"words", "pairs", "mutated", "compared", "code"}),
)
SPEEDRUNNER = Role(
    "speedrunner",
    "shorten the routes and press on",
    frozenset({"known ways", "walking", "shortcut", "near", "most"}),
)
RECOVERY_TESTER = Role(
    "recovery tester", "back out, save, load, lose and start again", frozenset({GOING_BACK})
)
ROLES = (MAPPER, COMPLETIONIST, ATTACKER, SECRET_HUNTER, SPEEDRUNNER, RECOVERY_TESTER)
