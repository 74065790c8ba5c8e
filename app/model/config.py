"""The fields of `playtroupe.toml`."""

import re
import shlex
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator

from playtroupe.model.errors import InputError
from playtroupe.model.expressions import checked_expression
from playtroupe.model.link import Link
from playtroupe.model.patterns import BACKSPACE, matches
from playtroupe.model.plan import PLAN_NAME, Plan, PlanFile, parse_plan
from playtroupe.model.schema import ActionField, KeyName, Pattern, SizeField, Table
from playtroupe.model.secret_names import setting_with_names
from playtroupe.model.secrets import Secrets, given_secrets, redacted_command
from playtroupe.model.size import STANDARD_SIZE
from playtroupe.model.symptoms import SUSPICIONS, Kind, Symptom

CONFIG_NAME = "playtroupe.toml"
CONFIG_FORMAT = 1


def _words(command: object) -> object:
    return shlex.split(command) if isinstance(command, str) else command


def _scalar_as_text(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float) else value


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("cannot hold a NUL character")
    return text


def _named_goals(goals: object) -> object:
    return {str(goal).replace(BACKSPACE, r"\b"): goal for goal in goals} if isinstance(goals, list) else goals


def _can_be_off(kind: Kind) -> Kind:
    if kind not in SUSPICIONS:
        raise ValueError(f"is not one of {', '.join(SUSPICIONS)}; to pass over other kinds, use [[ignore]]")
    return kind


def _image_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.:/@-]{0,400}", name):
        raise ValueError("is not an image's name, such as localhost/my-game:1.0")
    return name


def _path_inside(path: str) -> str:
    """An engine reads commas, colons and quotes in a path as more options."""
    path = path.rstrip("/")
    if not re.fullmatch(r"(/(?!\.\.?(/|$))[\w .+@-]+)+", path):
        raise ValueError("must be a full path in the container, of letters, digits, spaces and _ . + @ -")
    if path.split("/")[1] in ("proc", "sys", "dev", "run"):
        raise ValueError("cannot be in /proc, /sys, /dev or /run")
    return path


def _plan_path(path: str) -> str:
    """A replay may come from anyone, and a plan's errors quote it."""
    if path and (Path(path).is_absolute() or ".." in Path(path).parts or not path.endswith(".py")):
        raise ValueError('must be a .py file in the project\'s folder, or "" for none')
    return path


PathInside = Annotated[str, AfterValidator(_path_inside)]
Word = Annotated[str, BeforeValidator(_scalar_as_text), AfterValidator(_without_nul)]
Variable = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]


class Seed(Table):
    """How a game that takes a seed of its own is given the episode's."""

    flag: Word | None = None
    variable: Variable | None = None


class Timeouts(Table):
    startup: float = Field(default=10, gt=0, le=3600)
    hang: float = Field(default=8, gt=0, le=3600)


class Limits(Table):
    memory_mb: int = Field(default=2048, ge=16)
    processes: int = Field(default=128, ge=1)
    writes_mb: int = Field(default=1024, ge=1)
    output_mb: float = Field(default=4, gt=0)
    artifacts_mb: float = Field(default=200, ge=0)


class Container(Table):
    """Runs the game in an image, in place of bubblewrap."""

    image: Annotated[str, AfterValidator(_image_name)]
    folder: PathInside | None = None
    """Where a throwaway copy of the game's folder is put, and the game starts."""
    writable: tuple[PathInside, ...] | None = None
    """Folders of the image that the game may write in, until the episode ends. By default, the one it starts in."""
    mounts: dict[PathInside, Word] = {}
    """Paths of this machine that the game may read, by where it finds them."""
    cpus: float | None = Field(default=None, ge=0.01, le=1024)


class IgnoreRule(Table):
    """Matches a finding when all of its fields do."""

    kind: Kind | None = None
    title: Pattern | None = None
    signature: str | None = None
    reason: str = ""

    @model_validator(mode="after")
    def _matches_something(self) -> Self:
        if not (self.kind or self.title or self.signature):
            raise ValueError("needs a kind, a title or a signature")
        return self

    def covers(self, symptom: Symptom) -> bool:
        return (
            self.kind in (None, symptom.kind)
            and self.signature in (None, symptom.signature, symptom.signature_by_site)
            and (self.title is None or matches(self.title, symptom.title))
        )


class Invariant(Table):
    """`check` must hold on every step; with `when` or `after`, only on the steps that they match."""

    check: Annotated[str, AfterValidator(checked_expression)]
    name: str = ""
    when: Pattern | None = None
    after: Pattern | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, data: object) -> object:
        return {"check": data} if isinstance(data, str) else data

    @property
    def title(self) -> str:
        return self.name or self.check


class Launch(Table):
    """All that it takes to start the game and judge it. A replay carries a copy."""

    command: Annotated[tuple[Word, ...], BeforeValidator(_words)] = ()
    driver: Word = "terminal"
    target: Word = ""
    """The folder or URL, for a driver that takes one in place of a command."""
    options: dict[str, JsonValue] = {}
    """The driver's own settings, which it checks."""
    name: str = ""
    cwd: Word = "."
    env: dict[Variable, Word] = {}
    inherit_env: tuple[Variable, ...] = ()
    show: tuple[Word, ...] = ()
    container: Container | None = None
    seed: Seed = Seed()
    step_ms: int = Field(default=100, ge=1, le=60_000)
    volatile: tuple[Pattern, ...] = ()
    normal_exit_codes: tuple[Annotated[int, Field(ge=0, le=255)], ...] | None = None
    require_output: bool = True
    timeouts: Timeouts = Timeouts()
    limits: Limits = Limits()
    keys: tuple[KeyName, ...] | None = None
    never_press: tuple[KeyName, ...] = ()
    counters: dict[Variable, Pattern] = {}
    invariants: tuple[Invariant, ...] = ()
    adapter: Word | None = None
    plan: Annotated[Word, AfterValidator(_plan_path)] = PLAN_NAME

    # Where the game and its `adapter` are, and whether that may run. The game sets them; no file can.
    _plan_file: PlanFile | None = None
    _project: Path = Path()
    _trusted: bool = False
    _folder: Path | None = None

    @model_validator(mode="after")
    def _names_a_game(self) -> Self:
        if not (self.command or self.target):
            raise ValueError("command is required" + ", or target" * (self.driver != "terminal"))
        if self.container and self.driver not in ("terminal", "bridge"):
            raise ValueError(
                f"[container] is for terminal and bridge games, not for the {self.driver} driver"
            )
        if self.container and self.show:
            raise ValueError("show is for bubblewrap; in a container, use container.mounts")
        return self

    @property
    def project(self) -> Path:
        return self._project

    @property
    def trusted(self) -> bool:
        return self._trusted

    @property
    def folder(self) -> Path | None:
        """Where the game starts."""
        return self._folder

    @property
    def secrets(self) -> Secrets:
        return given_secrets(self.env, self.inherit_env, self.command)

    @property
    def shown_start(self) -> tuple[str, ...]:
        """The command, or else the target, without secrets."""
        return redacted_command(
            [setting_with_names(word, self.secrets) for word in self.command or [self.target]]
        )

    @property
    def reaches_the_network(self) -> bool:
        return "://" in self.target or bool(self.options.get("allow"))

    @property
    def test_plan(self) -> Plan | None:
        """Raises InputError if the project has one that cannot be read."""
        return parse_plan(self._plan_file) if self._plan_file else None

    @property
    def state_expressions(self) -> Mapping[str, str]:
        """The plan's `STATE`. A fault in the plan must not keep a crash from being replayed."""
        with suppress(InputError):
            return plan.state if (plan := self.test_plan) else {}
        return {}

    def belongs_to(
        self, project: Path, trusted: bool, folder: Path | None = None, plan_file: PlanFile | None = None
    ) -> None:
        self._project, self._trusted, self._folder, self._plan_file = project, trusted, folder, plan_file


class Config(Launch):
    format: Literal[1] = 1
    description: str = ""
    size: SizeField = STANDARD_SIZE
    vary_size: bool = True
    cheats: bool = True
    inputs: tuple[ActionField, ...] = ()
    opening: tuple[ActionField, ...] = ()
    clock: Literal["auto", "virtual", "seeded", "real"] = "auto"
    pace: Literal["auto", "turns", "realtime"] = "auto"
    goals: Annotated[dict[str, Pattern], BeforeValidator(_named_goals)] = {}
    ignore: tuple[IgnoreRule, ...] = ()
    suspicions: dict[Annotated[Kind, AfterValidator(_can_be_off)], bool] = {}
    """Kinds that are switched on or off."""
    brief: Word | None = None
    personas: Word | None = None
    hub: Link | None = None

    @property
    def suspected_kinds(self) -> frozenset[Kind]:
        return frozenset(kind for kind in SUSPICIONS if self.suspicions.get(kind, True))

    @property
    def goal_names(self) -> list[str]:
        planned = self.test_plan.of_kind("goal") if self.test_plan else []
        return [*self.goals, *(part.name for part in planned)]

    @property
    def watched_kinds(self) -> frozenset[Kind]:
        return self.suspected_kinds | {Kind.RULE} if self._plan_file else self.suspected_kinds

    def launch(self) -> Launch:
        return Launch.model_construct(**{name: getattr(self, name) for name in Launch.model_fields})
