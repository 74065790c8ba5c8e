"""The report, format 1. JSON, Markdown, HTML and JUnit are all written from it, and it is the published schema."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr

from playtroupe.model.results.balance import Balance
from playtroupe.model.results.triage import standing_of


class Part(BaseModel):
    """Later releases may add fields."""

    model_config = ConfigDict(extra="allow", defer_build=True)


class Frame(Part):
    step: int = Field(description="0 is the first screen")
    action: str
    text: str
    styled: str = Field(
        default="", description="The text with SGR colour sequences, and no other control codes"
    )
    picture: str | None = Field(default=None, description="A JPEG in base64, for a graphical game")
    first_row: int = Field(default=0, description="The rows above it are scrollback")


class Quorum(Part):
    reproduced: int
    attempts: int


class Frequency(Part):
    met: int
    plays: int


class Triage(Part):
    mark: str
    severity: str
    notes: list[str]
    revision: int


class FailedFrame(Part):
    path: str
    line: int
    function: str
    source: str
    locals: dict[str, str]


class Finding(Part):
    id: str
    kind: str
    title: str
    signature: str
    status: Literal["verified", "flaky", "unconfirmed"]
    fixed: bool = Field(default=False, description="A check has since shown that it is gone")
    known: bool = Field(
        description="It is kept in playtroupe-kept/, and the run was asked to fail only on new findings"
    )
    actions: int
    replay: str | None
    screen: str
    screenshot: str | None
    game: str
    steps: list[dict[str, Any]]
    seed: int
    size: str
    quorum: Quorum
    minimal: bool
    original_actions: int
    needs: str
    other_seeds: Quorum | None = Field(
        default=None, description="How often the same inputs fail on other seeds"
    )
    sightings: int
    site: str
    other_sites: list[str]
    trace: str
    remark: str
    triage: Triage
    frame: FailedFrame | None = Field(default=None, description="The line of the game's own code that failed")
    expected: str = Field(default="", description="Of an experiment, with `observed`")
    observed: str = ""
    reported_by: str = Field(
        default="", description="An agent, a person, or the personas of a confirmed claim"
    )
    shows: str = Field(default="", description="A reported finding's quote and conditions")
    frequency: Frequency | None = Field(default=None, description="How often the latest simulation met it")
    steps_in_words: str = ""
    proof: str = ""
    met: str = Field(default="", description="`frequency` in words")
    frames: list[Frame] = Field(default=[], description="The end of its replay")

    @property
    def standing(self) -> str:
        return standing_of(self.status, self.triage.mark, self.fixed)

    @property
    def stands(self) -> bool:
        replays = 0 < self.quorum.attempts == self.quorum.reproduced
        return self.status == "verified" or (replays and self.triage.mark == "confirmed")

    @property
    def is_bug(self) -> bool:
        return self.stands and not self.known and self.triage.mark != "intended"


class Route(Part):
    name: str
    actions: int
    replay: str | None
    steps_in_words: str = ""


class Claim(Part):
    id: str
    status: str
    label: str
    personas: list[str]
    title: str
    expected: str
    observed: str
    quote: str
    step: int
    reason: str
    screen: str
    actions: int | None
    replay: str | None
    steps: list[dict[str, Any]] = []
    steps_in_words: str = ""
    after: list[str] = []
    without: list[str] = []
    finding: str = Field(default="", description="The id of the finding that confirming it has made")


class Impression(Part):
    persona: str
    kind: str
    text: str
    step: int
    screen: str


class Criterion(Part):
    text: str
    verdict: Literal["met", "not met", "not tested"]
    persona: str
    step: int | None
    quote: str
    remark: str


class Theme(Part):
    text: str
    personas: list[str]


class Evidence(Part):
    persona: str
    step: int
    shows: str


class Summary(Part):
    question: str
    answer: str
    criteria: list[Criterion]
    themes: list[Theme]
    needs_humans: list[str]
    model: str
    disclaimer: str
    evidence: list[Evidence] = []


class Answer(Part):
    question: str
    answer: str


class Step(Part):
    action: str
    commentary: str
    news: str = ""


class PersonaRun(Part):
    persona: str
    model: str
    ending: str
    reason: str
    actions: int
    calls: int
    cost_usd: float
    tokens: dict[str, float]
    answers: list[Answer]
    steps: list[Step]


class Stats(Part):
    actions: int
    episodes: int
    states: int
    play_seconds: float
    cost_usd: float
    persona_actions: int


class Cleanup(Part):
    confirmed: bool
    processes_left: int | None


class Place(Part):
    id: str
    label: str
    depth: int = Field(description="The fewest actions that reach it")
    visits: int
    exits: list[str]


class Yield(Part):
    uses: int
    discoveries: int


class FileCoverage(Part):
    path: str = Field(description="From the game's folder, or in full if it lies elsewhere")
    covered: int
    total: int


class Unreached(Part):
    path: str
    line: int
    end_line: int
    lines: int
    name: str = Field(description="Of the function that it is in")
    guard: str = Field(description="The condition that never held, or what else stands before it")
    guard_line: int | None


class ChangedLine(Part):
    path: str
    line: int
    ran: bool


class Changes(Part):
    since: str
    lines: list[ChangedLine]


class StoryCount(Part):
    kind: str = Field(description="Such as passage, link or ending")
    reached: int
    total: int


class StoryNode(Part):
    name: str
    kind: str
    path: str
    line: int
    is_ending: bool
    reached: bool
    parent: str | None = Field(description="The unit from which a shortest way leads here")
    why_not: str


class Story(Part):
    searched_whole: bool = Field(description="If so, no play reaches what was not reached")
    counts: list[StoryCount]
    map: list[StoryNode]


class Coverage(Part):
    """Of the lines that can run. It adds up over jobs until a file changes."""

    covered: int
    total: int
    this_job: int
    only_by_cheating: int = Field(default=0, description="More lines, which ran only after a cheat")
    lines_left_out: int = Field(
        default=0, description="About how many more lines are in parts that could not be measured"
    )
    files: list[FileCoverage]
    functions_unreached: list[str] = Field(
        default=[], description="Up to a hundred, the nearest and largest first"
    )
    functions_uncalled: list[str] = Field(
        default=[], description="Those that no other line of the code names"
    )
    unreached: list[Unreached] = Field(description="The hundred largest parts")
    changed: Changes | None
    story: Story | None = Field(default=None, description="In its author's units")


class Obstacle(Part):
    cause: str
    next_step: str
    screen: str
    origin: str = Field(default="", description="A blocked site whose script the game needs")


class View(Part):
    label: str
    actions: int = Field(description="The fewest that reach it")
    visits: int
    picture: str | None = Field(default=None, description="A JPEG in base64")


class Trail(Part):
    """Squares of about one step each, as x, y and a count. A 3D scene is seen from above."""

    scene: str
    visits: list[tuple[int, int, int]]
    deaths: list[tuple[int, int, int]]


class Explored(Part):
    views: list[View]
    trails: list[Trail]
    scenes_reached: list[str]
    scenes_unreached: list[str]


class Experiment(Part):
    kind: str
    runs: int
    why_not: str = Field(description="Set when it never ran")


class ProposedRule(Part):
    check: str
    evidence: str


class RuleResult(Part):
    kind: str = Field(
        description="rule, goal, progress, script, player, or invariant for a rule in the config"
    )
    name: str
    place: str
    doc: str
    proposed: bool = Field(description="A model wrote it, and nobody has accepted it")
    applied: int = Field(description="The steps at which it was checked, met or had a value. A script's runs")
    held: int = Field(description="For a script, the runs that came to its end")
    broke: int
    best: float | None = Field(description="The highest number that a progress gave")
    remark: str = Field(description="Its error, or why it was never checked")
    faulty: bool = Field(description="It has an error, or needs a value that could never be read")
    counts: str = Field(default="", description="In words")


class Report(Part):
    format: Literal[1]
    job: str
    run: str | None = Field(
        default=None, description="Set when the report covers one player's part in the job"
    )
    game: str
    seed: int
    stop: str
    stats: Stats
    summary: Summary | None
    findings: list[Finding]
    claims: list[Claim]
    impressions: list[Impression]
    routes: list[Route]
    personas: list[PersonaRun]
    provenance: dict[str, str]
    not_tested: list[str]
    notes: list[str]
    conditions: dict[str, str]
    cleanup: Cleanup
    headline: str = ""
    could_not_test: Obstacle | None = Field(
        default=None, description="Set when the game was not really played"
    )
    question: str = Field(default="", description="The brief's, as it stood")
    tested: list[str] = []
    curve: list[tuple[float, int, int]] = Field(default=[], description="Seconds, actions and states so far")
    places: list[Place] = []
    human_feedback: list[Answer] = []
    search: dict[str, Yield] = Field(
        default={}, description="By source of the bots' moves. The names may change"
    )
    min_coverage: float | None = Field(default=None, description="The percentage that the run had to reach")
    coverage: Coverage | None = Field(default=None, description="Null where it could not be measured")
    unmeasured: str | None = Field(default=None, description="Why a game that was played has no coverage")
    explored: Explored | None = Field(default=None, description="What was seen of a graphical game")
    experiments: list[Experiment] = []
    proposed_rules: list[ProposedRule] = []
    plan: list[RuleResult] = []
    balance: Balance | None = Field(default=None, description="What simulated play measured")
    _source: dict[str, Any] = PrivateAttr(default={})
    """For the HTML alone, so that no other form of the report carries the game's code."""
