"""The six roles."""

from typing import NamedTuple

from playtroupe.search.memory.archive import FrontierKind


class Role(NamedTuple):
    name: str
    objective: str
    frontiers: dict[FrontierKind | None, float]
    """Where it sets out from; None is a new game with a new seed."""
    edge_cases: float = 0.02
    """How often it tries an edge case."""
    unlisted: float = 0.2
    """How often it tries what the screen does not offer."""
    travel: float = 0.7
    """How much of its time on a map goes to walking somewhere."""
    skipping: float = 0.25
    """How often it leaves out a step that is known to work."""
    going_back: float = 1.0
    """Its taste for saving, loading, undoing and starting again."""
    thoroughness: float = 0.6
    """How much of its time goes to trying each move in each circumstance, and not to leaning on a few."""
    grinding: float = 0.04
    """How readily it repeats what has raised a counter."""


MAPPER = Role(
    "mapper",
    "find out what each control does",
    {
        None: 2,
        FrontierKind.PLACE: 1,
        FrontierKind.LINE: 4,
        FrontierKind.STATE: 2,
        FrontierKind.EQUIPPED: 2,
        FrontierKind.DEPTH: 1,
        FrontierKind.AMOUNT: 3,
    },
    travel=0.4,
    thoroughness=0.8,
)
ATTACKER = Role(
    "attacker",
    "break it with odd input, sizes and timing",
    {None: 3, FrontierKind.PLACE: 4, FrontierKind.LINE: 2, FrontierKind.EQUIPPED: 2},
    edge_cases=0.3,
    travel=0.3,
)
SECRET_HUNTER = Role(
    "secret hunter",
    "try what the game does not mention",
    {
        None: 1,
        FrontierKind.PLACE: 2,
        FrontierKind.LINE: 3,
        FrontierKind.EQUIPPED: 3,
        FrontierKind.STATE: 2,
        FrontierKind.AMOUNT: 2,
    },
    unlisted=0.6,
    travel=0.3,
)
SPEEDRUNNER = Role(
    "speedrunner",
    "shorten the routes and press on",
    {None: 1, FrontierKind.DEPTH: 4, FrontierKind.EQUIPPED: 3, FrontierKind.PEAK: 2, FrontierKind.LINE: 2},
    edge_cases=0.0,
    unlisted=0.03,
    travel=0.98,
    skipping=0.05,
    going_back=0.2,
    thoroughness=0.25,
    grinding=0.12,
)
COMPLETIONIST = Role(
    "completionist",
    "gather everything and go everywhere",
    {
        None: 1,
        FrontierKind.EQUIPPED: 5,
        FrontierKind.PEAK: 3,
        FrontierKind.DEPTH: 2,
        FrontierKind.STATE: 1,
        FrontierKind.LINE: 2,
        FrontierKind.AMOUNT: 2,
    },
    edge_cases=0.01,
    unlisted=0.08,
    travel=0.93,
    skipping=0.0,
    going_back=0.5,
    thoroughness=0.4,
    grinding=0.15,
)
RECOVERY_TESTER = Role(
    "recovery tester",
    "back out, save, load, lose and start again",
    {None: 1, FrontierKind.LINE: 3, FrontierKind.PLACE: 2, FrontierKind.EQUIPPED: 3, FrontierKind.AMOUNT: 2},
    going_back=4.0,
    travel=0.5,
)
ROLES = (MAPPER, COMPLETIONIST, ATTACKER, SECRET_HUNTER, SPEEDRUNNER, RECOVERY_TESTER)
