"""A game, and the conditions of one life of it."""

import hashlib
import os
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from playtroupe.model.config import Config
from playtroupe.model.game_names import name_at, name_of_command
from playtroupe.model.plan import PlanFile
from playtroupe.model.secret_names import recorded, setting_with_names
from playtroupe.model.secrets import redacted, remember
from playtroupe.model.size import STANDARD_SIZE, Size

DATA_FOLDER = ".playtroupe"
KEPT_FOLDER = "playtroupe-kept"
HUB_FOLDER = "hub"
"""In the data folder, once a project has dealt with a hub."""


class Clock(StrEnum):
    VIRTUAL = "virtual"
    """Time, randomness and process ids all come from us."""
    SEEDED = "seeded"
    """Randomness, process ids and the date come from us, and time runs by itself."""
    REAL = "real"
    """Nothing of ours is in the game's process."""


class Pace(StrEnum):
    TURNS = "turns"
    REALTIME = "realtime"


@dataclass(frozen=True, slots=True)
class Setup:
    seed: int = 0
    size: Size = STANDARD_SIZE
    clock: Clock = Clock.VIRTUAL
    pace: Pace = Pace.TURNS
    seeds_v8: bool = False
    """Node's `Math.random` starts from the seed alone. Otherwise instruments would change its numbers."""
    keeps_files: bool = False
    """What the game writes lasts through a `Relaunch`."""


@dataclass(frozen=True, slots=True)
class Game:
    config: Config
    project: Path
    """The folder that holds `.playtroupe/`."""
    folder: Path
    """Where the game starts."""
    demo: str | None = None
    trusted: bool = False
    """The user allows it to run where there is no sandbox."""
    overreach: str = ""
    """What its replay asks for that the project's config does not. It then runs only with trust."""
    plan_file: PlanFile | None = None

    def __post_init__(self) -> None:
        if secrets := self.config.secrets:
            remember(secrets)
            typed = {name: recorded(getattr(self.config, name), secrets) for name in ("opening", "inputs")}
            if changes := {name: each for name, each in typed.items() if each != getattr(self.config, name)}:
                object.__setattr__(self, "config", self.config.model_copy(update=changes))
        self.config.belongs_to(self.project, self.trusted, self.folder, self.plan_file)

    def real_path(self, name: str) -> Path:
        """Of a path that the config lets the game see. The sandboxes and the check of a replay must agree on it."""
        return Path(os.path.realpath(self.folder / os.path.expanduser(name)))  # noqa: PTH111

    @property
    def name(self) -> str:
        config = self.config
        if config.name or "://" in config.target:
            return self.started_as
        if config.target:
            return name_at(self.folder, config.shown_start[0])[:60]
        return name_of_command(self.folder, config.shown_start)[:60]

    @property
    def started_as(self) -> str:
        """Its command in short, unless its config names it. Two games in one folder may share a `name`."""
        if self.config.name:
            return self.config.name
        if self.config.target:
            target = redacted(setting_with_names(self.config.target, self.config.secrets))
            return target[:60] if "://" in target else Path(os.path.normpath(self.folder / target)).name
        return " ".join(os.path.basename(word.rstrip("/")) for word in self.config.shown_start)[:60]  # noqa: PTH119

    @property
    def key(self) -> str:
        """Tells apart the games of one project."""
        words = (
            ("demo", self.demo)
            if self.demo
            else (self.config.cwd, *(self.config.command or [self.config.target]))
        )
        return hashlib.sha256("\0".join(words).encode(errors="replace")).hexdigest()[:12]
