"""The six roles, and the scheduler that learns which of them pay."""

import math
from typing import NamedTuple

from playtroupe.search.archive import Sort
from playtroupe.search.tables import Tally


class Role(NamedTuple):
    name: str
    objective: str
    frontiers: dict[Sort | None, float]
    """Where it sets out from; None is a new game with a new seed."""
    edges: float = 0.02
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
    {None: 2, Sort.PLACE: 1, Sort.LINE: 4, Sort.STATE: 2, Sort.EQUIPPED: 2, Sort.DEPTH: 1, Sort.AMOUNT: 3},
    travel=0.4,
    thoroughness=0.8,
)
ATTACKER = Role(
    "attacker",
    "break it with odd input, sizes and timing",
    {None: 3, Sort.PLACE: 4, Sort.LINE: 2, Sort.EQUIPPED: 2},
    edges=0.3,
    travel=0.3,
)
SECRET_HUNTER = Role(
    "secret hunter",
    "try what the game does not mention",
    {None: 1, Sort.PLACE: 2, Sort.LINE: 3, Sort.EQUIPPED: 3, Sort.STATE: 2, Sort.AMOUNT: 2},
    unlisted=0.6,
    travel=0.3,
)
SPEEDRUNNER = Role(
    "speedrunner",
    "shorten the routes and press on",
    {None: 1, Sort.DEPTH: 4, Sort.EQUIPPED: 3, Sort.PEAK: 2, Sort.LINE: 2},
    edges=0.0,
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
    {None: 1, Sort.EQUIPPED: 5, Sort.PEAK: 3, Sort.DEPTH: 2, Sort.STATE: 1, Sort.LINE: 2, Sort.AMOUNT: 2},
    edges=0.01,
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
    {None: 1, Sort.LINE: 3, Sort.PLACE: 2, Sort.EQUIPPED: 3, Sort.AMOUNT: 2},
    going_back=4.0,
    travel=0.5,
)
ROLES = (MAPPER, COMPLETIONIST, ATTACKER, SECRET_HUNTER, SPEEDRUNNER, RECOVERY_TESTER)

_EXPLORATION = 0.5
_REWARD_UNIT = 1000
_GAIN_WORTH_HALF = 10


class Scheduler:
    """UCB1 over the roles' yield per episode. It draws no random numbers."""

    def __init__(self, record: Tally) -> None:
        self._record = record

    def choose(self, offset: int = 0, resting: frozenset[str] = frozenset()) -> Role:
        """`offset` turns the order of the untried roles, so that workers start on different ones."""
        total = sum(self._record[f"episodes {role.name}"] for role in ROLES)

        def bound(role: Role) -> float:
            episodes = self._record[f"episodes {role.name}"]
            if role.name in resting:
                return -math.inf
            if not episodes:
                return math.inf
            mean = self._record[f"reward {role.name}"] / _REWARD_UNIT / episodes
            return mean + _EXPLORATION * math.sqrt(2 * math.log(total) / episodes)

        turn = offset % len(ROLES)
        return max((*ROLES[turn:], *ROLES[:turn]), key=bound)

    def reward(self, role: Role, gain: float) -> None:
        self._record.add(f"episodes {role.name}")
        self._record.add(f"reward {role.name}", int(_REWARD_UNIT * gain / (gain + _GAIN_WORTH_HALF)))
