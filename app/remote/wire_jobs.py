"""What the hub and its client say to each other about jobs, runs and their files."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from playtroupe.model.results.money import EstimateLine
from playtroupe.model.version import __version__
from playtroupe.remote.wire import Count, Digest, JobId, Label, Name, Page, Wire


class State(StrEnum):
    """Of a job or a run on the hub. Only a run is ever `launching`."""

    QUEUED = "queued"
    LAUNCHING = "launching"
    RUNNING = "running"
    INTERRUPTED = "interrupted"
    """Its heartbeat stopped. It may yet come back."""
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELED = "canceled"


ENDED = frozenset({State.SUCCEEDED, State.FAILED, State.CANCELED})
RUN_MOVES: Mapping[State, frozenset[State]] = {
    State.QUEUED: ENDED | {State.LAUNCHING, State.RUNNING},
    State.LAUNCHING: ENDED | {State.RUNNING},
    State.RUNNING: ENDED,
    State.INTERRUPTED: ENDED | {State.LAUNCHING},
}
Ending = Literal[State.SUCCEEDED, State.FAILED, State.CANCELED]
Module = Literal["bot_playtest", "persona_playtest", "supervisor", "summary"]
BOTS = "bots"
_MODULES: Mapping[str, Module] = {BOTS: "bot_playtest", "supervisor": "supervisor", "summary": "summary"}
Tokens = Annotated[float, Field(ge=0, le=10**7)]


class Player(Wire):
    """One run to be. With a model it goes through the hub's key, and the rest is the most that it will ask for."""

    module: Module
    persona: Name | None = None
    model: Label | None = None
    requests: int = Field(default=0, ge=0, le=10**6)
    prompt_tokens: Tokens = 0
    reply_tokens: Tokens = 0

    @classmethod
    def of(cls, line: EstimateLine) -> "Player":
        module = _MODULES.get(line.name)
        persona = None if module else line.name
        return cls(
            module=module or "persona_playtest",
            persona=persona,
            model=line.model or None,
            **line.ceiling._asdict(),
        )

    @property
    def run_id(self) -> str:
        return self.persona or (BOTS if self.module == "bot_playtest" else self.module)


class Budget(Wire):
    usd_max: float | None = Field(default=None, ge=0, le=10**6)


class Plan(Wire):
    modules: list[Module] = Field(min_length=1, max_length=4)
    personas: list[Name] = Field(default=[], max_length=100)
    max_actions: int = Field(default=100, ge=1, le=10_000)
    players: list[Player] | None = Field(default=None, min_length=1, max_length=103)
    """Without these, the hub works them out from its own pack and brief."""
    budget: Budget = Budget()

    @model_validator(mode="after")
    def _names_each_player_once(self) -> Self:
        if "persona_playtest" in self.modules and not self.personas:
            raise ValueError("persona_playtest needs personas")
        for names in (self.personas, [player.run_id for player in self.players or ()]):
            if len(set(names)) != len(names):
                raise ValueError("a player is named twice")
        return self


class Order(Plan):
    driver: Label
    cli_version: str = Field(pattern=r"^[0-9]{1,9}(\.[0-9]{1,9})*[!-~]{0,40}$")
    confirm_price_cents: Count
    job_id: JobId | None = None
    """The runner's own, so that a job has one id everywhere."""

    @classmethod
    def of(cls, plan: Plan, job: str, driver: str, cents: int) -> "Order":
        return cls(
            **dict(plan), job_id=job, driver=driver, cli_version=__version__, confirm_price_cents=cents
        )


class MoreRuns(Wire):
    personas: list[Name] = Field(min_length=1, max_length=100)
    confirm_price_cents: Count


class PriceLine(Wire):
    run_id: Name
    model: Label | None
    max_usd: float


class Quote(Wire):
    estimate_cents: int
    breakdown: list[PriceLine]
    balance_cents: int | None = None
    ok: bool | None = None
    topup_url: None = None
    """A hub takes no payments."""


class Price(Wire):
    price_cents: int
    breakdown: list[PriceLine]


class Run(Wire):
    run_id: Name
    module: Module
    persona: Name | None
    model: Label | None
    state: State
    reason: Label
    budget_usd: float
    spent_usd: float
    actions_taken: int
    checkpoint_step: int


class Ticket(Run):
    playtest_token: str | None = Field(repr=False)
    """For the model proxy. Only a run with a model has one."""


class Links(Wire):
    dashboard: str


class Registration(Wire):
    job_id: JobId
    runs: list[Ticket]
    price: Price
    links: Links
    replayed: bool


class Job(Wire):
    job_id: JobId
    user: Name
    state: State
    reason: Label
    driver: Label
    personas: list[Name]
    created_at: float
    ended_at: float | None
    price_cents: int
    charged_cents: int
    """All of the price until the job ends."""
    findings: int
    has_report: bool
    headline: Label


class JobAnswer(Wire):
    job: Job


class JobPage(Page):
    jobs: list[Job]


class Runs(Wire):
    runs: list[Run]


class JobChange(Wire):
    state: State
    reason: Label = ""


class Finish(Wire):
    state: Ending
    reason: Label = ""


class RunChange(Wire):
    """With no state, a heartbeat."""

    state: State | None = None
    reason: Label | None = None
    checkpoint_step: Count | None = None
    actions_taken: Count | None = None


class RunAnswer(Wire):
    run: Run
    cancel_requested: bool


class File(Wire):
    path: str = Field(max_length=200)
    size: Count
    sha256: Digest


Manifest = Annotated[list[File], Field(max_length=2000)]


class UploadRequest(Wire):
    files: Manifest
    include_video: bool = False
    """It opts in to transcripts too."""


class Slot(Wire):
    path: str
    url: str = Field(pattern=r"^/[A-Za-z0-9][!-~]*$")
    """A path on the hub. It is signed, so it takes no token."""
    headers: dict[str, str]
    expires_at: float


class Slots(Wire):
    uploads: list[Slot]


class JobFiles(Wire):
    manifest: Manifest


class RunFiles(Wire):
    manifest: Manifest = []
    state: Ending
    actions_taken: Count | None = None
    quit_reason: Label = ""


class Completed(Wire):
    run: Run | None = None
    dropped_findings: list[Label] = []
    """Those that came with no replay."""


class Artifact(File):
    run_id: Name | None
    content_type: str


class Artifacts(Wire):
    artifacts: list[Artifact]
