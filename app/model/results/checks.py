"""What the regression gate says of each kept file."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path


class Standing(StrEnum):
    STILL_FAILING = "still-failing"
    FIXED = "fixed"
    REGRESSED = "regressed"
    ROUTE_HOLDS = "route-holds"
    ROUTE_BROKEN = "route-broken"
    NOT_JUDGED = "not-judged"


@dataclass(frozen=True, slots=True)
class Check:
    path: Path
    title: str
    standing: Standing
    detail: str = ""
    seconds: float = 0.0
    diverged_at: int | None = None
    healed: bool = False
    """Its steps had gone astray, and the way was found again."""

    @property
    def passed(self) -> bool:
        """What could not be judged has not passed."""
        return self.standing in (Standing.FIXED, Standing.ROUTE_HOLDS)
