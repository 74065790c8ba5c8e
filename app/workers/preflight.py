"""The trial launch: tells a game that cannot run here from a game with a bug, and says what is in force."""

import os
import re

from playtroupe.drivers.sandbox.doubts import NO_NETWORK, missed_paths
from playtroupe.evidence.calibration import Calibration
from playtroupe.model.code.source import Code
from playtroupe.model.errors import LaunchError
from playtroupe.model.game import Clock, Game, Setup
from playtroupe.model.observation import Observation
from playtroupe.model.obstacle import Obstacle
from playtroupe.model.results.events import Awaited, Listener
from playtroupe.model.text import last_lines
from playtroupe.project.options import Options
from playtroupe.workers import worker
from playtroupe.workers.pool import Pool, Worker

_SHELL_CANNOT_RUN = (126, 127)
_TOO_SMALL = re.compile(
    r"(?:screen|terminal|window|display).{0,30}(?:too small|at least|larger|bigger)|too small.{0,20}(?:screen|terminal)"
    r"|(?:needs?|requires?|at least|minimum).{0,30}(?:\d+ ?x ?\d+|\d+ (?:lines|rows|columns))",
    re.IGNORECASE,
)
_SIZE = re.compile(r"\b(\d{2,3}) ?x ?(\d{2,3})\b")
_LINES_OF_A_COMPLAINT = 5
_SYSTEM = ("/usr/", "/etc/", "/lib", "/bin/", "/opt/", "/dev/", "/proc/")


def _hidden_file(game: Game, message: str) -> str | None:
    """A file that the game missed although it exists: we hid it."""
    for name in missed_paths(message):
        path: str = os.path.normpath(game.folder / name)
        named = any(name in word for word in game.config.command)
        if os.path.exists(path) and not named and not path.startswith((*_SYSTEM, f"{game.folder}/")):  # noqa: PTH110
            return path
    return None


def _larger_size(seen: Observation, said: str) -> str | None:
    """One that takes in every size that is named, if ours does not."""
    named = [(int(cols), int(rows)) for cols, rows in _SIZE.findall(said)]
    cols, rows = map(max, zip(*named, (seen.size.cols, seen.size.rows), strict=True))
    return f"{cols}x{rows}" if cols > seen.size.cols or rows > seen.size.rows else None


def _wants_more_room(seen: Observation) -> bool:
    """Of a game that stays on its first screen whatever is pressed."""
    brief = sum(bool(row.strip()) for row in seen.text.splitlines()) <= _LINES_OF_A_COMPLAINT
    return brief and not seen.surface and bool(_TOO_SMALL.search(seen.text) or _larger_size(seen, seen.text))


def _too_small(game: Game, seen: Observation, said: str) -> LaunchError:
    example = f", such as {size}" if (size := _larger_size(seen, said)) else ""
    return LaunchError(
        f"{game.name} refuses a {seen.size} terminal:\n{said}", f"Pass a larger --size{example}."
    )


def refuse_if_not_the_games_fault(game: Game, trial: Calibration) -> None:
    seen = trial.first_screen
    if seen.exit is None and trial.trial and not trial.trial.responds and _wants_more_room(seen):
        raise _too_small(game, seen, last_lines(seen.text, _LINES_OF_A_COMPLAINT))
    if seen.exit is None or seen.exit.signal:
        return
    said = last_lines(seen.output, 6)
    if seen.exit.code in _SHELL_CANNOT_RUN:
        raise LaunchError(
            f"{game.started_as} could not be started:\n{said}",
            "Install what is missing, or correct the command.",
        )
    if _TOO_SMALL.search(last_lines(said, 2)):
        raise _too_small(game, seen, said)
    if seen.exit.code and (path := _hidden_file(game, said)):
        raise LaunchError(
            f"{game.name} needs {path}, which is outside its folder and so hidden from it.",
            f'To let it read that, add show = ["{path}"] to playtroupe.toml.',
        )
    if seen.exit.code and NO_NETWORK.search(said):
        raise LaunchError(
            f"{game.name} needs the network, and is given none:\n{said}", "Start it in an offline mode."
        )


def preflight(pool: Pool, first: Worker, seed: int, seeds_v8: bool = False) -> Calibration:
    first.opened.result()
    setup = Setup(seed, pool.game.config.size, seeds_v8=seeds_v8)
    trial = first.result(first.submit(worker.calibrate, setup), pool.should_stop)
    refuse_if_not_the_games_fault(pool.game, trial)
    return trial


def try_out(
    pool: Pool, first: Worker, seed: int, options: Options, listener: Listener = lambda _: None
) -> tuple[Calibration, Code]:
    """The trial launch, and the game's code."""
    listener(Awaited(f"the {pool.game.config.driver} driver to get the game ready, and build it if need be"))
    first.opened.result()
    listener(Awaited("the game's first screen, and its answers to a few inputs"))
    trial = preflight(pool, first, seed, bool(options.start and options.start.setup.seeds_v8))
    if options.black_box:
        return trial, Code(missing="--black-box turned the instruments off")
    listener(Awaited("a launch with instruments, which reads the game's code"))
    # A way to start from only holds for the random numbers that it was played with.
    if not options.start and first.result(first.submit(worker.language, trial), pool.should_stop) == "Node":
        trial = preflight(pool, first, seed, seeds_v8=True)
    return trial, first.result(first.submit(worker.find_code, trial), pool.should_stop)


def obstacle(trial: Calibration) -> Obstacle | None:
    """What keeps play from beginning."""
    if trial.failure:
        return Obstacle(
            "the game fails before it takes any input", "Fix that, and run again.", trial.first_screen.text
        )
    return trial.obstacle


def conditions(pool: Pool, trial: Calibration) -> dict[str, str]:
    return pool.machine.conditions | {"clock": str(trial.setup.clock), "pace": str(trial.setup.pace)}


def limitations(pool: Pool, trial: Calibration) -> list[str]:
    found, clock = list(pool.machine.caveats), trial.setup.clock
    because = f", because {trial.fallback}" if trial.fallback else ""
    if clock is Clock.REAL:
        found.append(f"The game ran on the real clock with its own randomness{because}. Bugs may not replay.")
    elif clock is Clock.SEEDED:
        found.append(f"The game was seeded but ran on the real clock{because}. Timing bugs may not replay.")
    elif not (trial.repeats_exactly or trial.failure or trial.obstacle):
        found.append("Two plays with one seed showed different screens, so some bugs may not replay.")
    return found
