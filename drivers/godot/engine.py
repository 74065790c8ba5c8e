"""Finds the engine, runs it in the sandbox, and checks that it suits the project."""

import os
import re
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from playtroupe.drivers.godot.settings import Settings
from playtroupe.drivers.piped import Late, PipedProgram
from playtroupe.drivers.process.program import OUR_PYTHON, find_engine
from playtroupe.drivers.process.runtimes import is_private
from playtroupe.drivers.relayed.link import RELAY, Link
from playtroupe.drivers.relayed.parking import library_path
from playtroupe.drivers.sandbox.isolation import Staging
from playtroupe.model.errors import LaunchError
from playtroupe.model.game import Game
from playtroupe.model.text import last_lines

OLDEST = (4, 2)
_NAMES = ("godot4", "godot-4", "godot", "godot-mono")
_HOW_TO_NAME = "set the GODOT variable, or `engine` under [options] in playtroupe.toml, to its program"
_VERSION = re.compile(r"^(\d+)\.(\d+)(?:\.\d+)?\.(?:stable|dev|alpha|beta|rc)\S*", re.MULTILINE)
_VERSION_SECONDS = 60


class Version(NamedTuple):
    series: tuple[int, int]
    full: str

    @property
    def runs_csharp(self) -> bool:
        return "mono" in self.full


def find_godot(setting: str | None, folder: Path) -> Path:
    return find_engine("Godot 4", _NAMES, "GODOT", setting, folder)


def _installation(program: Path) -> list[Path]:
    """What the engine needs to see. The folder of a lone program may well be the user's downloads."""
    prefix = program.parent.parent
    if program.parent.name == "bin" and not is_private(prefix) and not prefix.name.startswith("."):
        return [prefix]
    return [program, *program.parent.glob("GodotSharp")]


class Engine:
    """The program, set up to run in one folder. What it writes is thrown away, unless `in_place`."""

    def __init__(
        self,
        program: Path,
        game: Game,
        folder: Path,
        should_stop: Callable[[], bool],
        *,
        in_place: bool = False,
    ) -> None:
        self.program, self._should_stop = program, should_stop
        config = game.config
        shown = [game.folder / os.path.expanduser(name) for name in config.show]  # noqa: PTH111
        shown += filter(None, [library_path()])
        changes: dict[str, object] = {
            "command": (OUR_PYTHON, "-I", "-S"),
            "show": tuple(map(str, (*shown, RELAY, *_installation(program)))),
            "env": {"GODOT_SILENCE_ROOT_WARNING": "1"} | config.env,
        }
        if in_place:  # The editor needs far more than a game does.
            changes["limits"] = config.limits.model_copy(
                update={"memory_mb": max(config.limits.memory_mb, 16384)}
            )
        staged = replace(game, config=config.model_copy(update=changes), folder=folder)
        self.runner = PipedProgram(staged, should_stop, needs_trust=False, in_place=in_place)

    def start(
        self,
        mode: Literal["play", "render", "run"],
        arguments: list[str],
        env: dict[str, str],
        staging: Staging | None = None,
        parks: bool = False,
    ) -> Link:
        if parks:
            env = env | {"PLAYTROUPE_PRELOAD": str(library_path())}
        pipe = self.runner.start([str(RELAY), mode, str(self.program), *arguments], env, staging, parks)
        return Link(pipe, self._should_stop, "Godot")

    def run(self, arguments: list[str], seconds: float) -> tuple[bool, str]:
        """Whether it ended well in time, and what it said."""
        with closing(self.start("run", arguments, {})) as link:
            try:
                ending = link.wait(seconds)
            except Late:
                return False, f"It had not finished after {seconds:g} s."
            return ending is not None and ending.code == 0, link.take_stderr()

    def version(self) -> Version:
        said = self.run(["--headless", "--version"], _VERSION_SECONDS)[1]
        if not (match := _VERSION.search(said)):
            raise LaunchError(
                f"{self.program} did not give a Godot version. It said: {last_lines(said, 2) or 'nothing'}",
                "Name a Godot 4 editor program. If this one needs files elsewhere, add their folder to `show`. "
                "Flatpak and Snap packages cannot run in the sandbox.",
            )
        return Version((int(match[1]), int(match[2])), match[0][:60])

    def close(self) -> int | None:
        return self.runner.close()


def mismatches(program: Path, version: Version, settings: Settings) -> list[str]:
    """Raises LaunchError for those that rule out a playtest."""
    if not OLDEST <= version.series < (5, 0):
        raise LaunchError(
            f"{program} is Godot {version.full}, and Playtroupe needs Godot 4.2 or a later Godot 4.",
            f"Install one, and {_HOW_TO_NAME}.",
        )
    features = settings.strings("application", "config/features")
    if "C#" in features and not version.runs_csharp:
        raise LaunchError(
            f"The project uses C#, and {program} has no .NET support.",
            f"Install Godot .NET, and {_HOW_TO_NAME}.",
        )
    made_with = next((feature for feature in features if re.fullmatch(r"\d{1,3}\.\d{1,3}", feature)), None)
    if made_with is None or (wanted := tuple(map(int, made_with.split(".")))) == version.series:
        return []
    difference = f"The project is for Godot {made_with}, and the engine is {version.full}."
    if wanted > version.series:
        raise LaunchError(difference, f"Install Godot {made_with}, and {_HOW_TO_NAME}.")
    return [f"{difference} Findings may come from that difference."]
