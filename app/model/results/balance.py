"""What a simulation measured. The store keeps it as it stands, and the report includes it."""

from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

CASUAL, SKILLED = "casual", "skilled"
WON, DIED, LENGTH, ENDING = "won", "died", "actions", "ending"
CUT_SHORT, CRASHED = "cut short", "crashed"
EVERY_PLAY = "all"


class Frequency(NamedTuple):
    """How often simulated play met a finding."""

    met: int
    plays: int

    @property
    def share(self) -> float:
        return self.met / self.plays

    def __str__(self) -> str:
        if not self.met:
            return f"in none of {self.plays:,} simulated plays"
        how = f"{self.share:.0%} of plays" if self.share > 0.4 else f"1 play in {round(1 / self.share):,}"
        return f"in {how} ({self.met:,} of {self.plays:,} simulated)"


class _Part(BaseModel):
    model_config = ConfigDict(extra="allow", defer_build=True)


class Figure(_Part):
    """A mean with its 95% interval. True counts as 1."""

    mean: float
    low: float | None = Field(description="Null if only one play had a value")
    high: float | None
    count: int = Field(description="The plays that had a value")
    is_share: bool


class Group(_Part):
    name: str
    plays: int = Field(description="Those that came to an end. `values` are of these alone")
    cut_short: int
    crashed: int
    values: dict[str, Figure]


class Share(_Part):
    name: str
    share: Figure
    remark: str = ""


class Point(_Part):
    action: int
    count: int = Field(description="The plays that lasted so long")
    low: float = Field(description="1 play in 20 is below it")
    median: float
    high: float = Field(description="1 play in 20 is above it")


class Curve(_Part):
    name: str
    points: list[Point]
    usual_peak: float = Field(description="The median of the plays' highest values")
    peak: float = Field(description="The highest value of any play")
    replay: str | None = Field(default=None, description="The file of that play")


class Option(_Part):
    label: str
    figure: Figure
    verdict: Literal["", "always wins", "best", "worse", "never pays"]


class Choice(_Part):
    question: str
    measure: str
    options: list[Option]


class Change(_Part):
    group: str
    name: str
    before: Figure
    after: Figure
    difference: Figure
    moved: bool = Field(description="It is more than noise, allowing for the number of figures compared")


class BoundResult(_Part):
    name: str
    group: str
    low: float | None
    high: float | None
    figure: Figure | None
    verdict: Literal["inside", "unsure", "outside", "not measured"]


class Meeting(_Part):
    finding: str
    title: str
    share: Figure


class PlayMap(_Part):
    """Squares as x, y and a count. A 3D scene is seen from above."""

    scene: str
    visits: list[tuple[int, int, int]]
    deaths: list[tuple[int, int, int]]


class Balance(_Part):
    format: Literal[1] = 1
    player: str = Field(description="`casual`, `skilled` or a player of the plan. All of them are bots")
    practice: int = Field(default=0, description="The plays that the skilled player learned from")
    plays: int = Field(description="All that were played, also those that were cut short or crashed")
    build: str
    by: str = ""
    overall: Group
    groups: list[Group] = Field(description="Without `by`, only `overall`")
    at_the_cut: dict[str, Figure] = Field(
        default={}, description="The values of the plays that were cut short"
    )
    cut_short: list[Share] = []
    endings: list[Share] = []
    funnel: list[Share] = Field(default=[], description="How many plays got how far")
    last_places: list[Share] = Field(default=[], description="Where plays died")
    maps: list[PlayMap] = []
    curves: list[Curve] = []
    choices: list[Choice] = []
    meetings: list[Meeting] = []
    against: str = ""
    changes: list[Change] = []
    bounds: list[BoundResult] = []
    remarks: list[str] = []

    @property
    def is_out_of_bounds(self) -> bool:
        return any(each.verdict == "outside" for each in self.bounds)
