"""Learns which roles pay."""

import math

from playtroupe.search import tuning
from playtroupe.search.memory.tables import Tally
from playtroupe.search.state.roles import ROLES, Role

_REWARD_UNIT = 1000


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
            return mean + tuning.ROLE_EXPLORATION * math.sqrt(2 * math.log(total) / episodes)

        turn = offset % len(ROLES)
        return max((*ROLES[turn:], *ROLES[:turn]), key=bound)

    def reward(self, role: Role, gain: float) -> None:
        self._record.add(f"episodes {role.name}")
        self._record.add(f"reward {role.name}", int(_REWARD_UNIT * gain / (gain + tuning.GAIN_WORTH_HALF)))
