"""What the hub and its client say to each other, apart from jobs."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from playtroupe.model.link import NAME_PATTERN
from playtroupe.model.results.findings import Needs, Status
from playtroupe.model.results.triage import Mark, Severity, Triage
from playtroupe.model.text import harmless
from playtroupe.personas.packs import Persona
from playtroupe.personas.prices import PriceList

SCHEMA_VERSION = 1
CLI, PACKS, MODEL = (f"/api/v1/playtest/{part}" for part in ("cli", "packs", "model"))
GAME = "/api/v1/games/{game}/playtest"
READ, WRITE, BILLING = "playtest:read", "playtest:write", "billing:manage"

Name = Annotated[str, Field(pattern=NAME_PATTERN)]
JobId = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$")]
FindingId = Annotated[str, Field(pattern=r"^[0-9a-f]{8}$")]
Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
Count = Annotated[int, Field(ge=0, le=10**12)]
Text = Annotated[str, AfterValidator(harmless)]
Label = Annotated[str, Field(max_length=300), AfterValidator(harmless)]
Note = Annotated[str, Field(max_length=8000), AfterValidator(harmless)]


class Wire(BaseModel):
    """Either side may be the newer one, so unknown fields are passed over."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, populate_by_name=True)


class Versions(Wire):
    min_supported: str
    latest: str
    schema_version: int


class DeviceRequest(Wire):
    client: Label = ""
    client_version: Label = ""
    games: list[Name] = Field(default=[], max_length=100)
    """Narrows the token. By default it is for all of the user's games."""


class DeviceCode(Wire):
    device_code: str
    user_code: Label
    verification_uri: Label
    expires_in: Count
    interval: Count


class Poll(Wire):
    device_code: Label


class Grant(Wire):
    token: str = Field(repr=False, pattern=r"^[!-~]+$")
    games: list[Name]
    scopes: list[str]
    expires_at: float


class GameAccess(Wire):
    id: Name = Field(alias="gameId")
    name: Label
    role: Label
    available_cents: int | None


class Identity(Wire):
    user: Name
    orgs: list[str] = []
    games: list[GameAccess]
    scopes: list[str]
    available_cents: int | None


class Bundle(Wire):
    pack_version: Digest
    personas: dict[Name, Persona]
    skills: dict[str, str]
    routing: dict[str, str]
    schemas: dict[str, Any]
    prices: PriceList


class BriefDraft(Wire):
    fields: dict[str, Any]
    status: Literal["draft", "complete"] = "draft"
    parent_version: Count | None = None


class BriefVersion(Wire):
    version: Count
    status: Literal["draft", "complete"]
    fields: dict[str, Any]
    author: Name
    saved_at: float


class BriefAnswer(Wire):
    brief: BriefVersion | None
    rendered: str | None = None


class Page(Wire):
    next_cursor: str | None = None


class BriefPage(Page):
    versions: list[BriefVersion]


class Completeness(Wire):
    complete: bool
    personas_can_play: bool
    missing: list[str]


class BriefCheck(Wire):
    completeness: Completeness


class Marks(Wire):
    """As a change, `revision` is the one that it was made from."""

    mark: Mark
    severity: Severity
    notes: tuple[Note, ...] = Field(max_length=500)
    revision: Count

    @classmethod
    def of(cls, triage: Triage, revision: int) -> "Marks":
        return cls.model_construct(
            mark=triage.mark, severity=triage.severity, notes=triage.notes, revision=revision
        )

    def as_triage(self, revision: int) -> Triage:
        return Triage(self.mark, self.severity, self.notes, revision)


class Facts(Wire):
    """What a job found. The names are the report's."""

    id: FindingId
    kind: Text
    title: Text
    signature: Text
    status: Status
    actions: Count
    screen: Text
    reproduced: Count
    attempts: Count
    minimal: bool
    original_actions: Count
    needs: Needs
    sightings: Count
    other_sites: tuple[Text, ...]
    trace: Text
    remark: Text


class SharedFinding(Facts):
    found_by: Name
    """The user whose job met it first."""
    jobs: list[JobId]
    triage: Marks
    triaged_by: Name | None
    replay_sha256: Digest


class FindingPage(Page):
    findings: list[SharedFinding]


class FindingAnswer(Wire):
    finding: SharedFinding
    replay: str | None = None


class LedgerEntry(Wire):
    cents: int
    kind: Literal["grant", "charge", "refund"]
    job: JobId | None
    note: Label
    at: float


class LedgerPage(Page):
    entries: list[LedgerEntry]
    balance_cents: int


class Summary(Wire):
    name: Label
    jobs: int
    active_jobs: int
    findings: int
    brief_version: int | None
    balance_cents: int | None
