"""Tells a start that fails through a bug from one that fails because of the command, the sandbox or the machine."""

import re
from pathlib import Path

from playtroupe.model.config import Config
from playtroupe.model.observation import Observation
from playtroupe.model.obstacle import Obstacle
from playtroupe.model.text import last_lines
from playtroupe.oracles.tracebacks import reported_error

_USAGE = re.compile(r"^\s*usage\b.{0,40}[: ]", re.IGNORECASE | re.MULTILINE)
NO_DISPLAY = re.compile(
    r"\bDISPLAY\b|(?i:no (?:available )?(?:display|video device)|(?:open|connect to|connect to the) (?:X11 )?display"
    r"|HeadlessException|Qt platform plugin|initiali[sz]e (?:GLFW|GTK)|X server)"
)
_WITHHELD = re.compile(
    r"read-only file system|permission denied|operation not permitted|no space left|file too large"
    r"|cannot allocate memory|resource temporarily unavailable|connection refused"
    r"|\b(?:EROFS|EACCES|EPERM|ECONNREFUSED)\b|/dev/\w|d-?bus|\bALSA\b|audio device",
    re.IGNORECASE,
)
# A relative name is one of the game's own files, and no library.
_NO_LIBRARY = re.compile(
    r"No module named|Cannot find (?:module|package) '[^./]|cannot load such file -- [^./]|module '.*' not found"
    r"|NoClassDefFoundError|cannot open shared object"
)
# These start a game, and fail in their own words when they cannot.
_LAUNCHERS = frozenset(
    "bun bundle cargo conda deno dotnet go gradle gradlew java make mono mvn npm npx pdm pipenv pnpm poetry uv uvx "
    "wine yarn".split()
)
_LIMIT_SETTINGS = {"memory": "memory_mb", "processes": "processes", "writes": "writes_mb"}


def not_the_games_fault(config: Config, seen: Observation) -> Obstacle | None:
    """`seen` is where the game stood when it had to be given up on, before it took any input."""
    if seen.obstacle:
        return seen.obstacle._replace(screen=seen.text)
    if seen.limit:
        return Obstacle(
            f"the game goes over its limit on {seen.limit} as it starts",
            f"Raise limits.{_LIMIT_SETTINGS[seen.limit]} in the config.",
            seen.text,
        )
    if not seen.exit:
        return None
    said, error = last_lines(seen.output, 20), reported_error(seen.printed)
    if not error and not seen.exit.signal and _USAGE.search(seen.output):
        return Obstacle(
            "the program prints its usage and ends",
            "Add the arguments that it asks for to the command.",
            said,
        )
    message = error.title if error else said
    if NO_DISPLAY.search(message) or (error and "HeadlessException" in error.identity):
        return Obstacle.of_a_window()._replace(screen=said)
    if seen.exit.code == 0:
        return None
    if _WITHHELD.search(message) or seen.exit.signal in ("SIGXFSZ", "SIGSYS", "SIGKILL"):
        return Obstacle(
            "the game fails as it starts, for want of something that the sandbox withholds",
            "It may write only in its own folder, its home and /tmp, and has no devices or services. "
            "Start it in a mode that needs none, or add the files that it reads to `show` in the config.",
            said,
        )
    if error and _NO_LIBRARY.search(message):
        return Obstacle(
            "a library that the game needs was not found",
            "Install it. If it is there, add its folder to `show` in the config, and any variable that points "
            "to it to `inherit_env`.",
            said,
        )
    launcher = Path(config.command[0]).name if config.command else ""
    if launcher in _LAUNCHERS and not (error or seen.fault):
        return Obstacle(
            f"{launcher} failed before the game started",
            "Run the command once yourself, so that it can fetch what it needs. The sandbox has no network.",
            said,
        )
    return None
