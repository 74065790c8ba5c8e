"""What is known of the planner's work."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from playtroupe.model.results.events import PlannerActed

if TYPE_CHECKING:
    from playtroupe.workflows.planning.planner import Planned

PLANNER = "planner"


@dataclass(eq=False)
class Planning:
    at_work: bool = True
    acts: list[PlannerActed] = field(default_factory=list)
    outcome: "Planned | None" = None
